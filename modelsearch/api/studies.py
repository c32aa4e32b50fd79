"""From what the user gave to a Study: reading, choosing rows and columns, and learning the encoding."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

from modelsearch.data.dataset import Dataset, drop_incomplete, select
from modelsearch.data.rows import Rows
from modelsearch.data.selection import find_all
from modelsearch.data.time.calendar import find_calendar
from modelsearch.data.time.features import TimeFeatures, TimeOptions, add_time_features
from modelsearch.design.formula import mentioned_columns, mentioned_lags, mentioned_source, mentioned_sources
from modelsearch.design.learning import Recipe, is_constant, learn_design
from modelsearch.design.recipes import TRANSFORMED, check_recipe, make_recipe
from modelsearch.errors import ModelSearchError
from modelsearch.examples import EXAMPLES
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.model.inputs import ColumnSummary, DataSummary
from modelsearch.model.study import Study
from modelsearch.names import listed, matches, quoted
from modelsearch.options import FamilyOptions, FitOptions, ModelOptions
from modelsearch.pairs import split_pairs
from modelsearch.reading import Data, read_table
from modelsearch.reading.table import Table
from modelsearch.terms import Term, parse_terms

Options = TypeVar("Options", bound=ModelOptions)


def study_for_search(command: str, data: Data | None, options: FamilyOptions) -> Study:
    table, settled = _open(data, options)
    example = EXAMPLES.get(options.example or "")
    predictors = options.predictors
    if example and not (predictors or options.exclude) and matches(settled.target or "", [example.target]):
        predictors = example.predictors
    if predictors:  # What the other options name is wanted too.
        kept = [factor.name for text in options.keep for term in parse_terms(text) for factor in term.factors]
        others = mentioned_columns(kept, table, settled)
        predictors = (*find_all(table, predictors, "--predictors"), *others)
    dataset, time = _dataset(table, settled, predictors, options.exclude)
    dataset = drop_incomplete(dataset)
    _check_rows(dataset, FEWEST_ROWS)
    study = _study(command, data, options, table, dataset, make_recipe(dataset, settled), time)
    if not study.predictors:
        reasons = [f"{t.column} ({t.detail})" for t in dataset.treatments if t.role == "left out"]
        reasons += [f"{name} ({reason})" for name, reason in study.design.left_out.items()]
        remedy = (
            f"Left out: {listed(reasons)}. Name one with --predictors, or add one." if reasons else "Add one."
        )
        raise ModelSearchError(f"No column can be a predictor of {quoted(dataset.target)}. {remedy}")
    return study


def study_for_terms(command: str, data: Data | None, options: ModelOptions, terms: Sequence[Term]) -> Study:
    """Uses the predictors that the terms name, and any that the time options add."""
    table, settled = _open(data, options)
    names = list(dict.fromkeys(factor.name for term in terms for factor in term.factors))
    settled = replace(settled, lag=(*settled.lag, *mentioned_lags(names, table)))
    columns = tuple(mentioned_columns(names, table, settled))
    unused = (
        () if columns else tuple(name for name in table.names if not matches(settled.target or "", [name]))
    )
    dataset, time = _dataset(table, settled, columns, unused)
    offered = make_recipe(dataset, settled)
    sources = mentioned_sources(names, offered, dataset)
    named = {column for source in sources.values() for column in source.columns}
    added = {feature.name for feature in (time.derived if time else ())} - named
    sources |= {source.name: source for source in offered.predictors if source.columns[0] in added}
    dataset = drop_incomplete(replace(dataset, predictors=tuple(named | added)))
    _check_rows(dataset, 2)
    if isinstance(options, FitOptions) and not options.intercept:
        alone = (
            term.factors[0] for term in terms if len(term.factors) == 1 and term.factors[0].level is None
        )
        for source in (mentioned_source(factor.name, offered, dataset) for factor in alone):
            if dataset.frame[source.columns[0]].dtype == "category":
                sources[source.name] = replace(
                    source, every_level=True
                )  # The first takes the intercept's place.
                break
    recipe = replace(offered, predictors=tuple(sources.values()))
    return _study(command, data, options, table, dataset, recipe, time)


def _open(data: Data | None, options: Options) -> tuple[Table, Options]:
    """The table, and the options with the target as a plain column."""
    if (data is None) == (options.example is None):
        raise ModelSearchError(
            "Give either a data file or --example fresh, such as: modelsearch search sales.csv --target demand"
        )
    example = EXAMPLES.get(options.example or "")
    table = read_table(example.path if example else data, options)
    target = options.target or (example.target if example else None)
    if target and not matches(target, table.names) and (wrapped := TRANSFORMED.fullmatch(target)):
        return table, replace(
            options, target=wrapped[2], transform=(*options.transform, f"{wrapped[2]}={wrapped[1]}")
        )
    return table, replace(options, target=target)


def _dataset(
    table: Table, options: ModelOptions, predictors: tuple[str, ...], exclude: tuple[str, ...]
) -> tuple[Dataset, TimeFeatures | None]:
    season: Any = options.season
    time = TimeOptions(
        options.trend,
        season,
        _amounts(options.lag, table, "--lag"),
        _amounts(options.adstock, table, "--adstock"),
    )
    return add_time_features(select(table, options, predictors, exclude), time)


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
    table: Table,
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
    inputs = DataSummary(tuple(ColumnSummary.of(name, rows) for name in described), time)
    notes = (
        *dataset.notes,
        *(f"{quoted(name)} is left out: {reason}." for name, reason in design.left_out.items()),
    )
    source = os.fspath(data) if isinstance(data, str | os.PathLike) else None
    return Study(
        command,
        source,
        options,
        dataset,
        rows,
        recipe,
        design,
        inputs,
        find_calendar(table, dataset, time),
        notes,
    )
