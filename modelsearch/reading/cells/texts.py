"""A column's cells as text, with each distinct text held once so that it is examined once."""

import sys
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from modelsearch.arrays import Flags, Ints

ALWAYS_MISSING = ("", ".", "..", "...", "…", "#n/a", "#nv", "#null!", "<na>", "nan")
# These are missing among numbers and dates, but may be a level: NA is also North America.
MISSING_UNLESS_LEVEL = ("na", "n/a", "n.a.", "null", "\\n", "--", ":")
USUAL_MISSING = ALWAYS_MISSING + MISSING_UNLESS_LEVEL

_SPACE = " \t\r\n\x1a\u00a0\u2009\u202f\u200b\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Texts:
    distinct: pa.Array
    """The trimmed texts, in order of first appearance. An empty cell is the empty text."""
    codes: Ints
    """Each row's position in `distinct`."""

    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.distinct))


def texts_of(cells: pd.Series) -> Texts:
    if pd.api.types.infer_dtype(cells) == "string":
        strings = pa.array(cells, pa.large_string(), from_pandas=True)
    else:
        strings = pa.array([cell_text(cell) for cell in _values(cells)], pa.large_string())
    if isinstance(strings, pa.ChunkedArray):
        strings = strings.combine_chunks()
    encoded = pc.utf8_trim(strings.fill_null(""), _SPACE).dictionary_encode()
    return Texts(encoded.dictionary, encoded.indices.to_numpy())


def precision_of(cells: pd.Series) -> np.dtype[Any]:
    """The type of float in which the column is stored. A typed 0.1 must be rounded alike to equal a cell."""
    dtype = cells.dtype.categories.dtype if isinstance(cells.dtype, pd.CategoricalDtype) else cells.dtype
    return np.dtype(getattr(dtype, "numpy_dtype", dtype) if dtype.kind == "f" else np.float64)


def _values(cells: pd.Series) -> list[Any]:
    precision = precision_of(cells)
    if precision.itemsize < 8:  # The shortest decimal that gives the cell: 0.1, not 0.10000000149.
        return [float(str(value)) for value in cells.to_numpy(precision, na_value=np.nan)]
    return list(cells.tolist())


def cell_text(cell: object) -> str:
    """A cell of any type as a person would write it: 1.0 is "1", and midnight is left unsaid."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is pd.NA or cell is pd.NaT:
        return ""
    if isinstance(cell, float | np.floating):
        return "" if np.isnan(cell) else str(cell + 0.0).removesuffix(".0")
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, timedelta) and cell >= timedelta():
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:09.6f}".removesuffix(".000000")
    return str(cell)


def is_number(cell: object) -> bool:
    if isinstance(cell, int):
        return not isinstance(cell, bool) and abs(cell) <= sys.float_info.max
    return isinstance(cell, float | Decimal | np.integer | np.floating)


def matching(strings: pa.Array, pattern: str) -> Flags:
    """Which strings match the pattern as a whole."""
    return _flags(pc.match_substring_regex(strings, f"^(?:{pattern})$"))


def among(strings: pa.Array, marks: tuple[str, ...]) -> Flags:
    """Which strings are one of the marks, in any letter case."""
    lowered = pa.array([mark.strip().lower() for mark in marks], strings.type)
    return _flags(pc.is_in(pc.utf8_lower(strings), value_set=lowered))


def _flags(booleans: pa.Array) -> Flags:
    return np.asarray(booleans.to_numpy(zero_copy_only=False), dtype=bool)
