"""From the transform, composite and reference options to a recipe for the encoding."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from modelsearch.data.dataset import Dataset
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Recipe, Source
from modelsearch.design.transforms import TRANSFORMS, check_domain
from modelsearch.errors import ModelSearchError
from modelsearch.names import find_name, matches, quoted
from modelsearch.options import ModelOptions
from modelsearch.pairs import split_pairs
from modelsearch.terms import Term

TRANSFORMED = re.compile(rf"({'|'.join(TRANSFORMS)})\((.+)\)")
LAGGED = re.compile(r"lag(\d+)\((.+)\)")
_COMPOSITE = re.compile(r"\s*(?P<name>[^=]*[^=\s])\s*=\s*(?P<kind>mean|pca)\s*\((?P<columns>.+,.+)\)\s*")
_LARGEST_VALUE = 1e100


def parse_composites(options: ModelOptions) -> list[Source]:
    """With the columns still as the user typed them."""
    sources = []
    for text in options.composite:
        match = _COMPOSITE.fullmatch(text)
        if match is None:
            raise ModelSearchError(
                f"Cannot read --composite {quoted(text)}. Write NAME=mean(A,B,C) or NAME=pca(A,B,C), "
                "with at least two columns."
            )
        sources.append(
            Source(match["name"], tuple(map(str.strip, match["columns"].split(","))), match["kind"])
        )
    return sources


def make_recipe(dataset: Dataset, options: ModelOptions) -> Recipe:
    """Each of the dataset's predictors, as the options would have it."""
    columns = [dataset.target, *dataset.predictors]
    sources = {name: Source(name, (name,)) for name in columns}
    stocks = [name.removeprefix("adstock(")[:-1] for name in columns if name.startswith("adstock(")]
    for name, kind in split_pairs(options.transform, [*columns, *stocks], "--transform", "model variable"):
        name = name if name in sources else f"adstock({name})"
        if kind.lower() not in TRANSFORMS:
            raise ModelSearchError(f"--transform takes {', '.join(TRANSFORMS)}, not {quoted(kind)}.")
        if sources[name].form:
            raise ModelSearchError(f"--transform names {quoted(name)} twice. Give it one transform.")
        sources[name] = Source(f"{kind.lower()}({name})", (name,), kind.lower())
    for name in columns:  # A column's lags are on the column's own scale.
        lag = LAGGED.fullmatch(name)
        if lag and lag[2] in sources and not sources[name].form and (form := sources[lag[2]].form):
            sources[name] = Source(f"{form}({name})", (name,), form)
    for name, level in split_pairs(options.reference, dataset.predictors, "--reference", "predictor"):
        if dataset.frame[name].dtype != "category":
            raise ModelSearchError(
                f"--reference needs a category, and {quoted(name)} is numeric. Add --categorical."
            )
        levels = list(dataset.frame[name].dropna().unique())
        sources[name] = replace(sources[name], reference=find_name(level, levels, "level", "--reference"))
    for composite in parse_composites(options):
        plain = [name for name in dataset.predictors if name in sources and not sources[name].form]
        members = tuple(
            find_name(name, plain, "untransformed predictor", "--composite") for name in composite.columns
        )
        sources = {
            name: source for name, source in sources.items() if name not in members[1:] or name == members[0]
        }
        sources[members[0]] = replace(composite, columns=members)
    response, *predictors = sources.values()
    return Recipe(response, tuple(predictors), dataset.weights, options.center)


def source_named(name: str, recipe: Recipe) -> Source | None:
    """The predictor meant by its own name, or by that of the column that it transforms."""
    by_name = {source.columns[0]: source for source in recipe.predictors if len(source.columns) == 1}
    by_name |= {name[8:-1]: source for name, source in by_name.items() if name.startswith("adstock(")}
    by_name |= {source.name: source for source in recipe.predictors}
    found = matches(name, list(by_name))
    return by_name[found[0]] if len(found) == 1 else None


def renamed(terms: Sequence[Term], recipe: Recipe) -> tuple[Term, ...]:
    """The terms with each factor under the name of its predictor."""

    def name_of(typed: str) -> str:
        source = source_named(typed, recipe)
        return source.name if source else typed

    return tuple(Term(tuple(replace(f, name=name_of(f.name)) for f in term.factors)) for term in terms)


def check_recipe(recipe: Recipe, rows: Rows) -> None:
    sources = (recipe.response, *recipe.predictors)
    names = [source.name for source in sources]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ModelSearchError(f"Two variables would be called {quoted(twice)}. Rename or exclude one.")
    for source in sources:
        for column in source.columns:
            if rows.is_categorical(column):
                if source.form:
                    raise ModelSearchError(
                        f"{quoted(column)} is a category, so it has no {source.form}. Add --numeric."
                    )
                continue
            values = rows.columns[column]
            if values.dtype.kind == "M":
                raise ModelSearchError(f"{quoted(column)} holds dates. Use --trend or --season in its place.")
            if (size := float(np.abs(values).max())) and not 1 / _LARGEST_VALUE <= size <= _LARGEST_VALUE:
                raise ModelSearchError(
                    f"The values of {quoted(column)} reach {size:g}; a column's largest must lie between "
                    "1e-100 and 1e100. Change its units."
                )
            if source.form in TRANSFORMS:
                check_domain(source.form, values, column, rows.numbers, response=source is recipe.response)
