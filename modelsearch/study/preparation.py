"""From what the user gave to a Study: reading, choosing rows and columns, and learning the encoding."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from typing import TypeVar

from modelsearch.data.dataset import drop_incomplete
from modelsearch.data.named_columns import find_all
from modelsearch.data.selection import select
from modelsearch.data.time.features import add_time_features, carried_features
from modelsearch.data.time.finding import find_time
from modelsearch.design.encoding import Product
from modelsearch.design.formula import Formula
from modelsearch.design.products import resolve_terms
from modelsearch.design.recipes import make_recipe
from modelsearch.errors import ModelSearchError
from modelsearch.examples import EXAMPLES
from modelsearch.expressions import TRANSFORMS, Call, Expression, parse_expression
from modelsearch.fitting.rates import RateGrid
from modelsearch.imputation.imputer import given_predictors, may_impute, with_gaps_kept
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.names import listed, matches, quoted
from modelsearch.options import FamilyOptions, ModelOptions, opt
from modelsearch.reading import Data, read_table
from modelsearch.reading.table import Table
from modelsearch.study.study import Study, check_row_count, make_study, with_dependence
from modelsearch.terms import quote_name

Options = TypeVar("Options", bound=ModelOptions)


def study_for_search(command: str, data: Data | None, options: FamilyOptions) -> Study:
    table, target, settled = _open(data, options)
    example = EXAMPLES.get(options.example or "")
    predictors = options.predictors
    if example and not (predictors or options.exclude) and matches(settled.target or "", [example.target]):
        predictors = example.predictors
    treatments = find_all(table, getattr(options, "treatment", ()), opt.treatment)
    kept = Formula([*options.keep, *map(quote_name, treatments)], table, settled)
    if predictors:  # What the other options name is wanted too.
        others = kept.columns()
        predictors = (*find_all(table, predictors, opt.predictors), *others)
    imputing = may_impute(options)
    selected = select(table, settled, predictors, options.exclude, imputing=imputing)
    selected = with_gaps_kept(selected, options) if imputing else selected
    # With nothing but dates, the method searches the trend.
    timing = replace(options, trend=options.trend or bool(selected.time and not selected.predictors))

    def at_rates(rates: Mapping[str, float]) -> Study:
        carried = [*carried_features(options, table.names, rates), *kept.features()]
        dataset, time = add_time_features(selected, timing, carried, searching=True)
        dataset = drop_incomplete(dataset)
        check_row_count(dataset, FEWEST_ROWS)
        recipe = kept.added_to(make_recipe(dataset, time.derived if time else (), target, options), dataset)
        study = replace(
            make_study(command, data, options, table, dataset, recipe, time), treatments=treatments
        )
        return with_dependence(study, study.design.singles)

    study = at_rates({})
    if rates := _fitted_rates(study, study.design.singles):
        study = at_rates(rates)
    dataset = study.dataset
    for name in treatments:
        if (shape := study.recipe.find(name)) is None or shape.name not in study.predictors:
            reasons = [one.detail for one in dataset.treatments if one.column == name]
            raise ModelSearchError(
                f"{opt.treatment(name)} is not a predictor: {study.design.left_out.get(name) or ' '.join(reasons)}. "
                f"Name it in {opt.categorical} or {opt.numeric}, or choose another."
            )
    if not study.predictors:
        reasons = [f"{t.column} ({t.detail})" for t in dataset.treatments if t.role in ("left out", "group")]
        reasons += [f"{name} ({reason})" for name, reason in study.design.left_out.items()]
        remedy = (
            f"Left out: {listed(reasons)}. Name one with {opt.predictors}, or add one."
            if reasons
            else "Add one."
        )
        raise ModelSearchError(f"No column can be a predictor of {quoted(dataset.target)}. {remedy}")
    return study


def study_for_terms(
    command: str, data: Data | None, options: ModelOptions, models: Sequence[str], *, intercept: bool = True
) -> tuple[Study, list[tuple[Product, ...]]]:
    """The study of the predictors that the models name, and each model's terms in its encoding."""
    table, target, settled = _open(data, options)
    formula = Formula(models, table, settled)
    columns = tuple(formula.columns())
    unused = (
        () if columns else tuple(name for name in table.names if not matches(settled.target or "", [name]))
    )
    selected = select(table, settled, columns, unused)
    if may_impute(options):
        with suppress(ModelSearchError):  # Other columns only help, so one that cannot be read is no fault.
            others = given_predictors(select(table, settled, imputing=True))
            selected = select(table, settled, (*columns, *others)) if columns else selected
        selected = with_gaps_kept(selected, options)

    def at_rates(rates: Mapping[str, float]) -> tuple[Study, list[tuple[Product, ...]]]:
        carried = [*carried_features(options, table.names, rates), *formula.features()]
        dataset, time = add_time_features(selected, options, carried)
        derived = time.derived if time else ()
        offered = make_recipe(dataset, derived, target, options)
        recipe, terms = formula.resolve(offered, dataset, derived, intercept=intercept)
        used = dict.fromkeys(column for shape in recipe.predictors for column in shape.columns)
        dataset = drop_incomplete(replace(dataset, predictors=tuple(used)))
        check_row_count(dataset, 2)
        study = make_study(command, data, options, table, dataset, recipe, time)
        return study, [resolve_terms(model, study.design.encoding) for model in terms]

    study, chosen = at_rates({})
    if rates := _fitted_rates(study, list(dict.fromkeys(chain(*chosen))), intercept):
        study, chosen = at_rates(rates)
    return with_dependence(study, max(chosen, key=len)), chosen


def _fitted_rates(study: Study, products: Sequence[Product], intercept: bool = True) -> dict[str, float]:
    features = [feature for feature in study.timed if feature.fitted]
    if features and study.design.distribution.iterative:
        raise ModelSearchError(
            f"{opt.adstock} fits a rate only by least squares, and {quoted(study.dataset.target)} is a "
            f"{study.design.distribution.name} response. Give the rate, as in "
            f"{opt.adstock(f'{features[0].source}=0.5')}, or add {opt.distribution('normal')}."
        )
    return RateGrid(study.design, study.rows, products, features, intercept).rates() if features else {}


def _open(data: Data | None, options: Options) -> tuple[Table, Expression, Options]:
    """The table, the response as the user wrote it, and the options with the target and time as plain columns."""
    if (data is None) == (options.example is None):
        raise ModelSearchError(
            f"Give either a data file or {opt.example('fresh')}, such as: modelsearch search sales.csv --target demand"
        )
    example = EXAMPLES.get(options.example or "")
    table = read_table(example.path if example else data, options)
    typed = options.target or (example.target if example else None)
    target = parse_expression(typed or "", table.names)
    transformed = isinstance(target, Call) and target.function in TRANSFORMS
    settled = replace(
        options, target=str(target.argument) if transformed and isinstance(target, Call) else typed
    )
    table, time = find_time(table, settled)
    return table, target if transformed else typed or "", replace(settled, time=time)
