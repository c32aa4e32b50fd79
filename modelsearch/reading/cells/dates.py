"""Reading a column as dates, in the ways that people and spreadsheets write them."""

import re
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from modelsearch.errors import ModelSearchError
from modelsearch.options import opt
from modelsearch.reading.cells.identifiers import name_words
from modelsearch.reading.cells.number_formats import plain_values
from modelsearch.reading.cells.numbers import read_numbers
from modelsearch.reading.cells.texts import USUAL_MISSING, among, texts_of
from modelsearch.reading.table import Table

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")

_SAMPLE = 200
_SERIAL_ORIGIN = np.datetime64("1899-12-30", "us")
_NAME = rf"(?P<month>{'|'.join(MONTHS)})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_CLOCK = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:Z|UTC|MES?Z|[A-Z]{1,4}T)? ?(?:[-+]\d\d?(?::?\d\d)?)?)?"
)
_YEAR_AND_WEEK = re.compile(r"(19|20)\d\d(0[1-9]|[1-4]\d|5[0-3])")
_FORMS = tuple(
    re.compile(_WEEKDAY + form + _CLOCK, re.IGNORECASE | re.ASCII)
    for form in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>[01]\d)(?P<day>[0-3]\d)",
        rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"(?P<first>\d\d?)[-/](?P<middle>\d\d?)[-/]{_YEAR}",
        rf"{_DAY}[-/ ]?{_NAME}[-/, ]*{_YEAR}",
        rf"{_NAME}[- ]{_DAY}[-, ]+{_YEAR}",
        rf"{_NAME}(?:[-/]| (?=\d{{4}})){_YEAR}",  # "May 24" is more likely a day than a year
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}",
        r"(?P<year>\d{4})(?:[-/]|-?M)(?P<month>\d\d?)",
        r"(?P<year>(?:19|20)\d\d)(?P<month>0[1-9]|1[0-2])",
        r"(?P<month>\d\d?)[-/](?P<year>\d{4})",
        r"(?P<year>\d{4})[-/ ]?Q(?P<quarter>[1-4])",
        rf"Q(?P<quarter>[1-4])[-/ ]{_YEAR}",
        r"(?P<year>\d{4})[- ]?W(?P<week>\d\d?)",
    )
)


def holds_dates(table: Table, name: str) -> bool:
    """Whether the column is of a date type, or most of its first cells are written like dates."""
    cells = table.columns[name]
    if cells.dtype.kind == "M" or isinstance(cells.dtype, pd.PeriodDtype):
        return True
    if _holds_serial_dates(name, cells) or _holds_weeks(name, cells):
        return True
    distinct = texts_of(cells.dropna().iloc[:_SAMPLE]).distinct
    written = np.array(distinct.to_pylist(), dtype=object)[~among(distinct, USUAL_MISSING)]
    return 2 * sum(map(looks_dated, written)) > len(written)


def looks_dated(text: str) -> bool:
    parts = _parts(text)
    return bool(_date(parts, "dmy") or _date(parts, "mdy"))


def read_dates(table: Table, name: str) -> NDArray[np.datetime64]:
    """The dates, NaT where missing. A time zone is dropped: seasons follow the local calendar."""
    cells = table.columns[name]
    if isinstance(cells.dtype, pd.PeriodDtype):
        cells = cells.dt.start_time
    if isinstance(cells.dtype, pd.DatetimeTZDtype):
        cells = cells.dt.tz_localize(None)
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind == "M":
        return np.asarray(cells.to_numpy(), dtype="datetime64[us]")
    if _holds_serial_dates(name, cells):
        seconds = np.round(read_numbers(table, name).values * 86_400)
        return np.asarray(_SERIAL_ORIGIN + seconds.astype("timedelta64[s]"))

    texts = texts_of(cells)
    missing = among(texts.distinct, USUAL_MISSING + table.marks(name))
    weeks = _holds_weeks(name, cells)
    parts = [_parts(f"{text[:4]}W{text[4:]}" if weeks else text) for text in texts.distinct.to_pylist()]
    orders = [table.conventions.date_order] if table.conventions.date_order else ["dmy", "mdy"]
    if not any(part and "first" in part for part in parts):
        orders = orders[:1]
    readings = [np.array([_date(part, order) for part in parts], dtype="datetime64[us]") for order in orders]
    for reading in readings:
        reading[missing] = np.datetime64("NaT", "us")
    best = min(readings, key=lambda reading: int(np.isnat(reading).sum()))
    stray = (np.isnat(best) & ~missing)[texts.codes]
    if stray.any():
        first = int(stray.argmax())
        raise ModelSearchError(
            f"{table.cell(name, first)}, which is not a date like the others. Write it as in 2024-03-31, "
            f"check {opt.date_order}, or leave the row out with {opt.drop_rows(table.row_numbers[first])}."
        )
    two_way = (readings[0] != readings[-1]) & ~missing
    if two_way.any() and np.isnat(readings[0]).sum() == np.isnat(readings[-1]).sum():
        raise ModelSearchError(
            f"{table.cell(name, int(two_way[texts.codes].argmax()))}, and no date in that column tells "
            f"whether the day or the month comes first. Add {opt.date_order('dmy')} or {opt.date_order('mdy')}."
        )
    return best[texts.codes]


def _holds_serial_dates(name: str, cells: pd.Series) -> bool:
    """Whether a column called date holds a spreadsheet's day numbers, as it does once its format is lost."""
    if not set(name_words(name)) & {"date", "datum"} or "to" in name_words(name):  # not "sales to date"
        return False
    distinct = texts_of(cells).distinct
    days = plain_values(distinct.filter(pa.array(~among(distinct, USUAL_MISSING))))
    return days is not None and len(days) > 0 and bool(((days >= 30_000) & (days < 60_000)).all())


def _holds_weeks(name: str, cells: pd.Series) -> bool:
    """Whether they are written like 202053. Up to 12 they could be months, and then the name decides."""
    if cells.dtype.kind == "f" and (cells.iloc[:_SAMPLE].to_numpy(np.float64, na_value=0) % 1 > 0).any():
        return False
    written = [text for text in texts_of(cells.dropna().iloc[: 20 * _SAMPLE]).distinct.to_pylist() if text]
    if not written or not all(map(_YEAR_AND_WEEK.fullmatch, written)):
        return False
    return max(text[4:] for text in written) > "12" or bool(
        {"week", "wk", "yearweek"} & set(name_words(name))
    )


def _parts(text: str) -> dict[str, Any] | None:
    for form in _FORMS:
        if found := form.fullmatch(" ".join(text.split())):
            return {part: value for part, value in found.groupdict().items() if value}
    return None


def _date(parts: dict[str, Any] | None, order: str) -> datetime | None:
    if parts is None:
        return None
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000  # the POSIX rule
    day, month = parts.get("day", "1"), parts.get("month", str(3 * int(parts.get("quarter", 1)) - 2))
    if "first" in parts:
        day, month = (parts["first"], parts["middle"])[:: 1 if order == "dmy" else -1]
    hour = int(parts.get("hour", 0))
    if "half" in parts:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    try:
        if "week" in parts:
            start = date.fromisocalendar(year, int(parts["week"]), 1)
        else:
            start = date(year, int(month) if month.isdigit() else MONTHS.index(month.title()) + 1, int(day))
        clock = datetime(start.year, start.month, start.day, hour, int(parts.get("minute", 0)))
        return clock + timedelta(seconds=float(parts.get("second", 0)))
    except (ValueError, OverflowError):
        return None
