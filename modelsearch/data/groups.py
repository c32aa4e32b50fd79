"""The columns that put rows into groups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from modelsearch.data.roles import Treatment, TypedColumn
from modelsearch.errors import ModelSearchError
from modelsearch.names import quoted
from modelsearch.reading.cells.levels import read_levels
from modelsearch.reading.table import Table

_SAMPLE = 200


def treat_group(table: Table, name: str) -> TypedColumn:
    """Labels, of which there may be any number."""
    reading = read_levels(table, name)
    values = pd.Categorical.from_codes(reading.codes, list(reading.levels))
    return TypedColumn(Treatment(name, "group", f"{len(reading.levels):,} groups"), values, reading.notes)


def check_groups(cells: pd.Series, flag: str) -> None:
    count = cells.nunique()
    if len(cells) and count < 2:
        raise ModelSearchError(
            f"{flag} needs two groups or more, and {quoted(cells.name)} is the same in every row used. "
            "Name another column, or leave the option out."
        )
    if flag == "--absorb" and 0 < len(cells) < count + 2:
        raise ModelSearchError(
            f"--absorb needs groups of several rows, and {quoted(cells.name)} has {count:,} values in "
            f"{len(cells):,} rows. Name another column, or leave the option out."
        )


def series_keys(table: Table, times: np.ndarray, names: list[str]) -> Iterator[str]:
    """Where times repeat, the columns that tell apart the rows of each time, as the store does in a panel."""
    steps = pd.factorize(times)[0]
    dated = steps >= 0
    widest = int(np.bincount(steps[dated]).max(initial=0))
    for name in names if widest > 1 else ():
        cells = table.columns[name]
        if cells.dtype.kind == "f" and (cells.iloc[:_SAMPLE] % 1 > 0).any():
            continue
        codes, distinct = cells.factorize()
        codes = codes[dated]
        few = widest <= len(distinct) <= min(3 * widest, len(codes) / 1.5)
        if few and codes.min() >= 0 and pd.Index(codes * len(steps) + steps[dated]).is_unique:
            yield name
