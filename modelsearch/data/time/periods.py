"""Choosing rows by number or by time: `12`, `row 2..14`, `2024Q1`, `2024-01-01..2024-03-31`."""

import re

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags
from modelsearch.errors import ModelSearchError
from modelsearch.messages import Option
from modelsearch.names import quoted
from modelsearch.options import opt
from modelsearch.reading.cells.typed import times
from modelsearch.reading.table import Table

_ROWS = re.compile(
    r"(?P<word>rows?)?[\s:]*(?P<first>\d{1,9})(?:\s*(?:\.\.|-)\s*(?P<last>\d{1,9}))?", re.IGNORECASE
)
_YEAR_FIRST = re.compile(r"\d{4}(-?Q[1-4]|-\d\d(-\d\d([ T][\d:]+)?)?)?", re.IGNORECASE)


def rows_in_period(table: Table, text: str, time: str | None, flag: Option) -> tuple[str, Flags]:
    """The period's label and which rows are in it. With a time column, a bare number is a time if it can be."""
    text = text.strip()
    ends = [end.strip() for end in text.split("..")]
    values = times(table, table.find(time, opt.time)) if time else None
    dated = values is not None and values.dtype.kind == "M"
    numbered = _ROWS.fullmatch(text)
    try:
        if len(ends) > 2:
            raise ValueError(text)
        if values is not None and dated and all(map(_YEAR_FIRST.fullmatch, ends)):
            first, last = pd.Period(ends[0]).start_time, pd.Period(ends[-1]).end_time
            label, inside = " to ".join(ends), (values >= first) & (values <= last)
        elif numbered and (numbered["word"] or values is None or dated):
            low, high = int(numbered["first"]), int(numbered["last"] or numbered["first"])
            label = f"row {low}" if low == high else f"rows {low} to {high}"
            inside = (table.row_numbers >= low) & (table.row_numbers <= high)
        elif values is not None and not dated:
            label, inside = (
                f"{time} {' to '.join(ends)}",
                (values >= float(ends[0])) & (values <= float(ends[-1])),
            )
        else:
            raise ValueError(text)
    except ValueError:
        raise ModelSearchError(
            f"{flag}: cannot read {quoted(text)}. Give a row (12), rows (2..14) or, with {opt.time} COLUMN, a "
            "period with the year first (2024, 2024Q1, 2024-03, 2024-01-01..2024-03-31)."
        ) from None
    if not inside.any():
        raise ModelSearchError(
            f"{flag}: the data has nothing in {label}. Its rows are numbered {table.row_numbers[0]} to "
            f"{table.row_numbers[-1]}, as in the file."
        )
    return label, np.asarray(inside)
