"""From what the user gave to a Study: reading, choosing rows and columns, and learning the encoding."""

import os
import re
from collections.abc import Sequence
from dataclasses import fields, replace
from typing import Any, TypeAlias, TypeVar

import pandas as pd

from modelsearch.api.recipes import TRANSFORMED, check_recipe, make_recipe, parse_composites, source_named
from modelsearch.data.dataset import Dataset, Selection, drop_incomplete, select
from modelsearch.data.design import Recipe, Source, is_constant, learn_design
from modelsearch.data.naming import listed, matches, quoted
from modelsearch.data.pairs import split_pairs
from modelsearch.data.products import find_name
from modelsearch.data.reading import ReadOptions, read_table
from modelsearch.data.rows import Rows
from modelsearch.data.selection import find_all
from modelsearch.data.table import Table
from modelsearch.data.time_features import TimeFeatures, TimeOptions, add_time_features
from modelsearch.errors import ModelSearchError
from modelsearch.examples import EXAMPLES
from modelsearch.model.inputs import Column, Inputs
from modelsearch.options import FamilyOptions, ModelOptions, ReadingOptions
from modelsearch.results.study import Study
from modelsearch.terms import Term, parse_terms

Data: TypeAlias = pd.DataFrame | str | os.PathLike[str]
Options = TypeVar("Options", bound=ModelOptions)

FEWEST_ROWS = 5
_LAGGED = re.compile(r"lag(\d+)\((.+)\)")
_WRAPPED = re.compile(rf"{TRANSFORMED.pattern}|{_LAGGED.pattern}|(adstock)\((.+)\)")
_FROM_TIME = ("trend", "month", "quarter", "season")


def read(data: Data, options: ReadingOptions) -> Table:
    return read_table(
        data, ReadOptions(**{item.name: getattr(options, item.name) for item in fields(ReadOptions)})
    )


def study_for_search(command: str, data: Data | None, options: FamilyOptions) -> Study:
    table, settled = _open(data, options)
    example = EXAMPLES.get(options.example or "")
    predictors = options.predictors
    if example and not (predictors or options.exclude) and matches(settled.target or "", [example.target]):
        predictors = example.predictors
    if predictors:  # What the other options name is wanted too.
        kept = [factor.name for text in options.keep for term in parse_terms(text) for factor in term.factors]
        others = _columns_behind(
            [*kept, *(source.name for source in parse_composites(options))], table, settled
        )
        predictors = (*find_all(table, predictors, "--predictors"), *others)
    dataset, time = _dataset(table, settled, predictors, options.exclude)
    dataset = drop_incomplete(dataset)
    _check_rows(dataset, FEWEST_ROWS)
    study = _study(command, data, options, dataset, make_recipe(dataset, settled), time)
    if not study.predictors:
        reasons = [f"{t.column} ({t.detail})" for t in dataset.treatments if t.role == "left out"]
        reasons += [f"{name} ({reason})" for name, reason in study.design.left_out.items()]
        raise ModelSearchError(
            f"No column can be a predictor of {quoted(dataset.target)}"
            + (
                f". Left out: {listed(reasons)}. Name one with --predictors, or add one."
                if reasons
                else ". Add one."
            )
        )
    return study


def study_for_terms(command: str, data: Data | None, options: ModelOptions, terms: Sequence[Term]) -> Study:
    """Uses only the columns that the terms name. `log(price)` and `lag1(price)` need no option."""
    table, settled = _open(data, options)
    names = list(dict.fromkeys(factor.name for term in terms for factor in term.factors))
    lags = [
        f"{lag[2]}={lag[1]}" for name in names if not matches(name, table.names) and (lag := _lag_in(name))
    ]
    settled = replace(settled, lag=(*settled.lag, *lags))
    behind = _columns_behind([*names, *(source.name for source in parse_composites(options))], table, settled)
    behind += [
        name
        for name, _ in split_pairs(
            [*options.adstock, *options.lag, *options.reference], [*table.names, *_FROM_TIME], "An option"
        )
        if name in table.names and not matches(settled.target or "", [name])
    ]
    unused = [name for name in table.names if not matches(settled.target or "", [name])]
    dataset, time = _dataset(table, settled, tuple(behind), () if behind else tuple(unused))
    offered = make_recipe(dataset, settled)
    sources = {source.name: source for source in (_source(name, offered, dataset) for name in names)}
    columns = tuple(dict.fromkeys(column for source in sources.values() for column in source.columns))
    dataset = drop_incomplete(replace(dataset, predictors=columns))
    _check_rows(dataset, 2)
    return _study(command, data, options, dataset, replace(offered, predictors=tuple(sources.values())), time)


