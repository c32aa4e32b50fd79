"""Running the command line in a process of its own."""

import subprocess
import sys
import time

COMMAND = [sys.executable, "-m", "modelsearch"]


def run(*arguments, folder, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], cwd=folder, capture_output=True, encoding="utf-8", **options
    )


def start(*arguments, folder):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def wait_for_checkpoint(process, folder):
    """A checkpoint with its first write finished shows that the search is under way."""
    while not any(path.stat().st_size > 12_288 for path in folder.rglob("*.checkpoint")) or any(
        folder.rglob("*-journal")
    ):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.05)
