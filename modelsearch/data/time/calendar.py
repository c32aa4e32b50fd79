"""The month of each row, for the check of seasonality."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Ints
from modelsearch.data.dataset import Dataset
from modelsearch.data.time.replay import TimeFeatures
from modelsearch.errors import ModelSearchError
from modelsearch.reading.cells.dates import holds_dates
from modelsearch.reading.cells.typed import times
from modelsearch.reading.table import Table


@dataclass(frozen=True)
class Calendar:
    """`months` count from January 1970. `season` names the season predictor, if there is one."""

    column: str
    months: Ints
    season: str | None = None


def find_calendar(table: Table, dataset: Dataset, time: TimeFeatures | None) -> Calendar | None:
    """From the time column, else from the first unused column that holds a date in every row used."""
    if time:
        season = next((feature.name for feature in time.derived if feature.kind == "season"), None)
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


def _calendar(column: str, dates: np.ndarray, season: str | None = None) -> Calendar | None:
    if dates.dtype.kind != "M" or np.isnat(dates).any():
        return None
    return Calendar(column, dates.astype("datetime64[M]").astype(np.int64), season)
