"""The app in a process of its own, and a real browser to drive it."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
expect.set_options(timeout=30_000)


@contextmanager
def served(folder, *arguments, python=sys.executable):
    """Its address, with its temporary files and its standard error in `folder`."""
    command = [python, "-m", "modelsearch", "app", "--no-browser", *map(str, arguments)]
    with (
        open(folder / "errors.log", "w") as errors,
        subprocess.Popen(
            command,
            cwd=folder,
            env=os.environ | {"TMPDIR": str(folder)},
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as process,
    ):
        try:
            line = process.stdout.readline()
            assert "http://" in line, (folder / "errors.log").read_text()
            yield re.search(r"http://\S+", line)[0]
        finally:
            process.send_signal(signal.SIGTERM)


@contextmanager
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def upload(page, file, button="Choose a file"):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(file)


def respond(page, target):
    page.get_by_label("Response: the column to explain").select_option(target)


def search(page, file, target):
    upload(page, file)
    respond(page, target)
    run(page)


def run(page):
    press(page, "Find the best model")
    expect(page.get_by_role("button", name="Validation")).to_be_visible(timeout=180_000)  # It may compile.


def download(page, name, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=name, exact=True).click()
    started.value.save_as(file := folder / started.value.suggested_filename)
    return file


def open_form(page, title):
    press(page, "Explore")
    page.get_by_role("navigation", name="Ways to explore").get_by_role("button", name=title).click()
    expect(page.locator(".switcher [aria-current]")).to_have_text(title)


def ask(page):
    """Send the form that is open, and give the answer's place."""
    page.locator(".question button.primary").click()
    expect(page.locator("#answer").locator("h1, h2, .problem").first).to_be_visible()
    return page.locator("#answer")
