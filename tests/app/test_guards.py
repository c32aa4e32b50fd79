"""The server answers its own page alone, reads only what it was given, and leaves nothing behind."""

import asyncio
import http.client
import json
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from starlette.responses import PlainTextResponse
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import modelsearch
from modelsearch import limits
from modelsearch.app.guard import Guard
from modelsearch.app.jobs import Job
from tests.app.driving import ask, open_form, press, search, served, upload
from tests.cli import running
from tests.samples import noise


def get(address, path="/", *, token=True, method="GET", **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method, f"{path}?{parts.query if token else 'token=guess'}", headers=headers)
    with connection.getresponse() as response:
        return response


@pytest.mark.parametrize("path", ["/", "/static/app.js", "/files/0", "/session/0/upload/0"])
def test_every_request_needs_the_token(address, path):
    assert get(address, path, token=False).status == 403
    assert get(address, path, token=False, cookie=f"modelsearch-{urlsplit(address).port}=é").status == 403
    assert get(address, path).status != 403


def test_a_foreign_host_or_origin_is_refused_even_with_the_token(address):
    port = urlsplit(address).port
    assert get(address, host=f"localhost:{port}", origin=f"http://localhost:{port}").status == 200
    assert get(address, host=f"example.test:{port}").status == 403
    for origin in "http://example.test", f"http://127.0.0.1:{port + 1}", "null":
        assert get(address, origin=origin).status == 403


def test_a_websocket_needs_the_token_and_the_page_s_origin(address):
    parts = urlsplit(address)
    own, place = f"http://{parts.netloc}", f"ws://{parts.netloc}/websocket/"
    with connect(f"{place}?{parts.query}", origin=own, proxy=None) as line:
        assert "sessionId" in line.recv()
    for query, origin in ("", own), (parts.query, "http://example.test"):
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"{place}?{query}", origin=origin, proxy=None)


def test_the_token_on_the_browser_s_command_line_works_once():
    guard, statuses = Guard(PlainTextResponse("the page"), 8000), []
    query = f"token={guard.launch}".encode()

    async def send(message):
        statuses.append(message.get("status"))

    for _ in range(2):
        scope = {
            "type": "http",
            "path": "/",
            "query_string": query,
            "headers": [(b"host", b"127.0.0.1:8000")],
        }
        asyncio.run(guard(scope, None, send))
    assert list(filter(None, statuses)) == [200, 403]


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(page, address, tmp_path):
    size = limits.MAX_FILE_BYTES + 1
    assert get(address, "/session/0/upload/0", method="POST", content_length=str(size)).status == 413
    with open(file := tmp_path / "huge.csv", "wb") as sparse:
        sparse.truncate(size)
    upload(page, file)
    expect(page.get_by_role("alert")).to_contain_text("huge.csv is larger than the limit of 500 MB")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("empty.csv", b"", "empty.csv is empty."),
        ("paper.pdf", b"%PDF-1.7", "paper.pdf is not in a format that is read."),
        ("book.xlsx", b"PK\x03\x04 and no more", "The workbook cannot be read"),
        ("model.json", b"[1]", "model.json is not a saved model."),
    ],
)
def test_a_bad_file_gets_the_product_s_message_and_the_page_lives_on(page, name, content, message):
    upload(page, {"name": name, "mimeType": "application/octet-stream", "buffer": content})
    expect(page.get_by_role("alert")).to_contain_text(message)
    assert page.get_by_role("alert").inner_text().startswith(message)
    page.set_input_files(
        "#upload", {"name": "a.csv", "mimeType": "text/csv", "buffer": noise().to_csv().encode()}
    )
    expect(page.locator("#file")).to_contain_text("60 rows")


def test_names_and_cells_stay_text(page, tmp_path):
    name, level = "<img src=x onerror=alert(1)>", '"><script>alert(1)</script>'
    frame = noise(80, 1).rename(columns={"x1": name}).assign(kind=[level, "b"] * 40)
    frame["<b>y</b>"] = frame.pop("y") + 3 * frame[name] + 5 * (frame.kind == "b")
    frame.to_csv(file := tmp_path / "<i>data.csv", index=False)
    search(page, file, "<b>y</b>")
    for step in "Data", "Result", "Explore":
        press(page, step)
        expect(page.locator("header [aria-current]")).to_contain_text(step)
        expect(page.locator("main")).to_contain_text(name)
        expect(page.locator("main")).to_contain_text(level)
        assert page.locator("body script, img[src=x], main b:text-is('y'), header i, h1 i").count() == 0
    open_form(page, "What if")
    page.locator("[name='changes:kind']").select_option(level)
    expect(ask(page).locator("h1")).to_have_text("What if: <b>y</b>")


def test_the_file_that_a_model_names_is_not_read_until_it_is_uploaded(browser, tmp_path):
    frame = noise()
    frame.assign(y=frame.y + frame.x1**2).to_csv(file := tmp_path / "private.csv", index=False)
    model = modelsearch.fit(file, "y", terms="x1^2").save(tmp_path / "report") / "model.json"
    assert modelsearch.whatif(model, "x1=+1").over == "fitted rows"
    with served(tmp_path, model) as address, browser.new_page() as page:
        page.goto(address)
        open_form(page, "What if")
        page.locator("[name='changes:x1']").fill("+1")
        expect(ask(page)).to_contain_text("depends on the rows that were fitted")
        upload(page, file)
        expect(page.locator("#given")).to_contain_text("private.csv")
        expect(ask(page)).to_contain_text("Over the 60 rows given")
        assert list(tmp_path.glob("modelsearch-*/*/private.csv"))
    assert not list(tmp_path.glob("modelsearch-*"))


def test_a_page_cannot_name_a_folder_to_write_in(page, tmp_path):
    press(page, "Explain sales")
    for pair in ["checkpoint", str(tmp_path)], ["degree", 2]:
        page.evaluate("pair => send('answer', pair)", json.dumps(pair))
    expect(page.locator(".chips")).to_contain_text("Degree: 2")
    expect(page.locator(".chips")).not_to_contain_text("Checkpoint")


def test_a_missing_file_and_a_port_in_use_are_named(tmp_path):
    assert "There is no file sales.csv" in running.run("app", "sales.csv", folder=tmp_path).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = running.run("app", "--no-browser", "--port", taken.getsockname()[1], folder=tmp_path)
    assert done.returncode == 2
    assert "Give another as --port" in done.stderr


def test_a_cancelled_search_stops_working():
    job = Job(lambda progress: modelsearch.search(noise(), "y", bootstrap=100_000, progress=progress))
    while job.stage != "Bootstrap":
        assert not job.wait(0.05)
    job.cancel()
    assert job.wait(60)
    assert job.value is job.error is None


def test_no_other_command_imports_shiny():
    code = "import sys, modelsearch.cli.commands, modelsearch.cli.running; sys.exit('shiny' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
