"""What kind of response a column is: a measure, a count, or one of two values."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.roles import Treatment, TypedColumn, treat_measure
from modelsearch.errors import ModelSearchError
from modelsearch.families import DISTRIBUTIONS
from modelsearch.families.distributions import Distribution
from modelsearch.names import find_name, matches, quoted
from modelsearch.options import ModelOptions, opt
from modelsearch.pairs import single_pairs
from modelsearch.reading.cells.levels import level_key, read_levels
from modelsearch.reading.cells.numbers import read_numbers
from modelsearch.reading.table import Table

# In fewer rows, a measure can have just two values by chance.
_FEWEST_ROWS = 10
_YES = re.compile(r"yes|y|true|t|ja|oui|s[ií]|pos(itive)?|present|success|case|event|\+")
_NO = re.compile(r"no|n|false|nein|non|none|neg(ative)?|absent|control|-|0|(no|not|non)[ _.-].+")


class Response(NamedTuple):
    """With `classes`, the values are 0 for the first of them and 1 for the second, which is the event."""

    column: TypedColumn
    distribution: Distribution
    classes: tuple[str, ...] = ()


def treat_response(table: Table, name: str, options: ModelOptions) -> Response:
    asked = options.distribution or ("poisson" if options.exposure else None)
    if options.exposure and not DISTRIBUTIONS[asked or ""].multiplies:
        raise ModelSearchError(
            f"{opt.exposure} belongs to counts, not to {opt.distribution(asked)}. Use poisson or negative-binomial."
        )
    if read_numbers(table, name).stray.any() and len((text := read_levels(table, name)).levels) == 2:
        values = np.where(text.codes < 0, np.nan, text.codes)
        column = TypedColumn(Treatment(name, "response", ""), values, text.notes)
        return _coded(column, text.levels, False, asked, options)
    column = treat_measure(table, name, "response", opt.target)
    values = column.values
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    two_valued = low < high and not ((values > low) & (values < high)).any()
    by_design = (low, high) == (0, 1) or len(values) >= _FEWEST_ROWS
    if two_valued and (asked == "binomial" or (asked is None and by_design)):
        text = read_levels(table, name)
        codes = [text.codes[np.argmax(values == value)] for value in (low, high)]
        column = replace(column, values=np.where(np.isnan(values), np.nan, values == high))
        return _coded(column, tuple(text.levels[code] for code in codes), True, asked, options)
    distribution = DISTRIBUTIONS[asked or "normal"]
    if asked and low < high:
        _check_values(table, name, values, distribution)
    return Response(column, distribution)


def _coded(
    column: TypedColumn, levels: tuple[str, ...], ordered: bool, asked: str | None, options: ModelOptions
) -> Response:
    """The column's values are positions in `levels`."""
    name, values = column.treatment.column, column.values
    pairs = (pair.rpartition("=") for pair in single_pairs(options.reference))
    if stated := [level for named, _, level in pairs if matches(named, [name])]:
        event = 1 - levels.index(find_name(stated[-1].strip(), levels, "value", opt.reference))
    else:
        event = _event(levels, values, ordered)
    other, chosen = levels[1 - event], levels[event]
    treatment = Treatment(name, "response", f"event {chosen}, reference {other}")
    column = replace(column, treatment=treatment, values=values if event else 1 - values)
    return Response(column, DISTRIBUTIONS[asked or "binomial"], (other, chosen))


def _event(levels: tuple[str, ...], positions: Floats, ordered: bool) -> int:
    """The value that says yes; else the higher number, or the rarer text."""
    keys = [level_key(level) for level in levels]
    first, second = (bool(_YES.fullmatch(key)) - bool(_NO.fullmatch(key)) for key in keys)
    if first != second:
        return int(second > first)
    share = float(np.nanmean(positions))
    return int(ordered or (keys[1] > keys[0] if share == 0.5 else share < 0.5))


def _check_values(table: Table, name: str, values: Floats, distribution: Distribution) -> None:
    if distribution.binary:
        raise ModelSearchError(
            f"{opt.distribution('binomial')} needs a response with two values, and {quoted(name)} has "
            f"{len(np.unique(values[~np.isnan(values)])):,}. Keep two with {opt.where}, or for a number of events "
            f"use {opt.distribution('poisson')} with {opt.exposure}."
        )
    if not distribution.allows(values[~np.isnan(values)]):
        wrong = next(
            at
            for at, value in enumerate(values[:, None])
            if value == value and not distribution.allows(value)
        )
        raise ModelSearchError(
            f"{table.cell(name, wrong)}, and a {distribution.name} response holds {distribution.possible_values}. "
            f"Give the count itself as the response, and what it is counted per as {opt.exposure}."
        )
