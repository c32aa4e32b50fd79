"""Typed access to a table's columns. A cell that does not fit is an error that names it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from modelsearch.arrays import Floats
from modelsearch.reading.cells.dates import holds_dates, read_dates
from modelsearch.reading.cells.levels import level_key, read_levels
from modelsearch.reading.cells.numbers import checked, read_numbers, with_limits
from modelsearch.reading.table import Table

__all__ = ["level_key", "levels", "numbers", "times"]


def numbers(table: Table, name: str) -> Floats:
    """The column as floats, NaN where missing."""
    return checked(table, name, with_limits(table, name, read_numbers(table, name)))


def levels(table: Table, name: str, *, keep_case: bool = False) -> NDArray[np.object_]:
    """The column as text with one spelling for each level, None where missing."""
    reading = read_levels(table, name, keep_case=keep_case)
    return np.array([*reading.levels, None], dtype=object)[reading.codes]


def times(table: Table, name: str, *, counted: bool = False) -> NDArray[Any]:
    """The column as datetime64, or as floats if it counts time in numbers such as years or weeks.

    If it is known to be `counted`, numbers that look like dates stay numbers.
    """
    if holds_dates(table, name) and not (counted and not read_numbers(table, name).stray.any()):
        return read_dates(table, name)
    reading = read_numbers(table, name)
    if reading.stray.any() and np.isnan(reading.values).all():
        return read_dates(table, name)
    return checked(table, name, reading)
