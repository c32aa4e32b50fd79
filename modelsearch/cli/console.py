"""Results on standard output; notes and progress on standard error."""

import shutil
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event
from rich import progress as bars
from rich.console import Console

from modelsearch.errors import ModelSearchWarning
from modelsearch.report.document import printable

_QUIET_SECONDS = 1.0
_LOG_EVERY_SECONDS = 10.0


def note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


@contextmanager
def warnings_as_notes() -> Iterator[None]:
    """Printed afterwards, so that they come below the summary."""
    with warnings.catch_warnings(record=True, action="always", category=ModelSearchWarning) as caught:
        try:
            yield
        finally:
            for warning in caught or ():
                note(f"Note: {warning.message}")


def width() -> int:
    return min(max(shutil.get_terminal_size((110, 24)).columns, 60), 120)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    def __init__(self) -> None:
        self._said = False

    def on_start(self, _: Any) -> None:
        if not self._said:
            self._said = True
            note(
                "Compiling the search engine for this machine. It takes 10 to 20 seconds, and later runs skip it."
            )

    def on_end(self, _: Any) -> None:
        pass


@contextmanager
def compile_notice() -> Iterator[None]:
    with event.install_listener("numba:compile", _CompileNotice()):
        yield


def _time_left(seconds: float) -> str:
    if seconds > 86_400:
        return "over a day left at this pace"
    return f"about {seconds:.0f} s left" if seconds < 120 else f"about {seconds / 60:.0f} min left"


class _TimeLeft(bars.ProgressColumn):
    def render(self, task: bars.Task) -> str:
        return _time_left(task.time_remaining) if task.time_remaining else ""


@contextmanager
def progress_display() -> Iterator[Callable[[str, float, float], None]]:
    """A bar with the time left once a run proves long; a line now and then if nobody is watching."""
    console = Console(stderr=True)
    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.TaskProgressColumn(), _TimeLeft()
    display = bars.Progress(*columns, console=console, transient=True, redirect_stdout=False)
    stages: dict[str, bars.TaskID] = {}
    due = time.monotonic() + (_QUIET_SECONDS if console.is_terminal else _LOG_EVERY_SECONDS)

    def report(stage: str, done: float, total: float) -> None:
        nonlocal due
        if stage not in stages:
            for earlier in stages.values():
                display.remove_task(earlier)
            stages.clear()
            stages[stage] = display.add_task(stage)
        display.update(stages[stage], completed=done, total=total)
        if time.monotonic() < due:
            return
        if console.is_terminal:
            display.start()
        elif (left := display.tasks[0].time_remaining) and done < total:
            note(f"{stage}: {done / total:.0%} done, {_time_left(left)}.")
            due = time.monotonic() + _LOG_EVERY_SECONDS

    try:
        yield report
    finally:
        if console.is_terminal:
            display.stop()
