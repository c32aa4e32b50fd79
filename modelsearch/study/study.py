"""The data of one analysis: its options, the rows in use and their encoding."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import pandas as pd

from modelsearch.arrays import Ints
from modelsearch.data.dataset import Dataset
from modelsearch.data.membership import groups_in
from modelsearch.data.roles import Treatment
from modelsearch.data.rows import Rows
from modelsearch.data.time.calendar import Calendar, find_calendar
from modelsearch.data.time.replay import Derived, TimeFeatures
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design, Recipe, is_constant, learn_design
from modelsearch.design.recipes import check_recipe
from modelsearch.errors import ModelSearchError
from modelsearch.families.counts import Poisson
from modelsearch.imputation.filling import Filling
from modelsearch.imputation.imputer import Imputer, given_predictors
from modelsearch.model.inputs import ColumnSummary, DataSummary
from modelsearch.names import listed, quoted
from modelsearch.options import FamilyOptions, ModelOptions, opt
from modelsearch.reading import Data
from modelsearch.reading.table import Table
from modelsearch.study.dependence import Dependence
from modelsearch.study.description import Description, describe
from modelsearch.study.detection import find_dependence
from modelsearch.study.nesting import with_nested_unit

VERSION = version("modelsearch")


class Imputation(NamedTuple):
    """`gappy` are the rows as they were, and `design` is of the `stack`."""

    imputer: Imputer
    gappy: Rows
    stack: Rows
    design: Design
    filling: Filling

    @property
    def numbers(self) -> Ints:
        """Of the rows with a gap."""
        return np.asarray(self.stack.numbers[self.stack.draws == 0])


@dataclass(frozen=True, repr=False)
class Study:
    """`source` is the file as the user named it, or None for an example or a DataFrame.

    With an `imputation`, the gaps in `rows` are filled without the response, as a new row's would be.
    """

    command: str
    source: str | None
    options: ModelOptions
    dataset: Dataset
    rows: Rows
    recipe: Recipe
    design: Design
    inputs: DataSummary
    calendar: Calendar | None
    notes: tuple[str, ...]
    imputation: Imputation | None = None
    treatments: tuple[str, ...] = ()
    dependence: Dependence = field(default_factory=Dependence)

    @cached_property
    def stacked(self) -> "Study":
        """As models are fitted to it."""
        found = self.imputation
        return replace(self, rows=found.stack, design=found.design, imputation=None) if found else self

    @property
    def free_rows(self) -> int:
        """The rows, less one for each absorbed intercept but the first."""
        return len(self.rows) - (self.design.absorbed.count - 1 if self.design.absorbed else 0)

    @property
    def predictors(self) -> list[str]:
        return [predictor.name for predictor in self.design.encoding.predictors]

    @cached_property
    def timed(self) -> tuple[Derived, ...]:
        """The columns from time that may be tried, and the adstocks whose rates are fitted."""
        return tuple(
            one for one in self.inputs.features if one.fitted or one.name not in self.dataset.predictors
        )

    @property
    def response(self) -> str:
        return self.design.encoding.response.name

    @property
    def name(self) -> str:
        stem = PurePath(self.source).stem if self.source not in (None, "-") and self.source else "data"
        return f"{self.options.example or stem}-{self.dataset.target}-{self.command}"

    @cached_property
    def identity(self) -> str:
        """The same for two runs only if they must give the same result, however long they are let run."""
        options = {name: value for name, value in self.options.given().items() if name != "time_limit"}
        digest = hashlib.sha256(
            json.dumps([VERSION, self.command, options, list(self.rows.columns)]).encode()
        )
        digest.update(pd.util.hash_pandas_object(self.dataset.frame).to_numpy().tobytes())
        return digest.hexdigest()

    @cached_property
    def description(self) -> Description:
        rows = self.stacked.rows.completion(0)
        return describe(self.design.on(rows) if self.imputation else self.design, rows)


def make_study(
    command: str,
    data: Data | None,
    options: ModelOptions,
    table: Table,
    dataset: Dataset,
    recipe: Recipe,
    time: TimeFeatures | None,
) -> Study:
    """Check the rows against the recipe, and learn the encoding from them."""
    rows = Rows.from_frame(dataset.frame)
    check_recipe(recipe, rows)
    if is_constant(rows.columns[dataset.target]):
        value = rows.columns[dataset.target][0]
        text = quoted(dataset.classes[int(value)]) if dataset.classes else f"{value:g}"
        raise ModelSearchError(
            f"The response {quoted(dataset.target)} is constant ({text} in every "
            f"row used), so there is nothing to explain. Choose another {opt.target}."
        )
    searching, response = isinstance(options, FamilyOptions), rows.columns[dataset.target]
    count = (
        not (dataset.classes or options.trials)
        and options.distribution != "normal"
        and Poisson().allows(response)
    )
    # A named fit of a measure predicts as any other program's would.
    nonnegative = count or (searching and options.distribution != "normal" and bool(response.min() >= 0))
    estimator = _estimator(options, dataset)  # A search uses it only for the model that it ends with.
    recipe = replace(recipe, nonnegative=nonnegative, estimator="" if searching else estimator)
    given, imputation = rows, _imputation(dataset, options, recipe, rows, screen=searching)
    rows = imputation.filling.filled(rows) if imputation else rows
    design = imputation.design.on(rows) if imputation else learn_design(recipe, rows, screen=searching)
    if design.absorbed and design.absorbed.within_share(design.response) < 1e-24:
        raise ModelSearchError(
            f"The response {quoted(dataset.target)} is constant within each {recipe.absorbed}, so {opt.absorb} leaves "
            f"nothing to explain. Use {opt.group} in its place."
        )
    labels = [dataset.time, *(one.column for one in dataset.treatments if one.role == "group")]
    described = [name for name in rows.columns if name not in labels or name in dataset.predictors]
    summaries = {name: ColumnSummary.of(name, given) for name in described}
    summaries[dataset.target] = replace(summaries[dataset.target], classes=dataset.classes, count=count)
    inputs = DataSummary(tuple(summaries.values()), time)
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
        imputation,
    )


def _imputation(
    dataset: Dataset, options: ModelOptions, recipe: Recipe, rows: Rows, *, screen: bool
) -> Imputation | None:
    needed = {column for shape in recipe.predictors for column in shape.columns}
    if not any(pd.isna(rows.columns[name]).any() for name in dataset.imputed if name in needed):
        return None
    known = tuple(filter(None, (dataset.target, dataset.exposure, dataset.weights)))
    imputer = Imputer(tuple(given_predictors(dataset)), known, getattr(options, "seed", 0))
    stack, filling = imputer.learn(rows)
    return Imputation(imputer, rows, stack, learn_design(recipe, stack, screen=screen), filling)


def _estimator(options: ModelOptions, dataset: Dataset) -> str:
    robust, firth = getattr(options, "robust", False), getattr(options, "firth", False)
    kind = f"{quoted(dataset.target)} is a {dataset.distribution.name} response"
    if firth and not dataset.distribution.binary:
        raise ModelSearchError(f"{opt.firth} is for a response with two values, and {kind}. Leave it out.")
    if robust and dataset.distribution.iterative:
        raise ModelSearchError(f"{opt.robust} is for a measure, and {kind}. Leave it out.")
    if robust and (dataset.absorb or options.errors == "hc3"):
        other = opt.absorb if dataset.absorb else opt.errors(options.errors)
        raise ModelSearchError(f"{opt.robust} does not work with {other}. Leave out one of them.")
    asked = [name for name in ("robust", "firth", "treatment") if getattr(options, name, None)]
    if robust and "treatment" in asked:
        raise ModelSearchError(f"{opt.robust} does not work with {opt.treatment}. Leave out one of them.")
    if asked and not getattr(options, "validate", True):
        raise ModelSearchError(
            f"{getattr(opt, asked[0])} is for the second search, which {opt.validate(False)} skips. "
            "Leave out one of them."
        )
    return "robust" if robust else "firth" * firth


def with_dependence(study: Study, products: Sequence[Product]) -> Study:
    """The study with the groups that were asked for, or that the residuals of these terms show."""
    dataset, recipe, design = study.dataset, study.recipe, study.design
    if study.options.group is None and not study.imputation:
        dataset = with_nested_unit(dataset, study.rows, design)
        study = replace(
            study, rows=study.rows.with_columns({one: dataset.frame[one].array for one in dataset.nested})
        )
    dependence = find_dependence(dataset, study.rows, design, products, study.options)
    if absorbed := dependence.absorbed:
        groups = design.absorbed or groups_in(study.rows, absorbed, recipe.weights)
        recipe = replace(recipe, absorbed=absorbed)
        design = replace(design, encoding=replace(design.encoding, absorbed=absorbed), absorbed=groups)
    dataset = replace(dataset, treatments=tuple(_described(one, dependence) for one in dataset.treatments))
    return replace(study, dataset=dataset, recipe=recipe, design=design, dependence=dependence)


def _described(treatment: Treatment, dependence: Dependence) -> Treatment:
    """With what became of a column that could have been a group."""
    if treatment.role != "group":
        return treatment
    uses = {
        "absorbed": dependence.absorbed,
        "not independent": dependence.unit,
        "each a series": dependence.series,
    }
    if used := [use for use, column in uses.items() if column == treatment.column]:
        return replace(treatment, detail=f"{treatment.detail}: {', '.join(used)}")
    return Treatment(treatment.column, "left out", "it is an identifier")


def check_row_count(dataset: Dataset, fewest: int) -> None:
    if len(dataset.frame) >= fewest:
        return
    causes = (
        [f"{dataset.rows_filtered:,} are left out by {opt.where} or {opt.drop_rows}"]
        if dataset.rows_filtered
        else []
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
