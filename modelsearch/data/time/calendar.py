"""The date of each row, for the check of seasonality."""

from dataclasses import dataclass

import numpy as np

from modelsearch.data.dataset import Dataset
from modelsearch.data.time.replay import TimeFeatures
from modelsearch.data.time.timeline import Times
from modelsearch.errors import ModelSearchError
from modelsearch.reading.cells.dates import holds_dates
from modelsearch.reading.cells.typed import times
from modelsearch.reading.table import Table


@dataclass(frozen=True)
class Calendar:
    """`seasons` are the season predictors' names, by their number of levels."""

    column: str
    dates: Times
    seasons: dict[float, str]


def find_calendar(table: Table, dataset: Dataset, time: TimeFeatures | None) -> Calendar | None:
    """From the time column, else from the first unused column that holds a date in every row used."""
    if time:
        season = {
            one.amount: one.name
            for one in time.derived
            if one.kind == "season" and one.name in dataset.predictors
        }
        return _calendar(time.column, dataset.frame[time.column].to_numpy(), season)
    unused = (
        name for name in table.names if name not in dataset.frame and table.columns[name].dtype.kind != "f"
    )
    if column := next((name for name in unused if holds_dates(table, name)), None):
        try:
            return _calendar(
                column, times(table.keep_rows(np.isin(table.row_numbers, dataset.frame.index)), column)
            )
        except ModelSearchError:  # A column that is not in use must not stop the run.
            return None
    return None


def _calendar(column: str, dates: np.ndarray, seasons: dict[float, str] | None = None) -> Calendar | None:
    if dates.dtype.kind != "M" or np.isnat(dates).any():
        return None
    return Calendar(column, dates, seasons or {})
