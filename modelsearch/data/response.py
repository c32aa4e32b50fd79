"""What kind of response a column is: a measure, a count, a share of trials, or one of two values."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.roles import Treatment, TypedColumn, treat_measure
from modelsearch.errors import ModelSearchError
from modelsearch.families import DISTRIBUTIONS
from modelsearch.families.binomial import Proportion
from modelsearch.families.distributions import Distribution
from modelsearch.names import find_name, listed, matches, quoted
from modelsearch.options import ModelOptions, opt
from modelsearch.pairs import single_pairs
from modelsearch.reading.cells.column_types import infer_type
from modelsearch.reading.cells.levels import level_key, read_levels
from modelsearch.reading.cells.numbers import read_numbers
from modelsearch.reading.table import Table

# In fewer rows, a measure can have just two values by chance.
_FEWEST_ROWS = 10
_YES = re.compile(r"yes|y|true|t|ja|oui|s[ií]|pos(itive)?|present|success|case|event|\+")
_NO = re.compile(r"no|n|false|nein|non|none|neg(ative)?|absent|control|-|0|(no|not|non)[ _.-].+")
_NO_ANSWER = re.compile(
    r"(i )?(do ?n.?t|do not|does ?n.?t) know.*|dk|dk/(na|refused)|(not |un)(sure|known|decided)"
    r"|(no|not) (answer|response|opinion)(ed)?"
    r"|refus(ed|al).*|declined( to .*)?|(prefer|rather) not (to )?(say|answer)"
    r"|not (stated|applicable|asked|ascertained)"
    r"|can.?t (say|choose)|missing|skipped"
)
_MOST_CLASSES = 20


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
    if options.trials:
        return _shares(table, name, options.trials, asked)
    table, notes = _without_non_answers(table, name)
    scored, content = name in options.numeric, infer_type(table, name)
    worded = content.numbers.stray.any()
    if worded and len((text := read_levels(table, name)).levels) == 2:
        values = np.where(text.codes < 0, np.nan, text.codes)
        column = TypedColumn(Treatment(name, "response", ""), values, (*text.notes, *notes))
        return _coded(column, text.levels, False, asked, options)
    if content.kind in ("text", "category") and not scored and (worded or name in table.value_labels):
        _refuse_classes(table, name, labelled=not worded)
    column = treat_measure(table, name, "response", opt.target, limits=scored)
    column = replace(column, notes=(*column.notes, *notes))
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


def _without_non_answers(table: Table, name: str) -> tuple[Table, list[str]]:
    """With answers such as "Don't know" as missing, if the column holds answers at all."""
    if name not in table.value_labels and infer_type(table, name).kind not in ("text", "category"):
        return table, []
    text = read_levels(table, name)
    sizes = np.bincount(text.codes + 1, minlength=len(text.levels) + 1)[1:]
    found = {
        level: size
        for level, size in zip(text.levels, sizes, strict=True)
        if _NO_ANSWER.fullmatch(level_key(level))
    }
    if not found or len(text.levels) - len(found) < 2:
        return table, []
    answered = ~np.isin(text.codes, [text.levels.index(level) for level in found])
    cells = table.columns[name].astype(object).where(answered, None).infer_objects()
    aside = f"{sum(found.values()):,} rows are set aside"
    note = f"In {quoted(name)}, {listed(map(quoted, found))} is no answer, so {aside}."
    return replace(table, columns={**table.columns, name: cells}), [note]


def _refuse_classes(table: Table, name: str, *, labelled: bool) -> None:
    if not 2 < len(levels := read_levels(table, name).levels) <= _MOST_CLASSES:
        return
    scoring = (
        f"add {opt.numeric(name)} to fit its codes" if labelled else "write its steps as 1, 2, 3 and so on"
    )
    raise ModelSearchError(
        f"The response {quoted(name)} has {len(levels)} classes ({listed(levels, 6)}), and a model takes only "
        f"two. Keep two with {opt.where(f'{name} = {levels[0]}, {levels[1]}', quoted=True)}. If it is a scale "
        f"with ordered steps of about one size, {scoring}."
    )


def _shares(table: Table, name: str, trials: str, asked: str | None) -> Response:
    """Whole numbers are events, and others are shares."""
    if asked not in (None, "binomial"):
        raise ModelSearchError(
            f"{opt.trials} is for a binomial response, with no {opt.exposure}. Leave out one."
        )
    column, counts = treat_measure(table, name, "response", opt.target), read_numbers(table, trials).values
    values, percent = column.values, read_numbers(table, name).unit == "%"
    events = not percent and not (values % 1 > 0).any()
    with np.errstate(all="ignore"):
        shares = values / (counts if events else 100 if percent else 1)
    if len(wrong := np.flatnonzero((shares < 0) | (shares > 1))):
        raise ModelSearchError(
            f"{table.cell(name, int(wrong[0]))}, which is neither a number of events among the {counts[wrong[0]]:g} in "
            f"{quoted(trials)} nor a share from 0 to 1. Correct the cell, or write percentages with %."
        )
    treatment = Treatment(name, "response", f"as a share of {trials}")
    return Response(replace(column, treatment=treatment, values=shares), Proportion())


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
            f"name their {opt.trials}."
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
