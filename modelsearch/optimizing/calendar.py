"""What time does to a budget's history: the order of its rows, its trend and season, and spends that follow those."""

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.fitted.model import Model

_FOLLOWS, _FEWEST_PAIRS = 0.3, 12
_SMOOTH, _SHARP, _ROWS_PER_WAVE = 2, 12, 10


def series_of(model: Model, rows: Rows) -> list[Ints]:
    """The positions of each series' rows, in order. None if the rows have no time, or repeat it."""
    time = model.all_inputs.time
    if (
        time is None
        or time.column not in rows.columns
        or (time.panel and time.panel.column not in rows.columns)
    ):
        return []
    codes = pd.factorize(rows.columns[time.panel.column])[0] if time.panel else np.zeros(len(rows), np.int64)
    positions = time.timeline.positions(rows.columns[time.column])
    order = np.lexsort((positions, codes))
    if len(rows) > 1 and np.mean(np.diff(positions[order]) == 0) > 0.2:
        return []
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def calendar_columns(model: Model, rows: Rows, *, sharp: bool) -> Floats:
    """A trend and yearly waves: a few, or if `sharp` as many as the rows can bear."""
    if (years := _years(model, rows)) is None:
        return np.empty((0, len(rows)))
    steps = len(np.unique(years))
    count = min(_SHARP if sharp else _SMOOTH, steps // _ROWS_PER_WAVE) * (np.ptp(years) > 1.4)
    angles = 2 * np.pi * np.arange(1, count + 1)[:, None] * years
    return np.vstack([years - years.mean(), np.sin(angles), np.cos(angles)])


def follows_the_season(model: Model, rows: Rows, name: str) -> bool:
    """Whether it is like that of a year before, beyond a trend and beyond chance."""
    if (years := _years(model, rows)) is None:
        return False
    spend = pd.Series(rows.columns[name]).groupby(years).mean()
    times, values = spend.index.to_numpy(), spend.to_numpy()
    values = values - np.polynomial.Polynomial.fit(times, values, 1)(times)
    later = times >= times[0] + 1
    if later.sum() < _FEWEST_PAIRS or not values.std():
        return False
    alike = values[later] @ np.interp(times[later] - 1, times, values) / later.sum() / values.var()
    return bool(alike > max(_FOLLOWS, 3 / np.sqrt(later.sum())))


def _years(model: Model, rows: Rows) -> Floats | None:
    time = model.all_inputs.time
    if time is None or not time.timeline.dated or time.column not in rows.columns:
        return None
    return np.asarray(rows.columns[time.column].astype("datetime64[D]").astype(np.float64) / 365.25)
