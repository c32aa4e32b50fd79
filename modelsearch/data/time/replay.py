"""The predictors derived from time, in a form that can be saved and computed again for new rows."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats
from modelsearch.data.time.timeline import Timeline, Times
from modelsearch.errors import ModelSearchError
from modelsearch.expressions import OVER_TIME, Call
from modelsearch.names import quoted
from modelsearch.reading.cells.dates import MONTHS

SEASONS = {"month": MONTHS, "quarter": ("Q1", "Q2", "Q3", "Q4")}


@dataclass(frozen=True)
class Derived:
    name: str
    kind: str
    """trend, season, lag or adstock."""
    source: str
    """The column it is computed from: the time column for a trend or season."""
    amount: float = 0.0
    """The steps of a lag, the rate of an adstock, or the seasons in a year."""
    tail: tuple[float | None, ...] = ()
    """What the next rows need, up to the last time: a lag's source values, or the last adstock."""
    replaces: bool = False
    """Whether it takes its source's place among the predictors, as with --adstock."""

    @classmethod
    def of(cls, kind: str, source: str, amount: float, *, replaces: bool = False) -> "Derived":
        """A lag or an adstock."""
        if kind == "lag" and not (amount >= 1 and amount % 1 == 0):
            raise ModelSearchError(f"--lag {source}={amount:g}: a lag is a whole number of steps, from 1.")
        if kind == "adstock" and not 0 <= amount < 1:
            raise ModelSearchError(
                f"--adstock {source}={amount:g}: the rate is the share carried over, from 0 to below 1."
            )
        return cls(str(Call(kind, source, None if replaces else amount)), kind, source, amount, (), replaces)

    @property
    def needs_history(self) -> bool:
        return self.kind in OVER_TIME


@dataclass(frozen=True)
class TimeFeatures:
    column: str
    timeline: Timeline
    last_position: float
    derived: tuple[Derived, ...]

    def replay(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The same rows with the derived columns, which are NaN where their history is unknown."""
        if not self.derived:
            return frame
        times = self._times(frame)
        positions = self.timeline.positions(times)
        result = frame.copy(deep=False)
        for feature in self.derived:
            if feature.kind == "trend":
                result[feature.name] = positions
            elif feature.kind == "season":
                result[feature.name] = _seasons(times, int(feature.amount))
            else:
                absent = np.full(len(frame), np.nan)
                values = frame[feature.source].to_numpy(np.float64) if feature.source in frame else absent
                compute = _lagged if feature.kind == "lag" else _adstocked
                result[feature.name] = compute(positions, values, feature.amount, self._history(feature))
        return result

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

    def _history(self, feature: Derived) -> dict[float, float]:
        first = self.last_position - len(feature.tail) + 1
        return {first + step: value for step, value in enumerate(feature.tail) if value is not None}


def _seasons(times: Times, per_year: int) -> pd.Categorical:
    months = times.astype("datetime64[M]").astype(np.int64) % 12
    codes = np.where(np.isnat(times), -1, months * per_year // 12)
    return pd.Categorical.from_codes(codes, list(SEASONS["month" if per_year == 12 else "quarter"]))


def _record(known: dict[float, float], position: float, value: float) -> None:
    """Rows for the same time that disagree, as scenarios do, leave later rows without one history."""
    if value == value and known.setdefault(position, value) != value:
        known[position] = np.nan


def _lagged(positions: Floats, values: Floats, steps: float, stored: Mapping[float, float]) -> Floats:
    own: dict[float, float] = {}
    for position, value in zip(positions.tolist(), values.tolist(), strict=True):
        _record(own, position, value)
    known = {**stored, **own}
    return np.array([known.get(earlier, np.nan) for earlier in (positions - steps).tolist()])


def _adstocked(positions: Floats, values: Floats, rate: float, stored: Mapping[float, float]) -> Floats:
    before_own = {-1.0: 0.0, **stored}  # nothing carries over into the first time
    own: dict[float, float] = {}
    stocks = np.full(len(values), np.nan)
    for row in np.argsort(positions, kind="stable").tolist():
        position = float(positions[row])
        carried = own.get(position - 1, before_own.get(position - 1, np.nan))
        stocks[row] = stock = float(values[row]) + rate * carried
        _record(own, position, stock)
    return stocks
