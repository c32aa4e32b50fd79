"""Choosing rows: --drop-rows by number, and --where by plain comparisons. Nothing is evaluated."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.arrays import Flags
from modelsearch.data.labels import LabelIndex
from modelsearch.errors import ModelSearchError
from modelsearch.names import matches, no_such, quoted
from modelsearch.options import opt
from modelsearch.reading.cells.column_types import infer_type
from modelsearch.reading.cells.dates import read_dates
from modelsearch.reading.cells.levels import read_levels
from modelsearch.reading.cells.numbers import as_stored, checked, read_numbers
from modelsearch.reading.cells.typed import level_key, times
from modelsearch.reading.layout.observations import observations
from modelsearch.reading.layout.summary_labels import summary_label
from modelsearch.reading.table import Table

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "<>": operator.ne,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_SIGN = re.compile("|".join(_COMPARISONS))
_ROW_RANGE = re.compile(r"\s*(\d{1,15})\s*(?:[-–]\s*(\d{1,15})\s*)?")


def chosen_rows(table: Table, drop_rows: Sequence[str], where: Sequence[str]) -> tuple[Table, int, list[str]]:
    """The observations that the user chose, how many the table has, and notes on its other rows."""
    dropped = table.row_numbers[_named_rows(table, drop_rows)]
    # A condition that names a total is applied while it is there: "sex = Total" asks for those rows.
    early = [condition for condition in where if _names_totals(table, condition)]
    part = rows_where(table, early)
    observed, notes = observations(part, dropped)
    kept = observed & ~np.isin(part.row_numbers, dropped)
    if not kept.any():
        raise ModelSearchError(f"{opt.drop_rows} leaves no rows. Name fewer.")
    chosen = rows_where(part.keep_rows(kept), [condition for condition in where if condition not in early])
    return chosen, len(table.row_numbers) - int((~observed).sum()), notes


def _named_rows(table: Table, items: Sequence[str]) -> Flags:
    """The rows of these numbers and ranges, such as 7 or 10-12."""
    rows = table.row_numbers
    chosen = np.zeros(len(rows), dtype=bool)
    for part in (part for item in items for part in item.split(",") if part.strip()):
        found = _ROW_RANGE.fullmatch(part)
        if not found:
            raise ModelSearchError(
                f"{opt.drop_rows} takes row numbers such as 7 or 10-12, not {quoted(part)}."
            )
        first, last = int(found[1]), int(found[2] or found[1])
        named = (rows >= first) & (rows <= last)
        if not named.any() and not any(first <= row <= last for row in table.header_rows):
            raise ModelSearchError(
                f"{opt.drop_rows(part.strip())} names no row of data. "
                f"The data are in rows {rows[0]} to {rows[-1]}, numbered as you see them in the file."
            )
        chosen |= named
    return chosen


def _names_totals(table: Table, condition: str) -> bool:
    _, sign, value = _split(table, condition)
    return _tests_equality(sign) and any(summary_label(_unquoted(part)) for part in value.split(","))


def rows_where(table: Table, conditions: Sequence[str]) -> Table:
    """The rows that meet every condition. A missing value meets none."""
    kept = table
    for condition in conditions:
        passing = _passing(table, kept, *_split(table, condition), replayed=False)
        if not passing.any():
            together = " together with the conditions before it" if kept is not table else ""
            raise ModelSearchError(f"No row meets {opt.where(condition, quoted=True)}{together}. Loosen it.")
        kept = kept.keep_rows(passing)
    return kept


def meets(table: Table, conditions: Sequence[str]) -> Flags:
    """Which rows meet the conditions of an earlier run. One on a column that is not here is passed over."""
    kept = table
    for condition in conditions:
        try:
            comparison = _split(table, condition)
        except ModelSearchError:
            continue
        passing = _passing(table, kept, *comparison, replayed=True)
        if not passing.any():
            return np.zeros(len(table.row_numbers), dtype=bool)
        kept = kept.keep_rows(passing)
    return np.isin(table.row_numbers, kept.row_numbers)


def _passing(table: Table, kept: Table, name: str, sign: str, value: str, *, replayed: bool) -> Flags:
    """Which of the kept rows pass. A replayed condition may name levels that this table lacks."""
    kind = infer_type(kept, name).kind
    if replayed and kind == "numbers" and _tests_equality(sign):
        # A category with the levels 12 and 12A reads as numbers in rows that have only 12.
        by_level = pd.isna(_bound(table, name, value, dated=False))
    else:
        by_level = kind in ("text", "category") and not _orders_codes(table, name, sign, value)
    if not by_level:
        return _compare_values(kept, name, sign, value)
    return _compare_levels(table, name, sign, value, replayed)[np.isin(table.row_numbers, kept.row_numbers)]


def _tests_equality(sign: str) -> bool:
    return _COMPARISONS[sign] in (operator.eq, operator.ne)


def _split(table: Table, condition: str) -> tuple[str, str, str]:
    """The column, sign and value. A name may itself hold a sign, so the longest name that fits wins."""
    splits = [
        (_unquoted(condition[: sign.start()]), sign[0], _unquoted(condition[sign.end() :]))
        for sign in _SIGN.finditer(condition)
    ]
    if not splits:
        raise ModelSearchError(
            f"{opt.where} takes a comparison such as 'price > 3' or 'region = West', not {quoted(condition)}."
        )
    name, sign, value = next((split for split in splits[::-1] if matches(split[0], table.names)), splits[0])
    return table.find(name, opt.where), sign, value


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"`" else text


def _orders_codes(table: Table, name: str, sign: str, value: str) -> bool:
    """Whether a category that is stored as numbers is compared by those numbers."""
    if not re.fullmatch(r"-?[\d.]+", value) or read_numbers(table, name).stray.any():
        return False
    is_level = level_key(value) in map(level_key, read_levels(table, name).levels)
    return not (is_level and _tests_equality(sign))


def _compare_levels(table: Table, name: str, sign: str, value: str, replayed: bool) -> Flags:
    if not _tests_equality(sign):
        raise ModelSearchError(
            f"{opt.where}: {quoted(name)} holds text, so compare it with = or !=, not {sign}."
        )
    reading = read_levels(table, name)
    known = LabelIndex(reading.levels)
    wanted = [value] if known.positions([value])[0] >= 0 else [_unquoted(part) for part in value.split(",")]
    codes = known.positions(wanted)
    if (codes < 0).any() and not replayed:
        level = wanted[int(codes.argmin())]
        raise ModelSearchError(no_such("level", level, reading.levels, f"{opt.where} on {quoted(name)}"))
    named = np.isin(reading.codes, codes[codes >= 0])
    return named if _COMPARISONS[sign] is operator.eq else ~named & (reading.codes >= 0)


def _compare_values(table: Table, name: str, sign: str, value: str) -> Flags:
    values = times(table, name)
    if pd.isna(values).all():
        return np.zeros(len(values), dtype=bool)
    dated = values.dtype.kind == "M"
    bound = _bound(table, name, value, dated)
    if pd.isna(bound):
        wanted = "a date like 2024-03-31" if dated else "a number like 1234.5"
        raise ModelSearchError(
            f"{opt.where}: compare {quoted(name)} with {wanted}, not {quoted(value)}. "
            f"Give each condition its own {opt.where}."
        )
    if dated and bound == bound.astype("datetime64[D]"):
        values = values.astype("datetime64[D]")  # a date without a time stands for the whole day
    elif not dated:
        bound = as_stored(table, name, bound)
    return np.asarray(_COMPARISONS[sign](values, bound) & ~pd.isna(values))


def _bound(table: Table, name: str, value: str, dated: bool) -> Any:
    """The value read like a cell, except that a point is always a decimal point. None if it cannot be."""
    conventions = replace(table.conventions, decimal=None, point_may_group=False, missing=())
    cell = Table({name: pd.Series([value])}, table.row_numbers[:1], {name: name}, conventions=conventions)
    try:
        return (read_dates(cell, name) if dated else checked(cell, name, read_numbers(cell, name)))[0]
    except ModelSearchError:
        return None
