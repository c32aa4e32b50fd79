"""Running a command and delivering its result. Imported only once the flags are read."""

import gc
import signal
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from pathlib import Path
from typing import Any

import typer

from modelsearch.api import functions
from modelsearch.api.results.report import Report
from modelsearch.api.results.search import SearchResult
from modelsearch.cli.console import compile_notice, note, progress_display, warnings_as_notes, width
from modelsearch.fitted.prediction import OUTSIDE
from modelsearch.report.files import Output, check_output
from modelsearch.report.folder import REPORTS
from modelsearch.report.numbers import plural
from modelsearch.report.predictions import save_predictions, table_format
from modelsearch.report.spreadsheet import to_csv

# Compiling and drawing make many objects, and at Python's usual 700 collecting takes a tenth of their time.
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


def run(
    command: str,
    *arguments: Any,
    out: Path | None,
    formats: list[str] | None,
    report: str | None,
    as_json: bool,
    saves: bool = True,
    **keywords: Any,
) -> None:
    """`saves` is whether the command writes a report without being asked to."""
    _resume_garbage_collection()
    saving = bool(out or formats or report) or (saves and not as_json)
    if saving:
        with warnings_as_notes():
            check_output(command, out, Output.of(command, formats or (), report))
    if command == "search" and (out or not as_json or keywords["resume"]):
        keywords["checkpoint"] = keywords["checkpoint"] or out or REPORTS
    compute: Any = _search if command == "search" else getattr(functions, command)
    with compile_notice():
        result: Report = compute(*arguments, **keywords)
    for text in getattr(getattr(result, "study", None), "notes", ()):
        note(f"Note: {text}")
    with warnings_as_notes():
        unprinted = _print(result, as_json)
        folder = result.save(out, formats or (), report) if saving else None
    if unprinted:
        raise unprinted
    if folder:
        note(f"The report is in {folder / 'report.md'}")
    if isinstance(result, SearchResult):
        result.discard_checkpoint()
        if result.interrupted:
            raise typer.Exit(130)


def _resume_garbage_collection() -> None:
    if not gc.isenabled():
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()


def _print(result: Report, as_json: bool) -> OSError | None:
    """An error is handed back, so that a closed pipe cannot cost the report."""
    text = result.to_json() if as_json else result.summary(width(), notes=False, flags=True)
    try:
        print(text, end="", flush=True)
    except OSError as error:
        return error
    return None


def _search(file: str | None, **keywords: Any) -> SearchResult:
    with progress_display() as progress:
        search = partial(functions.search, file, progress=progress, **keywords)
        # The exact search takes Ctrl-C itself, to return its best so far.
        return search() if keywords["exact"] else _interruptibly(search)


def _interruptibly(run: Callable[[], SearchResult]) -> SearchResult:
    """The compiler, LAPACK and the kernels all ignore Ctrl-C, so this thread only waits."""
    pool = ThreadPoolExecutor(1)
    future = pool.submit(run)
    pool.shutdown(wait=False)
    while not wait([future], timeout=0.2).done:  # Windows does not interrupt an endless wait.
        pass
    return future.result()


def predict(
    model_file: Path, file: str, out: Path | None, format: str | None, keywords: dict[str, Any]
) -> None:
    _resume_garbage_collection()
    ending = table_format(out, format) if out or format else None
    model = functions.load(model_file)
    table = functions.predict(model, file, **keywords)
    for text in model.warnings:
        note(f"Warning: {text}")
    if outside := int(table["note"].str.contains(OUTSIDE).sum()):
        places = plural(outside, "period" if keywords["total"] else "row")
        note(f"Note: a predictor is {OUTSIDE} in {places}; see the note column.")
    if blank := int(table["prediction"].isna().sum()):
        note(f"Note: {plural(blank, 'row')} could not be predicted; see the note column.")
    if ending is None:
        print(to_csv(table), end="", flush=True)
        return
    with warnings_as_notes():
        note(f"The predictions are in {save_predictions(table, model.target, out, ending)}")


def app(file: Path | None, port: int, *, browser: bool) -> None:
    from modelsearch.app.serving import serve

    def announce(address: str) -> None:
        print(f"modelsearch is at {address}\nKeep this window open. Ctrl-C stops it.", flush=True)

    _resume_garbage_collection()
    if hasattr(signal, "SIGHUP"):  # Closing the terminal clears the uploads away too.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    serve(file, port, announce, browser=browser)
