"""A table as it was read, before any response is chosen: each column's type, gaps and spread."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from modelsearch.data.roles import Treatment, treat_unlisted
from modelsearch.errors import ModelSearchError
from modelsearch.reading.cells.column_types import infer_type
from modelsearch.reading.cells.levels import read_levels
from modelsearch.reading.cells.typed import times
from modelsearch.reading.layout.observations import observations
from modelsearch.reading.table import Table

_BARS = 16


@dataclass(frozen=True)
class ColumnPreview:
    """`counts` are a histogram from one of the `ends` to the other, or those of the commonest `levels`."""

    kind: str
    gaps: int
    treatment: Treatment  # If no option named it.
    counts: tuple[int, ...] = ()
    ends: tuple[float, float] | tuple[pd.Timestamp, pd.Timestamp] | None = None
    levels: tuple[str, ...] = ()


class Preview:
    """A column is looked at when it is first asked for, so that a wide table opens as fast as a narrow one."""

    def __init__(self, table: Table) -> None:
        try:
            observed, notes = observations(table)
        except ModelSearchError:  # A question about a row, which the study will put.
            observed, notes = np.ones(len(table.row_numbers), np.bool_), []
        self.table, self.notes = table.keep_rows(observed), [*table.notes, *notes]
        self._columns: dict[str, ColumnPreview] = {}

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.table.names

    def column(self, name: str) -> ColumnPreview:
        if name not in self._columns:
            self._columns[name] = _preview(self.table, name)
        return self._columns[name]


def _preview(table: Table, name: str) -> ColumnPreview:
    try:
        treatment = treat_unlisted(table, name).treatment
    except ModelSearchError:  # As for a row, the study will ask.
        treatment = Treatment(name, "numeric", "")
    try:
        content = infer_type(table, name)
        values = times(table, name) if content.kind == "dates" else content.numbers.values
    except ModelSearchError:
        return ColumnPreview("unclear", int(table.columns[name].isna().sum()), treatment)
    if content.kind in ("category", "text"):
        reading = read_levels(table, name)
        counts = np.bincount(reading.codes[reading.codes >= 0], minlength=len(reading.levels))
        order = np.argsort(-counts, stable=True)
        levels, gaps = tuple(reading.levels[at] for at in order), int(np.sum(reading.codes < 0))
        return ColumnPreview("text", gaps, treatment, tuple(counts[order[:_BARS]].tolist()), levels=levels)
    known = values[np.isfinite(values)]
    gaps = len(values) - len(known) - (0 if content.kind == "dates" else int(content.numbers.stray.sum()))
    if not len(known):
        return ColumnPreview(content.kind, gaps, treatment)
    low, high = known.min(), known.max()
    places = (known - low) / (high - low) if high > low else np.zeros(len(known))
    counts = np.histogram(places, _BARS, (0, 1))[0]
    ends = (pd.Timestamp(low), pd.Timestamp(high)) if content.kind == "dates" else (float(low), float(high))
    return ColumnPreview(content.kind, gaps, treatment, tuple(counts.tolist()), ends)
