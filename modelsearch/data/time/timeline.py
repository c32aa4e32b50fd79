"""The step at which a series is observed, and each time's position counted in those steps."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from modelsearch.arrays import Floats, Ints
from modelsearch.reading.cells.texts import cell_text

Times = NDArray[Any]
"""datetime64, or floats for times such as years and week numbers."""

# Times rounded for print, such as 2020.083 for February, still fall on their step.
_SLACK = 0.02
_STEP_NAMES = {
    ("month", 3): "quarter",
    ("month", 12): "year",
    ("day", 7): "week",
    ("second", 60): "minute",
    ("second", 3600): "hour",
}


@dataclass(frozen=True)
class Timeline:
    unit: str
    """number, second, day, business day, week (52 to a year, as in Stata) or month."""
    size: float
    """The units in one step."""
    origin: float
    """The first time, in units."""

    @property
    def dated(self) -> bool:
        return self.unit != "number"

    @property
    def step(self) -> str:
        """The step in words, such as "1 week"."""
        if not self.dated:
            return f"{self.size:g}"
        name = _STEP_NAMES.get((self.unit, round(self.size))) if self.size % 1 == 0 else None
        return f"1 {name or self.unit}" if name or self.size == 1 else f"{self.size:g} {self.unit}s"

    @property
    def cycle(self) -> int | None:
        """The steps in the shortest cycle of the calendar that has several."""
        lengths = {"month": (12,), "week": (52,), "day": (7, 364), "business day": (5,), "second": (86_400,)}
        return next(
            (
                round(one / self.size)
                for one in lengths.get(self.unit, ())
                if one > self.size and not one % self.size
            ),
            None,
        )

    def positions(self, times: Times) -> Floats:
        """The steps since the first time: whole for a time on the step, NaN for a missing one."""
        steps = (_in_units(times, self.unit) - self.origin) / self.size
        return np.where(np.abs(steps - np.round(steps)) < _SLACK, np.round(steps), steps)

    def after(self, time: Any, steps: Ints) -> Times:
        """The times these steps after one that is on the step."""
        if not self.dated:
            return np.asarray(time + self.size * steps)
        start, units = pd.Timestamp(time), np.round(self.size * steps).astype(np.int64).tolist()
        if self.unit == "week":
            weeks = (divmod(min((start.day_of_year - 1) // 7, 51) + count, 52) for count in units)
            times = [
                pd.Timestamp(start.year + years, 1, 1) + pd.Timedelta(weeks=week) for years, week in weeks
            ]
        else:
            month = pd.offsets.MonthEnd() if start.is_month_end else pd.DateOffset(months=1)
            unit = {"month": month, "business day": pd.offsets.BDay(), "day": pd.offsets.Day()}
            times = [start + count * unit.get(self.unit, pd.offsets.Second()) for count in units]
        return np.array(times, "datetime64[us]")


def find_timeline(times: Times) -> Timeline:
    """The timeline of these distinct, sorted times, of which there are at least two."""
    unit = _unit(times)
    units = _in_units(times, unit)
    intervals = np.diff(units)
    lengths, counts = np.unique(intervals, return_counts=True)
    size = float(lengths[counts.argmax()])
    steps = np.maximum(np.round(intervals / size), 1)
    if unit == "number" and (np.abs(intervals / size - steps) < _SLACK * steps).all() and size % 1:
        size = float(intervals.sum() / steps.sum())
    return Timeline(unit, size, float(units[0]))


def time_text(time: Any) -> str:
    return cell_text(time.astype("datetime64[us]").item() if isinstance(time, np.datetime64) else time)


def _unit(times: Times) -> str:
    if times.dtype.kind != "M":
        return "number"
    days = times.astype("datetime64[D]")
    intervals = np.diff(days).astype(np.int64)
    if not intervals.all():
        return "second"
    in_own_months = bool(np.diff(days.astype("datetime64[M]")).astype(np.int64).all())
    every_few_weeks = len(intervals) > 1 and not (intervals % 7).any() and np.ptp(intervals) == 0
    if in_own_months and not every_few_weeks:
        return "month"
    into_year = (days - days.astype("datetime64[Y]")).astype(np.int64)
    if (intervals % 7).any() and not (into_year % 7).any() and into_year.max() < 364:
        return "week"
    if np.is_busday(days).all() and np.median(intervals) <= 2 and intervals.min() == 1 < intervals.max():
        return "business day"
    return "day"


def _in_units(times: Times, unit: str) -> Floats:
    if unit == "number":
        return np.asarray(times, dtype=np.float64)
    units = np.full(len(times), np.nan)
    known = ~np.isnat(times)
    if unit == "business day":
        days = times[known].astype("datetime64[D]")
        # A weekend lies between Friday and Monday, on neither.
        units[known] = np.busday_count(np.datetime64("1900-01-01"), days) - 0.5 * ~np.is_busday(days)
    elif unit == "week":
        years = times[known].astype("datetime64[Y]")
        into_year = (times[known].astype("datetime64[D]") - years).astype(np.int64)
        units[known] = 52 * years.astype(np.int64) + np.minimum(into_year // 7, 51)
    elif unit == "second":
        units[known] = times[known].astype("datetime64[us]").astype(np.int64) / 1e6
    else:
        units[known] = times[known].astype(f"datetime64[{unit[0].upper()}]").astype(np.int64)
    return units