def _open(data: Data | None, options: Options) -> tuple[Table, Options]:
    """The table, and the options with the target as a plain column."""
    if (data is None) == (options.example is None):
        raise ModelSearchError(
            "Give either a data file or --example fresh, such as: modelsearch search sales.csv --target demand"
        )
    example = EXAMPLES.get(options.example or "")
    table = read(example.path if example else data, options)
    target = options.target or (example.target if example else None)
    if target and not matches(target, table.names) and (wrapped := TRANSFORMED.fullmatch(target)):
        return table, replace(
            options, target=wrapped[2], transform=(*options.transform, f"{wrapped[2]}={wrapped[1]}")
        )
    return table, replace(options, target=target)


def _lag_in(name: str) -> re.Match[str] | None:
    wrapped = TRANSFORMED.fullmatch(name)
    return _LAGGED.fullmatch(wrapped[2] if wrapped else name)


def _columns_behind(names: Sequence[str], table: Table, options: ModelOptions) -> list[str]:
    composites = {source.name: source.columns for source in parse_composites(options)}
    columns = []
    for name in names:
        if name in composites:
            columns += [table.find(member, "--composite") for member in composites[name]]
            continue
        lagged = False
        while not matches(name, table.names) and (wrapped := _WRAPPED.fullmatch(name)):
            name, lagged = wrapped[wrapped.lastindex or 0], lagged or name.startswith("lag")
        from_time = (
            options.time and name in _FROM_TIME and (options.trend if name == "trend" else options.season)
        )
        if not from_time and not (lagged and matches(name, [options.target or ""])):
            columns.append(table.find(name, "In a term"))
    return columns


def _source(name: str, offered: Recipe, dataset: Dataset) -> Source:
    if source := source_named(name, offered):
        return source
    wrapped = TRANSFORMED.fullmatch(name)
    column = find_name(wrapped[2] if wrapped else name, dataset.predictors, "predictor", "In a term")
    return Source(f"{wrapped[1]}({column})", (column,), wrapped[1]) if wrapped else Source(column, (column,))


def _dataset(
    table: Table, options: ModelOptions, predictors: tuple[str, ...], exclude: tuple[str, ...]
) -> tuple[Dataset, TimeFeatures | None]:
    selection = Selection(
        options.target,
        predictors,
        exclude,
        options.categorical,
        options.numeric,
        options.where,
        options.drop_rows,
        options.time,
        options.weights,
    )
    season: Any = options.season
    time = TimeOptions(
        options.trend,
        season,
        _amounts(options.lag, table, "--lag"),
        _amounts(options.adstock, table, "--adstock"),
    )
    return add_time_features(select(table, selection), time)


def _amounts(items: Sequence[str], table: Table, flag: str) -> tuple[tuple[str, Any], ...]:
    amounts = []
    for name, text in split_pairs(items, table.names, flag):
        try:
            amounts.append((name, float(text)))
        except ValueError:
            raise ModelSearchError(f"{flag} takes a number after {name}=, not {quoted(text)}.") from None
    return tuple(amounts)


def _check_rows(dataset: Dataset, fewest: int) -> None:
    if len(dataset.frame) >= fewest:
        return
    causes = [f"{dataset.rows_filtered:,} are left out by --where or --drop-rows"] * bool(
        dataset.rows_filtered
    )
    if dataset.rows_missing:
        costs = listed(f"{name}: {count:,}" for name, count in dataset.missing_by_column.items())
        causes.append(
            f"{dataset.rows_missing:,} miss a value ({costs}); leave out a column that is mostly empty"
        )
    raise ModelSearchError(
        f"Too few rows: {len(dataset.frame)} of {dataset.rows_read:,} are usable, and at least {fewest} are needed. "
        + (f"{', and '.join(causes)}." if causes else "Add more rows.")
    )


def _study(
    command: str,
    data: Data | None,
    options: ModelOptions,
    dataset: Dataset,
    recipe: Recipe,
    time: TimeFeatures | None,
) -> Study:
    rows = Rows.from_frame(dataset.frame)
    check_recipe(recipe, rows)
    if is_constant(rows.columns[dataset.target]):
        raise ModelSearchError(
            f"The response {quoted(dataset.target)} is constant ({rows.columns[dataset.target][0]:g} in every "
            "row used), so there is nothing to explain. Choose another --target."
        )
    design = learn_design(recipe, rows, screen=isinstance(options, FamilyOptions))
    described = [name for name in rows.columns if name != dataset.time or name in dataset.predictors]
    inputs = Inputs(tuple(Column.of(name, rows) for name in described), time)
    notes = (
        *dataset.notes,
        *(f"{quoted(name)} is left out: {reason}." for name, reason in design.left_out.items()),
    )
    source = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    return Study(command, source, options, dataset, rows, recipe, design, inputs, notes)
