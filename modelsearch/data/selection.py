"""From a table and the options to a Dataset: choosing the rows, and each column's role."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from modelsearch.data.codes import labels_combinations
from modelsearch.data.dataset import Dataset
from modelsearch.data.filters import chosen_rows
from modelsearch.data.gaps import costliest_columns, emptiest_columns, gaps_give_away
from modelsearch.data.groups import group_columns, is_named, treat_group
from modelsearch.data.named_columns import find_all, resolved
from modelsearch.data.numeric_codes import numeric_code_notes
from modelsearch.data.response import treat_response
from modelsearch.data.restating import banding_columns, restating_columns
from modelsearch.data.roles import (
    ROW_NUMBER,
    Override,
    Treatment,
    TypedColumn,
    left_out,
    treat_listed,
    treat_measure,
    treat_time,
    treat_unlisted,
)
from modelsearch.data.weights import treat_weights, written_out
from modelsearch.errors import ModelSearchError
from modelsearch.names import listed, quoted, tidy
from modelsearch.options import ModelOptions, opt
from modelsearch.reading.cells.identifiers import names_quantity
from modelsearch.reading.table import Table

_STEERING = (
    "categorical",
    "numeric",
    "keep",
    "sign",
    "reference",
    "transform",
    "composite",
    "lag",
    "adstock",
    "treatment",
)
_MOST_RUNS = 5_000
_GAPS = (
    "Over half of the rows miss a value, so the columns with the most gaps are left out: {}. "
    f"To use one, name it in {opt.predictors}."
)


def select(
    table: Table,
    options: ModelOptions,
    predictors: Sequence[str] = (),
    exclude: Sequence[str] = (),
    *,
    imputing: bool = False,
) -> Dataset:
    """Choose the rows, and type the columns in use. Missing values are still there.

    Without `predictors`, every usable column that is not in `exclude` is one.
    """
    predictors = find_all(table, predictors, opt.predictors)
    exclude = find_all(table, exclude, opt.exclude)
    options = resolved(table, options, predictors, exclude)
    chosen, rows_read, row_notes = chosen_rows(table, options.drop_rows, options.where)
    filtered, frequency = rows_read - len(chosen.row_numbers), options.frequency
    if frequency:
        counters = [
            name for name in chosen.names if treat_unlisted(chosen, name).treatment.detail == ROW_NUMBER
        ]
        exclude = (*exclude, *(name for name in counters if not is_named(name, options, _STEERING)))
        chosen = written_out(chosen, frequency, options)
        rows_read, options = filtered + len(chosen.row_numbers), replace(options, weights=None)

    assert options.target is not None
    response = treat_response(chosen, options.target, options)
    treated = {options.target: response.column}
    treat = partial(_treat_predictors, chosen, options, predictors, exclude)
    groups = group_columns(
        chosen, options, treated[options.target].values, predictors, exclude, lambda: treat({})
    )
    candidates = treat(groups.typed)
    treated |= candidates
    if options.time and options.time not in candidates:
        treated[options.time] = treat_time(chosen, options.time)
    if frequency:
        treated[frequency] = TypedColumn(Treatment(frequency, "frequency", "each case counts as a row"))
    if options.weights is not None and options.weights not in candidates:
        treated[options.weights] = treat_weights(chosen, options.weights, options, response.distribution)
    if options.exposure is not None and options.exposure not in candidates:
        treated[options.exposure] = treat_measure(chosen, options.exposure, "exposure", opt.exposure)
    treated |= groups.typed
    for name in (options.group, options.absorb, groups.series):
        if name and (name not in treated or treated[name].values is None):
            treated[name] = treat_group(chosen, name)

    restating = {} if predictors else _restating(chosen, treated, options)
    treated |= {name: left_out(name, reason) for name, reason in restating.items()}
    gappy = {} if predictors else _gappy_columns(treated, options, imputing)
    treated |= {name: left_out(name, reason) for name, reason in gappy.items()}
    gap_notes = [_GAPS.format(listed(map(quoted, gappy)))] if gappy else []

    used = {name: column.values for name, column in treated.items() if column.values is not None}
    numeric = {name: used[name] for name in used if treated[name].treatment.role in ("response", "numeric")}
    notes = [
        *table.notes,
        *row_notes,
        *gap_notes,
        *(
            f"{quoted(name)} is left out: {why}. To use it, name it in {opt.predictors}."
            for name, why in restating.items()
        ),
        *(note for column in treated.values() for note in column.notes),
    ]
    vouched = (*options.numeric, options.target) if response.classes else options.numeric
    notes += numeric_code_notes(chosen, numeric, options.target, vouched)
    return Dataset(
        frame=pd.DataFrame(used, index=pd.Index(chosen.row_numbers, name="row")),
        target=options.target,
        predictors=tuple(
            name for name in candidates if treated[name].treatment.role in ("numeric", "categorical")
        ),
        time=options.time or None,
        time_parts=table.joined[1:],
        weights=options.weights,
        sampled=bool(
            options.weights
            and not options.trials
            and (options.sampling_weights or response.distribution.iterative)
        ),
        frequency=frequency,
        exposure=options.exposure,
        distribution=response.distribution,
        classes=response.classes,
        group=options.group or None,
        absorb=options.absorb,
        series=groups.series,
        codes=groups.codes,
        labels={name: label for name, label in table.labels.items() if name in used},
        treatments=tuple(column.treatment for column in treated.values()),
        notes=tuple(notes),
        rows_read=rows_read,
        rows_filtered=filtered,
    )


def _with_roles(options: ModelOptions) -> tuple[object, ...]:
    """The columns that every row needs, and that are no predictors."""
    return options.target, options.time, options.weights, options.exposure, options.group, options.absorb


def _treat_predictors(
    table: Table,
    options: ModelOptions,
    predictors: Sequence[str],
    exclude: Sequence[str],
    codes: Mapping[str, TypedColumn],
) -> dict[str, TypedColumn]:
    overrides: dict[str, Override] = dict.fromkeys(options.numeric, "numeric")
    overrides |= dict.fromkeys(options.categorical, "categorical")
    taken = (*_with_roles(options), options.frequency)
    treated = {}
    for name in predictors or [name for name in table.names if name not in taken]:
        if name in exclude:
            treated[name] = left_out(name, f"it is named by {opt.exclude}")
        elif name in codes:
            treated[name] = codes[name]
        elif predictors or name in overrides:
            treated[name] = treat_listed(table, name, overrides.get(name))
        elif name == table.frequency_weight:
            treated[name] = left_out(name, "it is the file's weight")
        else:
            _refuse_repeated_header(table, name, exclude)
            treated[name] = treat_unlisted(table, name)
    if not predictors:
        treated |= {
            name: left_out(name, f"it cannot be read: {why}") for name, why in table.unreadable.items()
        }
    if all(column.treatment.role in ("left out", "group") for column in treated.values()):
        # With nothing else to explain the response, 1, 2, 3, ... is the predictor.
        counters = [name for name, column in treated.items() if column.treatment.detail == ROW_NUMBER]
        treated |= {name: treat_listed(table, name, None) for name in counters[-1:]}
    return treated


def _restating(table: Table, treated: Mapping[str, TypedColumn], options: ModelOptions) -> dict[str, str]:
    """Unless an option names it, or it is the only predictor, as in a calibration."""
    roles = {
        name: one.treatment.role
        for name, one in treated.items()
        if one.treatment.role in ("numeric", "categorical")
    }
    free, response = (
        [name for name in roles if not is_named(name, options, _STEERING)],
        treated[options.target or ""].values,
    )
    numbers = {name: treated[name].values for name in free if roles[name] == "numeric"}
    found = {
        name: f"it restates the response {scale}" for name, scale in restating_columns(response, numbers)
    }
    bands = banding_columns(response, {name: treated[name].values for name in free})
    found |= dict.fromkeys(bands, "it restates the response in bands")
    for name in free:
        if (
            not names_quantity(name)
            and len(response) <= _MOST_RUNS
            and (factors := labels_combinations(table, name))
            and set(factors) <= set(roles)
        ):
            found[name] = f"it only labels the combinations of {listed(factors)}"
        if gaps_give_away(pd.isna(treated[name].values), response):
            found[name] = "its gaps give away the response"
    return found if len(found) < len(roles) else {}


def _gappy_columns(
    treated: Mapping[str, TypedColumn], options: ModelOptions, imputing: bool
) -> dict[str, str]:
    """The columns that cost too many rows. One that an option names is wanted, whatever it costs."""
    measures = _with_roles(options)
    missing = {
        name: pd.isna(column.values)
        for name, column in treated.items()
        if name in measures or column.treatment.role in ("numeric", "categorical")
    }
    named = (name for name in missing if is_named(name, options, _STEERING))
    needed = [name for name in missing if name in measures]
    return (
        emptiest_columns(missing, needed, list(named))
        if imputing
        else costliest_columns(missing, [*needed, *named])
    )


def _refuse_repeated_header(table: Table, name: str, excluded: Sequence[str]) -> None:
    header = tidy(table.headers[name])
    if not header or name == header:
        return
    twins = [other for other in table.names if tidy(table.headers[other]) == header and other not in excluded]
    if len(twins) > 1:
        raise ModelSearchError(
            f"{len(twins)} columns are headed {quoted(header)}. Rename one, or choose with {opt.predictors} or "
            f"{opt.exclude}, where they are called {listed(map(quoted, twins))}."
        )
