"""The dates, periods and durations that SPSS and Stata store as numbers with a display format."""

import re

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags, Floats
from modelsearch.reading.cells.dates import MONTHS
from modelsearch.reading.cells.texts import cell_text

_DAY = 86_400
_SPSS_DATE = re.compile(r"[AEJS]?DATE|QYR|MOYR|WKYR|YMDHMS")
_SPSS_DURATION = re.compile(r"[DM]?TIME")
_SPSS_NAMES = {"WKDAY": ("Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"), "MONTH": MONTHS}
_STATA_FORMAT = re.compile(r"%-?(?:t([cCdwmqh])|d)(.*)")
_STATA_CLOCK = re.compile(r"(?:[Hh][Hh]|[Mm]m|MM|[Ss]s|SS|\.s+|[AaPp]\.?[Mm]\.?|[:_ .])+")
_STATA_MONTHS = {"m": 1, "q": 3, "h": 6}
# The months before which a leap second was inserted. Stata's %tC counts those seconds.
_LEAP_MONTHS = (
    "1972-07 1973-01 1974-01 1975-01 1976-01 1977-01 1978-01 1979-01 1980-01 1981-07 1982-07 1983-07 1985-07 "
    "1988-01 1990-01 1991-01 1992-07 1993-07 1994-07 1996-01 1997-07 1999-01 2006-01 2009-01 2012-07 2015-07 "
    "2017-01"
)


def from_spss(cells: pd.Series, display: str) -> pd.Series:
    if _SPSS_DATE.match(display):
        return _dates(cells, cells.to_numpy(float), "1582-10-14")
    return _durations(cells, cells.to_numpy(float)) if _SPSS_DURATION.match(display) else cells


def spss_names(display: str) -> dict[object, str]:
    """The weekdays or months that a format shows in place of 1, 2, 3, ..."""
    return dict(enumerate(_SPSS_NAMES.get(display.rstrip("0123456789."), ()), 1))


def from_stata(cells: pd.Series, display: str) -> pd.Series:
    """Years stay numbers, and so do business days, whose calendar is not in the file."""
    found = _STATA_FORMAT.fullmatch(display)
    if not found:
        return cells
    unit, counts = found[1] or "d", cells.to_numpy(float, na_value=np.nan)
    if unit in "cC":
        seconds = counts / 1000
        if _STATA_CLOCK.fullmatch(found[2]) and not (np.abs(seconds) > 366 * _DAY).any():
            return _durations(cells, seconds)
        if unit == "C":
            leaps = _since_1960(np.array(_LEAP_MONTHS.split(), "datetime64[M]"))
            seconds -= np.searchsorted(leaps + np.arange(len(leaps)), seconds, side="right")
    elif unit == "d":
        seconds = np.floor(counts) * _DAY
    else:
        whole = np.floor(np.nan_to_num(counts).clip(-1e6, 1e6)).astype(np.int64)
        # Stata's year has 52 weeks, of which the last is the longer.
        months, days = (whole // 52 * 12, whole % 52 * 7) if unit == "w" else (whole * _STATA_MONTHS[unit], 0)
        starts = _since_1960(np.datetime64("1960-01") + months.astype("timedelta64[M]")) + days * _DAY
        seconds = np.where(np.isnan(counts), np.nan, starts)
    return _dates(cells, seconds, "1960-01-01")


def _since_1960(months: np.typing.NDArray[np.datetime64]) -> Floats:
    return np.asarray((months.astype("datetime64[s]") - np.datetime64("1960-01-01", "s")).astype(np.float64))


def _dates(cells: pd.Series, seconds: Floats, origin: str) -> pd.Series:
    start = np.datetime64(origin, "s")
    low, high = (np.array(["0001-01-01", "9999-12-31"], "datetime64[s]") - start).astype(np.float64)
    impossible = (seconds < low) | (seconds > high)
    return _keeping(cells, impossible, pd.Series(start + _spans(seconds, impossible)))


def _durations(cells: pd.Series, seconds: Floats) -> pd.Series:
    impossible = np.abs(seconds) > 1e12
    return _keeping(cells, impossible, pd.Series(_spans(seconds, impossible)))


def _spans(seconds: Floats, impossible: Flags) -> np.typing.NDArray[np.timedelta64]:
    return np.round(np.where(impossible, np.nan, seconds) * 1000).astype("timedelta64[ms]")


def _keeping(cells: pd.Series, impossible: Flags, converted: pd.Series) -> pd.Series:
    """An impossible value stays as text, so that it is an error only where its column is used."""
    if not impossible.any():
        return converted
    return converted.astype(object).mask(impossible, "out of range: " + cells.map(cell_text))
