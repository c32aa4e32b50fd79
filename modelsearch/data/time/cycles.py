"""The cycles of the calendar, and public holidays."""

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats
from modelsearch.data.time.timeline import Timeline, Times
from modelsearch.errors import ModelSearchError
from modelsearch.options import opt
from modelsearch.reading.cells.dates import MONTHS

SEASONS = {
    "month": MONTHS,
    "quarter": ("Q1", "Q2", "Q3", "Q4"),
    "weekday": ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"),
    "hour": tuple(f"{hour:02}h" for hour in range(24)),
}
_DAYS = {"month": 365, "quarter": 365, "weekday": 7, "hour": 1}


def seasons(times: Times, count: int) -> pd.Categorical:
    """Of the cycle that has this many."""
    days, months = (
        times.astype("datetime64[D]").astype(np.int64),
        times.astype("datetime64[M]").astype(np.int64),
    )
    codes = {12: months, 4: months // 3, 7: days + 3, 24: times.astype("datetime64[h]").astype(np.int64)}[
        count
    ] % count
    levels = next(one for one in SEASONS.values() if len(one) == count)
    return pd.Categorical.from_codes(np.where(np.isnat(times), -1, codes), list(levels))


def cycles_in(times: Times, repeats: float) -> list[str]:
    """Those that vary among these distinct, sorted times, and come round this often."""
    if times.dtype.kind != "M":
        return []
    days = np.diff(times) / np.timedelta64(1, "D")
    step, yearly = np.median(days), "month" if np.median(days) < 80 else "quarter"
    possible = [*[yearly] * bool(step < 200), *["weekday"] * bool(step < 6), *["hour"] * bool(step < 0.9)]
    varying = (name for name in possible if len(pd.unique(seasons(times, len(SEASONS[name])).codes)) > 1)
    return [name for name in varying if days.sum() >= repeats * _DAYS[name]]


def holidays_in(times: Times, place: str, timeline: Timeline) -> Floats:
    """How many fall in the step that starts at each time. `place` is like US, or DE-BY for a region."""
    import holidays

    country, _, region = place.partition("-")
    days, known = times.astype("datetime64[D]"), ~np.isnat(times)
    years = days[known].astype("datetime64[Y]").astype(int) + 1970
    try:
        found = holidays.country_holidays(
            country, region or None, range(years.min(initial=2000), years.max(initial=2000) + 2)
        )
    except (NotImplementedError, TypeError):
        raise ModelSearchError(
            f"{opt.holidays} takes a code such as US, GB or DE-BY, and {place} is none."
        ) from None
    dates, size = np.array(sorted(found), "datetime64[D]"), max(round(timeline.size), 1)
    if timeline.unit == "month":
        days = days.astype("datetime64[M]")
    ends = days + {"month": size, "day": size, "week": 7 * size}.get(timeline.unit, 1)
    counts = dates.searchsorted(ends.astype("datetime64[D]")) - dates.searchsorted(
        days.astype("datetime64[D]")
    )
    return np.where(known, counts, np.nan)
