"""The predictors derived from time, in a form that can be saved and computed again for new rows."""

from dataclasses import dataclass, replace
from math import isnan
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats
from modelsearch.data.labels import LabelIndex, labelled
from modelsearch.data.time.cycles import holidays_in, seasons
from modelsearch.data.time.history import History
from modelsearch.data.time.timeline import Timeline, Times
from modelsearch.errors import ModelSearchError
from modelsearch.expressions import OVER_TIME, WAVES, Call
from modelsearch.names import quoted
from modelsearch.options import opt
from modelsearch.reading.cells.typed import times as read_times
from modelsearch.reading.table import Table

HOLIDAYS = "holiday_"  # With a country's code after it.


@dataclass(frozen=True)
class Derived:
    name: str
    kind: str
    """trend, season, holiday, sine, cosine, lag or adstock."""
    source: str
    """The column it is computed from: the time column for a trend or season."""
    amount: float = 0.0
    """The steps of a lag, the rate of an adstock, the seasons in a cycle, or a wave's cycles in a year."""
    tail: tuple[float | None, ...] = ()
    """What the next rows need, up to the last time: a lag's source values, or the last adstock.

    In a panel, each series' tail follows the one before.
    """
    replaces: bool = False
    """Whether it takes its source's place among the predictors, as with --adstock."""
    fitted: bool = False
    """Whether its rate comes from the data."""
    tried: bool = False
    """Whether it is a lag that a search tried. Where the step before is unknown, it takes the row's own value."""

    @classmethod
    def of(cls, kind: str, source: str, amount: float, *, replaces: bool = False) -> "Derived":
        """A lag, an adstock or a wave."""
        if kind in WAVES and not (amount >= 1 and amount % 1 == 0):
            raise ModelSearchError(
                f"{kind}({source}, {amount:g}): the cycles in a year are a whole number, from 1."
            )
        if kind == "lag" and not (amount >= 1 and amount % 1 == 0):
            raise ModelSearchError(
                f"{opt.lag(f'{source}={amount:g}')}: a lag is a whole number of steps, from 1."
            )
        if kind == "adstock" and not 0 <= amount < 1:
            raise ModelSearchError(
                f"{opt.adstock(f'{source}={amount:g}')}: the rate is the share carried over, from 0 to below 1."
            )
        return cls(str(Call(kind, source, None if replaces else amount)), kind, source, amount, (), replaces)

    @property
    def needs_history(self) -> bool:
        return self.kind in OVER_TIME

    def is_estimated(self, *, searched: bool) -> bool:
        """Whether it is an adstock whose rate was fitted, or chosen by a search."""
        return self.kind == "adstock" and (self.fitted or (searched and not self.replaces))


@dataclass(frozen=True)
class Panel:
    """Several series, told apart by `column`, with the step at which each began and was last observed."""

    column: str
    levels: tuple[str, ...]
    firsts: tuple[float, ...]
    lasts: tuple[float, ...]


@dataclass(frozen=True)
class TimeFeatures:
    column: str
    timeline: Timeline
    last_position: float
    derived: tuple[Derived, ...]
    panel: Panel | None = None
    breaks: tuple[float, ...] = ()
    """The fitted steps that are repeated, or that follow a gap. Carry-over passes these."""

    def read(self, table: Table) -> Times:
        return read_times(table, table.find(self.column, "The model"), counted=not self.timeline.dated)

    def replay(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The same rows with the derived columns, which are NaN where their history is unknown."""
        if not self.derived:
            return frame
        times = self._times(frame)
        positions = self.timeline.positions(times)
        result: dict[str, Any] = {}
        history = self.history(frame) if any(feature.needs_history for feature in self.derived) else None
        for feature in self.derived:
            if feature.kind == "trend":
                result[feature.name] = positions
            elif feature.kind == "season":
                result[feature.name] = seasons(times, int(feature.amount))
            elif feature.kind == "holiday":
                result[feature.name] = holidays_in(times, feature.name.removeprefix(HOLIDAYS), self.timeline)
            elif feature.kind in WAVES:
                result[feature.name] = _wave(times, feature.kind, feature.amount)
            elif history:
                absent = np.full(len(frame), np.nan)
                values = frame[feature.source].to_numpy(np.float64) if feature.source in frame else absent
                result[feature.name] = self.computed(feature, history, values)
        return pd.concat(
            [frame.drop(columns=list(result), errors="ignore"), pd.DataFrame(result, frame.index)], axis=1
        )

    def history(self, frame: pd.DataFrame) -> History:
        """How these rows follow each other. It serves any number of lags and rates."""
        positions, panel = self.timeline.positions(self._times(frame)), self.panel
        if panel is None:
            return History.of(
                positions,
                np.zeros(len(frame), np.int64),
                np.zeros(1),
                np.array([self.last_position]),
                self.breaks,
            )
        if panel.column not in frame:
            raise ModelSearchError(
                f"The rows need {quoted(panel.column)}, within which the model looks back. Add it."
            )
        codes, labels = labelled(frame[panel.column])
        series = LabelIndex(panel.levels).positions(labels)
        new = np.flatnonzero(series < 0)
        series[new] = len(panel.levels) + np.arange(len(new))
        firsts, lasts = (np.append(ends, np.full(len(new), np.nan)) for ends in (panel.firsts, panel.lasts))
        return History.of(positions, np.append(series, -1)[codes], firsts, lasts, self.breaks)

    def computed(self, feature: Derived, history: History, values: Floats) -> Floats:
        """A lag or adstock of its source's `values`, going on from its tail."""
        tail = np.array(feature.tail, np.float64).reshape(self._series_count, -1) if feature.tail else None
        if feature.kind == "lag":
            lagged = history.lagged(values, int(feature.amount), tail)
            return np.where(np.isnan(lagged) & history.are_starts & feature.tried, values, lagged)
        return history.adstocked(values, feature.amount, tail)

    def with_tail(self, feature: Derived, history: History, frame: pd.DataFrame) -> Derived:
        """The feature with what later rows need of these, which hold it and its source."""
        if not feature.needs_history:
            return feature
        name, length = (feature.source, int(feature.amount)) if feature.kind == "lag" else (feature.name, 1)
        values = history.tail(frame[name].to_numpy(np.float64), length, self._series_count).ravel().tolist()
        return replace(feature, tail=tuple(None if isnan(value) else value for value in values))

    @property
    def _series_count(self) -> int:
        return len(self.panel.levels) if self.panel else 1

    def _times(self, frame: pd.DataFrame) -> Times:
        if self.column not in frame:
            raise ModelSearchError(f"The rows need the model's time column, {quoted(self.column)}. Add it.")
        cells = frame[self.column]
        if cells.isna().all():
            return np.full(len(cells), None, dtype="datetime64[us]" if self.timeline.dated else np.float64)
        if cells.dtype.kind not in ("M" if self.timeline.dated else "fiu"):
            wanted = "dates such as 2024-03-31" if self.timeline.dated else "numbers"
            raise ModelSearchError(f"Write {quoted(self.column)} as {wanted}, as in the model's own data.")
        return np.asarray(cells.to_numpy())


def _wave(times: Times, kind: str, cycles: float) -> Floats:
    """The angle is 0 at each new year."""
    years = times.astype("datetime64[Y]")
    start, end = (year.astype("datetime64[D]") for year in (years, years + 1))
    angles = 2 * np.pi * cycles * ((times - start) / (end - start))
    return np.asarray(np.sin(angles) if kind == "sine" else np.cos(angles))
