"""From the transform, composite and reference options to a recipe for the encoding."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from modelsearch.data.dataset import Dataset
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.design.learning import Recipe
from modelsearch.design.predictors import Dummies
from modelsearch.design.shapes import Composite, Plain, Shape, Transformed
from modelsearch.errors import ModelSearchError
from modelsearch.expressions import TRANSFORMS, Call, Expression
from modelsearch.families.transforms import check_domain
from modelsearch.names import find_name, quoted
from modelsearch.options import ModelOptions, opt
from modelsearch.pairs import split_pairs
from modelsearch.terms import Term

_COMPOSITE = re.compile(r"\s*(?P<name>[^=]*[^=\s])\s*=\s*(?P<kind>mean|pca)\s*\((?P<columns>.+,.+)\)\s*")
_LARGEST_VALUE = 1e100


def parse_composites(options: ModelOptions) -> list[Composite]:
    """With the columns still as the user typed them."""
    composites = []
    for text in options.composite:
        match = _COMPOSITE.fullmatch(text)
        if match is None:
            raise ModelSearchError(
                f"Cannot read {opt.composite(text, quoted=True)}. Write NAME=mean(A,B,C) or NAME=pca(A,B,C), "
                "with at least two columns."
            )
        columns = tuple(map(str.strip, match["columns"].split(",")))
        composites.append(Composite(match["name"], columns, match["kind"]))
    return composites


def make_recipe(
    dataset: Dataset, derived: Sequence[Derived], target: Expression, options: ModelOptions
) -> Recipe:
    """Each of the dataset's predictors, as the options would have it."""
    replaced = {feature.source: feature.name for feature in derived if feature.replaces}
    transformed = _transformed(dataset, replaced, target, options)
    for feature in derived:  # A column's lags are on the column's own scale.
        if feature.kind == "lag" and feature.source in transformed:
            transformed.setdefault(feature.name, replace(transformed[feature.source], column=feature.name))
    shapes: dict[str, Shape | Dummies] = {
        name: transformed.get(name, Plain(name)) for name in dataset.predictors
    }
    leveled = (*dataset.predictors, dataset.target) if dataset.classes else dataset.predictors
    for name, level in split_pairs(options.reference, leveled, opt.reference, "predictor"):
        if name == dataset.target:
            continue
        if dataset.frame[name].dtype != "category":
            raise ModelSearchError(
                f"{opt.reference} needs a category, and {quoted(name)} is numeric. Add {opt.categorical}."
            )
        levels = list(dataset.frame[name].dropna().unique())
        if name not in transformed:  # A transform of a category is refused later.
            shapes[name] = Dummies(name, find_name(level, levels, "level", opt.reference))
    for composite in parse_composites(options):
        plain = [name for name, shape in shapes.items() if isinstance(shape, Plain | Dummies)]
        members = tuple(
            find_name(name, plain, "untransformed predictor", opt.composite) for name in composite.columns
        )
        shapes = {name: shape for name, shape in shapes.items() if name not in members or name == members[0]}
        shapes[members[0]] = replace(composite, columns=members)
    response = transformed.get(dataset.target, Plain(dataset.target))
    return Recipe(
        response,
        tuple(shapes.values()),
        dataset.weights,
        options.center,
        tuple(replaced.items()),
        dataset.absorb,
        dataset.distribution,
        dataset.exposure,
        sampled=dataset.sampled,
    )


def _transformed(
    dataset: Dataset, replaced: dict[str, str], target: Expression, options: ModelOptions
) -> dict[str, Transformed]:
    shapes = {}
    if isinstance(target, Call):
        shapes[dataset.target] = Transformed.of(dataset.target, target.function, target.number or 0.0)
    names = [dataset.target, *dataset.predictors, *replaced]
    for typed, kind in split_pairs(options.transform, names, opt.transform, "model variable"):
        name = replaced.get(typed, typed)
        if kind.lower() not in TRANSFORMS:
            raise ModelSearchError(f"{opt.transform} takes {', '.join(TRANSFORMS)}, not {quoted(kind)}.")
        if name in shapes:
            raise ModelSearchError(f"{opt.transform} names {quoted(name)} twice. Give it one transform.")
        shapes[name] = Transformed.of(name, kind.lower())
    return shapes


def renamed(terms: Sequence[Term], recipe: Recipe) -> tuple[Term, ...]:
    """The terms with each factor under the name of its predictor."""
    found = {name: recipe.find(name) for term in terms for name in term.predictors}
    names = {name: shape.name if shape else name for name, shape in found.items()}
    return tuple(term.renamed(names) for term in terms)


def check_recipe(recipe: Recipe, rows: Rows) -> None:
    _check_distribution(recipe)
    shapes = (recipe.response, *recipe.predictors)
    names = [shape.name for shape in shapes]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ModelSearchError(f"Two variables would be called {quoted(twice)}. Rename or exclude one.")
    for shape in shapes:
        for column in shape.columns:
            values = rows.columns[column]
            if rows.is_categorical(column):
                if not isinstance(shape, Plain | Dummies):
                    raise ModelSearchError(
                        f"{quoted(column)} is a category, so it has no {shape.kind}. Add {opt.numeric}."
                    )
            elif values.dtype.kind == "M":
                raise ModelSearchError(
                    f"{quoted(column)} holds dates. Use {opt.trend} or {opt.season} in its place."
                )
            elif (
                size := float(np.fmax.reduce(np.abs(values)))
            ) and not 1 / _LARGEST_VALUE <= size <= _LARGEST_VALUE:
                raise ModelSearchError(
                    f"The values of {quoted(column)} reach {size:g}; a column's largest must lie between "
                    "1e-100 and 1e100. Change its units."
                )
            elif isinstance(shape, Transformed):
                check_domain(shape.transform, values, column, rows.numbers, response=shape is recipe.response)


def _check_distribution(recipe: Recipe) -> None:
    if not recipe.distribution.iterative:
        return
    name, response = recipe.distribution.name, quoted(recipe.response.columns[0])
    if isinstance(recipe.response, Transformed):
        raise ModelSearchError(
            f"{response} is a {name} response, whose {recipe.distribution.link_name} link takes the place of "
            f"{opt.transform}. Leave it untransformed, or add {opt.distribution('normal')}."
        )
    if recipe.absorbed:
        raise ModelSearchError(
            f"{opt.absorb} works only by least squares, and {response} is a {name} response. Use "
            f"{opt.group(recipe.absorbed)}, name it as a {opt.categorical} predictor, or add "
            f"{opt.distribution('normal')}."
        )
