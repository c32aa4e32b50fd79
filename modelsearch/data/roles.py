"""Deciding how each column enters the analysis, and typing it accordingly."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from modelsearch import limits
from modelsearch.data.labels import LabelIndex
from modelsearch.data.rows import CONSTANT_RANGE
from modelsearch.errors import ModelSearchError
from modelsearch.messages import Option
from modelsearch.names import listed, quoted
from modelsearch.options import opt
from modelsearch.reading.cells.column_types import ColumnType, infer_type
from modelsearch.reading.cells.dates import holds_dates
from modelsearch.reading.cells.identifiers import counts_rows, is_identifier, name_words
from modelsearch.reading.cells.labels import level_names
from modelsearch.reading.cells.levels import ParsedLevels, read_levels
from modelsearch.reading.cells.numbers import LIMITS_RULE, ParsedNumbers, checked, read_numbers, with_limits
from modelsearch.reading.cells.texts import cell_text
from modelsearch.reading.cells.typed import times
from modelsearch.reading.table import Table

Role = Literal[
    "response",
    "numeric",
    "categorical",
    "time",
    "weights",
    "frequency",
    "trials",
    "exposure",
    "group",
    "left out",
]
Override = Literal["numeric", "categorical"] | None

ROW_NUMBER = "it numbers the rows"
_DATE_WORDS = {"date", "datum", "day", "week", "wk", "yearweek", "month", "period"}
_FEW_LEVELS = 10


@dataclass(frozen=True)
class Treatment:
    column: str
    role: Role
    detail: str


@dataclass(frozen=True, eq=False)
class TypedColumn:
    treatment: Treatment
    values: Any = None
    """An array or a pandas Categorical; None for a column that is left out."""
    notes: tuple[str, ...] = ()


def left_out(name: str, reason: str) -> TypedColumn:
    return TypedColumn(Treatment(name, "left out", reason))


def treat_measure(table: Table, name: str, role: Role, flag: Option, *, limits: bool = False) -> TypedColumn:
    """The response, weights or exposure, which can only be numbers."""
    reading = read_numbers(table, name)
    if limits and reading.stray.any():
        return _with_limits(table, name, reading, role)
    if reading.stray.any() and np.isnan(reading.values).all():
        kinds = " or of two values" if role == "response" else ""
        raise ModelSearchError(
            f"{flag} needs a column of numbers{kinds}. {table.cell(name, int(reading.stray.argmax()))}, and no cell "
            f"in it is a number. Choose another column, or code this one as numbers."
        )
    return _numeric(table, name, reading, role)


def treat_time(table: Table, name: str) -> TypedColumn:
    values = times(table, name)
    return TypedColumn(Treatment(name, "time", "dates" if values.dtype.kind == "M" else "numbers"), values)


def holds_times(table: Table, name: str) -> bool:
    """Numbers such as 202403 are dates only under a name that says so."""
    if not table.headers[name].strip() or (
        table.columns[name].dtype.kind in "fiub" and not _DATE_WORDS & set(name_words(name))
    ):
        return False
    kind = infer_type(table, name).kind
    return kind == "dates" or (
        kind == "numbers" and bool(_DATE_WORDS & set(name_words(name))) and holds_dates(table, name)
    )


def treat_listed(table: Table, name: str, override: Override) -> TypedColumn:
    """A predictor that the user asked for: it is used, or the reason is an error."""
    if override == "categorical":
        return _categorical(table, name, read_levels(table, name))
    content = infer_type(table, name)
    if override == "numeric" and content.numbers.stray.any():
        return _with_limits(table, name, content.numbers, "numeric")
    if override == "numeric" or content.kind == "numbers":
        return _numeric(table, name, content.numbers, "numeric")
    if content.kind == "dates":
        raise ModelSearchError(
            f"{quoted(name)} holds dates, which cannot be a predictor as they are. Name it with {opt.time} and "
            f"add {opt.trend} or {opt.season}, or make each date a level with {opt.categorical}."
        )
    reading = read_levels(table, name)
    if content.kind == "text" and _is_free_text(reading) and len(reading.levels) > _FEW_LEVELS:
        raise ModelSearchError(
            f"{table.cell(name, int(content.numbers.stray.argmax()))}. The column has "
            f"{len(reading.levels):,} different texts in {len(reading.codes):,} rows, too many for a "
            f"category. Write it as plain numbers, take it out of {opt.predictors}, or insist with {opt.categorical}."
        )
    return _categorical(table, name, reading)


def treat_unlisted(table: Table, name: str) -> TypedColumn:
    """A column that is a predictor only if its content makes sense as one."""
    if name in table.joined[1:]:
        return left_out(name, f"it is part of {table.joined[0]}")
    if not table.headers[name].strip():
        return left_out(name, "it has no header")
    content = infer_type(table, name)
    if content.kind == "dates":
        return left_out(name, f"it holds dates; see {opt.time}")
    if content.kind == "numbers":
        return _unlisted_numbers(table, name, content)
    reading = read_levels(table, name)
    if len(reading.levels) < 2:
        return left_out(name, "it is constant" if reading.levels else "it is empty")
    if _is_free_text(reading):
        variety = f"{len(reading.levels):,} different values, such as {quoted(reading.levels[0])}"
        return left_out(name, f"it is an identifier or free text: {variety}")
    return _categorical(table, name, reading)


def _unlisted_numbers(table: Table, name: str, content: ColumnType) -> TypedColumn:
    values = content.numbers.values
    low, high = float(np.fmin.reduce(values)), float(np.fmax.reduce(values))
    if np.isnan(low):
        return left_out(name, "it is empty")
    if np.isfinite(high - low):
        if high - low <= CONSTANT_RANGE * max(-low, high) and not content.numbers.stray.any():
            return left_out(name, "it is constant")
        if is_identifier(name, values):
            return left_out(name, "it is an identifier")
        if counts_rows(name, values, table.row_numbers):
            return left_out(name, ROW_NUMBER)
    if _DATE_WORDS & set(name_words(name)) and holds_dates(table, name):
        return left_out(name, f"it holds dates; see {opt.time}")
    return _numeric(table, name, content.numbers, "numeric")


def _is_free_text(reading: ParsedLevels) -> bool:
    count, filled = len(reading.levels), int((reading.codes >= 0).sum())
    return count > limits.MAX_LEVELS or count == filled or count > max(4, filled / 2)


def _with_limits(table: Table, name: str, reading: ParsedNumbers, role: Role) -> TypedColumn:
    note = f"In {quoted(name)}, {reading.stray.sum():,} of the cells give only a limit: {LIMITS_RULE}."
    return replace(_numeric(table, name, with_limits(table, name, reading), role), notes=(note,))


def _numeric(table: Table, name: str, reading: ParsedNumbers, role: Role) -> TypedColumn:
    remedy = f" If the column is a category, name it with {opt.categorical}." if role == "numeric" else ""
    details = ["with a decimal comma"] if reading.decimal_comma else []
    if reading.unit:
        details.append("in percent: 12% is 12" if reading.unit == "%" else f"in {reading.unit}")
    if name in table.value_labels:
        details.append("its codes are used, not its value labels")
    return TypedColumn(Treatment(name, role, "; ".join(details)), checked(table, name, reading, remedy))


def _categorical(table: Table, name: str, reading: ParsedLevels) -> TypedColumn:
    if len(reading.levels) > limits.MAX_LEVELS:
        raise ModelSearchError(
            f"{quoted(name)} has {len(reading.levels):,} levels, and a category may have "
            f"{limits.MAX_LEVELS}. Give each its own intercept with {opt.absorb}, merge levels, or leave it out."
        )
    values = pd.Categorical.from_codes(reading.codes, list(reading.levels))
    ordered = _display_order(table, name, reading.levels)
    treatment = Treatment(name, "categorical", levels_detail(ordered))
    return TypedColumn(treatment, values.reorder_categories(ordered), reading.notes)


def _display_order(table: Table, name: str, levels: tuple[str, ...]) -> tuple[str, ...]:
    """The order that the file gives the levels, if it gives one. Dummies go by first appearance regardless."""
    cells = table.columns[name]
    if name in table.value_labels:
        codes = sorted(table.value_labels[name], key=lambda code: (isinstance(code, str), code))
        names = level_names(table, name)
        declared = [names.get(cell_text(code), "") for code in codes]
    elif isinstance(cells.dtype, pd.CategoricalDtype):
        declared = list(map(str, cells.cat.categories))
    else:
        declared = sorted(levels, key=int) if all(level.isdecimal() for level in levels) else []
    places = LabelIndex(list(dict.fromkeys(declared))).positions(levels) % (len(declared) + 1)
    return tuple(levels[at] for at in np.argsort(places, stable=True))


def levels_detail(levels: tuple[str, ...]) -> str:
    return f"{len(levels)} level{'s' * (len(levels) != 1)}: {listed(levels, 6)}"
