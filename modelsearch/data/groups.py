"""The columns that put rows into groups."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from modelsearch import limits
from modelsearch.arrays import Floats
from modelsearch.data.codes import find_codes, holds_fractions
from modelsearch.data.membership import FEWEST_GROUPS
from modelsearch.data.roles import Treatment, TypedColumn, left_out, treat_listed, treat_time
from modelsearch.errors import ModelSearchError
from modelsearch.messages import Option
from modelsearch.names import quoted
from modelsearch.options import FamilyOptions, ModelOptions, opt
from modelsearch.reading.cells.column_types import infer_type
from modelsearch.reading.cells.identifiers import names_kind
from modelsearch.reading.cells.levels import read_levels
from modelsearch.reading.table import Table

_MOST_DUMMIES = 30


class GroupColumns(NamedTuple):
    """`typed` overrules how columns would be treated as predictors. `codes` are those that may be groups."""

    typed: dict[str, TypedColumn]
    codes: tuple[str, ...]
    series: str | None


def group_columns(
    table: Table,
    options: ModelOptions,
    response: Floats,
    listed: Sequence[str],
    exclude: Sequence[str],
    predictors: Callable[[], Mapping[str, TypedColumn]],
) -> GroupColumns:
    """A code is never a quantity: it is a category if it has few values or is asked for, and else a group."""
    stated = [name for name in (options.group, options.absorb) if name and name != options.time]
    free = [
        name
        for name in table.names
        if name not in (options.target, options.time, options.weights, options.exposure, *table.joined)
    ]
    series = None
    if options.time:
        keys = _series_keys(table, treat_time(table, options.time).values, [*stated, *free])
        series = next(keys, options.group if options.group in stated else None)
    typed_predictors = cache(predictors)
    found = find_codes(
        table,
        [name for name in free if name not in (*stated, *options.numeric)],
        series,
        lambda name: (response, _columns(typed_predictors(), name, len(response))),
    )

    # A table's only predictor is never a group.
    alone = len(found) == 1 and not any(
        one.treatment.role in ("numeric", "categorical")
        for name, one in typed_predictors().items()
        if name not in found
    )
    searching, typed, codes = isinstance(options, FamilyOptions), {}, []
    for name in dict.fromkeys([*(name for name in stated if name not in options.numeric), *found]):
        group = treat_group(table, name)
        count, automatic = len(group.values.categories), name not in stated
        few = count < FEWEST_GROUPS or (
            automatic and (names_kind(name) or (alone and not options.time)) and count <= limits.MAX_LEVELS
        )
        offered = name not in exclude and (
            name in listed or (automatic and not listed and (searching or name in options.categorical))
        )
        insisted = name in options.categorical or is_named(
            name, options, ("keep", "sign", "reference", "treatment")
        )
        if searching and name == options.absorb:
            category = offered and is_named(name, options, ("keep",))
        else:
            category = offered and (
                few or insisted or not searching or (name in listed and options.group is False)
            )
        if category:
            typed[name] = treat_listed(table, name, "categorical")
        elif not automatic or not (few or options.group is False):
            typed[name] = group
        elif offered and infer_type(table, name).kind == "numbers":
            typed[name] = left_out(name, "it is an identifier")
        if name in typed and not few and not (searching and category) and (automatic or name in listed):
            codes += [name] if options.group is not False else []
    return GroupColumns(typed, tuple(codes), series)


def is_named(name: str, options: ModelOptions, among: Sequence[str]) -> bool:
    """Whether the text of one of these options holds the column's name."""
    texts = " ".join(text for option in among for text in getattr(options, option, ()))
    return bool(texts and re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", texts))


def _columns(predictors: Mapping[str, TypedColumn], without: str, rows: int) -> Floats:
    columns = [np.empty((0, rows))]
    for name, column in predictors.items():
        if name != without and column.treatment.role == "numeric":
            columns.append(column.values[None])
        elif name != without and column.treatment.role == "categorical":
            columns.append(
                column.values.codes
                == np.arange(1, min(len(column.values.categories), _MOST_DUMMIES))[:, None]
            )
    return np.vstack(columns)


def treat_group(table: Table, name: str) -> TypedColumn:
    """Labels, of which there may be any number."""
    reading = read_levels(table, name)
    values = pd.Categorical.from_codes(reading.codes, list(reading.levels))
    return TypedColumn(Treatment(name, "group", f"{len(reading.levels):,} groups"), values, reading.notes)


def check_groups(cells: pd.Series, flag: Option) -> None:
    count = cells.nunique()
    if len(cells) and count < 2:
        raise ModelSearchError(
            f"{flag} needs two groups or more, and {quoted(cells.name)} is the same in every row used. "
            "Name another column, or leave the option out."
        )
    if flag == opt.absorb and 0 < len(cells) < count + 2:
        raise ModelSearchError(
            f"{opt.absorb} needs groups of several rows, and {quoted(cells.name)} has {count:,} values in "
            f"{len(cells):,} rows. Name another column, or leave the option out."
        )


def _series_keys(table: Table, times: np.ndarray, names: list[str]) -> Iterator[str]:
    """Where times repeat, the columns that tell apart the rows of each time, as the store does in a panel."""
    steps = pd.factorize(times)[0]
    dated = steps >= 0
    widest = int(np.bincount(steps[dated]).max(initial=0))
    for name in names if widest > 1 else ():
        cells = table.columns[name]
        if holds_fractions(cells):
            continue
        codes, distinct = cells.factorize()
        codes = codes[dated]
        few = widest <= len(distinct) <= min(3 * widest, len(codes) / 1.5)
        if few and codes.min() >= 0 and pd.Index(codes * len(steps) + steps[dated]).is_unique:
            yield name
