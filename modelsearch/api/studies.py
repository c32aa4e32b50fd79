"""From what the user gave to a Study: reading, choosing rows and columns, and learning the encoding."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from modelsearch.data.dataset import drop_incomplete, select
from modelsearch.data.selection import find_all
from modelsearch.data.time.features import add_time_features, carried_features
from modelsearch.design.encoding import Product
from modelsearch.design.formula import Formula
from modelsearch.design.products import resolve_terms
from modelsearch.design.recipes import make_recipe
from modelsearch.errors import ModelSearchError
from modelsearch.examples import EXAMPLES
from modelsearch.expressions import TRANSFORMS, Call, Expression, parse_expression
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.model.study import Study, check_row_count, make_study, with_grouping
from modelsearch.names import listed, matches, quoted
from modelsearch.options import FamilyOptions, ModelOptions
from modelsearch.reading import Data, read_table
from modelsearch.reading.table import Table

Options = TypeVar("Options", bound=ModelOptions)


def study_for_search(command: str, data: Data | None, options: FamilyOptions) -> Study:
    table, target, settled = _open(data, options)
    example = EXAMPLES.get(options.example or "")
    predictors = options.predictors
    if example and not (predictors or options.exclude) and matches(settled.target or "", [example.target]):
        predictors = example.predictors
    if predictors:  # What the other options name is wanted too.
        others = Formula(options.keep, table, settled).columns()
        predictors = (*find_all(table, predictors, "--predictors"), *others)
    carried = carried_features(options, table.names)
    dataset, time = add_time_features(select(table, settled, predictors, options.exclude), options, carried)
    dataset = drop_incomplete(dataset)
    check_row_count(dataset, FEWEST_ROWS)
    recipe = make_recipe(dataset, time.derived if time else (), target, options)
    study = make_study(command, data, options, table, dataset, recipe, time)
    if not study.predictors:
        reasons = [f"{t.column} ({t.detail})" for t in dataset.treatments if t.role in ("left out", "group")]
        reasons += [f"{name} ({reason})" for name, reason in study.design.left_out.items()]
        remedy = (
            f"Left out: {listed(reasons)}. Name one with --predictors, or add one." if reasons else "Add one."
        )
        raise ModelSearchError(f"No column can be a predictor of {quoted(dataset.target)}. {remedy}")
    return with_grouping(study, [(variable,) for variable in range(len(study.design.deviations))])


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
    carried = [*carried_features(options, table.names), *formula.features()]
    dataset, time = add_time_features(select(table, settled, columns, unused), options, carried)
    derived = time.derived if time else ()
    offered = make_recipe(dataset, derived, target, options)
    recipe, terms = formula.resolve(offered, dataset, derived, intercept=intercept)
    used = dict.fromkeys(column for shape in recipe.predictors for column in shape.columns)
    dataset = drop_incomplete(replace(dataset, predictors=tuple(used)))
    check_row_count(dataset, 2)
    study = make_study(command, data, options, table, dataset, recipe, time)
    chosen = [resolve_terms(model, study.design.encoding) for model in terms]
    return with_grouping(study, max(chosen, key=len)), chosen


def _open(data: Data | None, options: Options) -> tuple[Table, Expression, Options]:
    """The table, the response as the user wrote it, and the options with the target as a plain column."""
    if (data is None) == (options.example is None):
        raise ModelSearchError(
            "Give either a data file or --example fresh, such as: modelsearch search sales.csv --target demand"
        )
    example = EXAMPLES.get(options.example or "")
    table = read_table(example.path if example else data, options)
    typed = options.target or (example.target if example else None)
    target = parse_expression(typed or "", table.names)
    if isinstance(target, Call) and target.function in TRANSFORMS:
        return table, target, replace(options, target=str(target.argument))
    return table, typed or "", replace(options, target=typed)
