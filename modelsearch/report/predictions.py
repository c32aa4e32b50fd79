"""Saving a table of predictions: in a file that the user names, or in a folder as a report is."""

import hashlib
from pathlib import Path

import pandas as pd

from modelsearch.errors import ModelSearchError
from modelsearch.options import opt
from modelsearch.report.folder import Run, save_files
from modelsearch.report.spreadsheet import to_csv

_FORMATS = ("csv", "xlsx")


def table_format(out: Path | None, format: str | None) -> str:
    named = _ending(out)
    ending = (format or named or "csv").lower()
    if ending not in _FORMATS:
        raise ModelSearchError(
            f"predict writes csv or xlsx, not {ending!r}. Give one of those as {opt.format}."
        )
    if named not in ("", ending):
        raise ModelSearchError(f"{out} does not end in .{ending}. Rename it, or leave out {opt.format}.")
    return ending


def save_predictions(table: pd.DataFrame, target: str, out: Path | None, ending: str) -> Path:
    if ending == "xlsx":
        from modelsearch.report.workbook import table_to_xlsx

        content = table_to_xlsx(table, "Predictions")
    else:
        content = to_csv(table).encode(errors="replace")
    if out is None or not _ending(out):
        name, run = (
            f"predictions.{ending}",
            Run("predict", hashlib.sha256(content).hexdigest(), f"{target}-predict"),
        )
        return save_files({name: content}, run, out) / name
    try:
        with out.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise ModelSearchError(
            f"Cannot write {out}: {error.strerror}. Choose another name with {opt.out}."
        ) from None
    return out


def _ending(out: Path | None) -> str:
    return "" if out is None or out.is_dir() else out.suffix[1:].lower()
