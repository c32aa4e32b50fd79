"""Which column is a table's time. A year beside a week, month or quarter is joined into one column of dates."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd

from modelsearch.data.groups import is_named
from modelsearch.data.roles import holds_times
from modelsearch.errors import ModelSearchError
from modelsearch.names import listed, matches, quoted
from modelsearch.options import FamilyOptions, ModelOptions, opt
from modelsearch.reading.cells.dates import MONTHS
from modelsearch.reading.cells.identifiers import name_words
from modelsearch.reading.cells.numbers import read_numbers
from modelsearch.reading.cells.typed import levels, times
from modelsearch.reading.table import Table

_PARTS = {"year": "year", "yr": "year", "week": "week", "wk": "week", "month": "month", "day": "day"}
_PARTS |= {"quarter": "quarter", "qtr": "quarter"}
_JOINS = (("year", "month", "day"), ("year", "week"), ("year", "month"), ("year", "quarter"))
_NAMING = (
    "predictors",
    "exclude",
    "categorical",
    "numeric",
    "keep",
    "treatment",
    "terms",
    "models",
    "reference",
)
_MOST_UNDATED = 0.05


def find_time(table: Table, options: ModelOptions) -> tuple[Table, str | None]:
    """The table with any joined column, and the time's name."""
    if options.time:
        return _stated(table, options.time)
    if options.time is False or options.frequency or not getattr(options, "series", True):
        return table, None
    taken = [one for one in (options.target, options.group, options.absorb) if one]
    free = [name for name in table.names if not matches(name, taken) and not _is_term(name, options)]
    if isinstance(options, FamilyOptions):
        return _found(table, free, _MOST_UNDATED)
    with suppress(ModelSearchError):  # A named model loses no row to its dates, and is not held up by them.
        return _found(table, free, 0.0)
    return table, None


def with_joined(table: Table, name: str) -> Table:
    """With the column that a model's time, such as year-week, was joined into."""
    if name in table.columns or not all(matches(part, table.names) for part in name.split("-")):
        return table
    return _joined(table, [table.find(part, opt.time) for part in name.split("-")], name) or table


def _is_term(name: str, options: ModelOptions) -> bool:
    """Whether an option names it, other than as the source of a wave."""
    texts = " ".join((*getattr(options, "terms", ()), *getattr(options, "keep", ())))
    return is_named(name, options, _NAMING) and f"sine({name}" not in texts


def _stated(table: Table, text: str) -> tuple[Table, str]:
    if matches(text, table.names) or "," not in text:
        name = table.find(text, opt.time)
        parts = [*(one for one in table.names if _part(one) == "year"), name][-2:]
        joined = (
            _joined(table, parts) if _part(name) != "year" and table.columns[parts[0]].nunique() > 1 else None
        )
        return (joined, "-".join(parts)) if joined else (table, name)
    parts = [table.find(part.strip(), opt.time) for part in text.split(",")]
    if joined := _joined(table, parts):
        return joined, "-".join(parts)
    raise ModelSearchError(
        f"{opt.time(text)} needs a column of years, then one of weeks, months or quarters with that word in its name."
    )


def _found(table: Table, names: Sequence[str], undated: float) -> tuple[Table, str | None]:
    dates = {name: times(table, name) for name in names if holds_times(table, name)}
    dates = {
        name: one for name, one in dates.items() if pd.isna(one).mean() <= undated and len(pd.unique(one)) > 2
    }
    if len(dates) > 1:
        steps = {name: np.diff(one[~pd.isna(one)]).astype(np.int64) for name, one in dates.items()}
        ordered = [name for name, one in steps.items() if (one >= 0).all() or (one <= 0).all()]
        if not ordered:
            raise ModelSearchError(
                f"{listed(map(quoted, dates))} hold dates, and none orders the rows. Name the time with {opt.time}, "
                f"or add {opt.time(False)}."
            )
        return table, max(ordered, key=lambda name: len(pd.unique(dates[name])))
    if dates:
        return table, next(iter(dates))
    by_part = {_part(name): name for name in names if len(name_words(name)) == 1}
    for parts in ([by_part[part] for part in join] for join in _JOINS if by_part.keys() >= set(join)):
        joined, name = _joined(table, parts), "-".join(parts)
        if joined and joined.columns[name].isna().mean() <= undated and joined.columns[name].nunique() > 2:
            return joined, name
    return table, None


def _part(name: str) -> str | None:
    return next((_PARTS[word] for word in name_words(name) if word in _PARTS), None)


def _joined(table: Table, parts: Sequence[str], name: str = "") -> Table | None:
    """None unless every row's parts make a date, or are missing."""
    kinds = ("year", *map(_part, parts[1:]))
    if kinds not in _JOINS:
        return None
    numbers = pd.DataFrame({kind: _numbers(table, part) for kind, part in zip(kinds, parts, strict=True)})
    known = numbers.dropna()
    if known.empty or (known % 1).any(axis=None) or not known["year"].between(1700, 2200).all():
        return None
    try:
        days = {
            row: _day(**dict(zip(kinds, map(int, row), strict=True)))
            for row in set(known.itertuples(False, None))
        }
    except ValueError:
        return None
    cells = pd.Series(pd.to_datetime([days.get(row) for row in numbers.itertuples(False, None)]))
    name = name or "-".join(parts)
    return replace(
        table,
        columns={**table.columns, name: cells},
        headers={**table.headers, name: name},
        joined=(name, *parts),
    )


def _numbers(table: Table, name: str) -> pd.Series:
    """Months may be names, and quarters and weeks may be like Q1 and W07."""
    if not (reading := read_numbers(table, name)).stray.any():
        return pd.Series(reading.values)
    texts = pd.Series(levels(table, name), dtype=object)
    months = texts.str[:3].str.title().map({month: number for number, month in enumerate(MONTHS, 1)})
    numbers = months.fillna(texts.str.extract(r"(?i)^[qw] ?(\d\d?)$")[0].astype(float))
    return numbers.mask(numbers.isna() & texts.notna(), -1.0).astype(float)


def _day(year: int, month: int = 1, day: int = 1, quarter: int = 1, week: int | None = None) -> date:
    if week is None:
        return date(year, month + 3 * (quarter - 1), day)
    if not 0 <= week <= 53:
        raise ValueError(week)
    return date.fromisocalendar(year, 1, 1) + timedelta(weeks=week - 1)
