"""From terms of the dictionary to the equation that `fit` gives for them."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags
from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design, Recipe, learn_design
from modelsearch.design.predictors import Dummies, Numeric
from modelsearch.fitting.fitter import Fitter
from modelsearch.fitting.solution import Solution
from modelsearch.procedures.predictive.constants import EVENTS_PER_COEFFICIENT
from modelsearch.procedures.predictive.scales import Scale


class FittedTerms(NamedTuple):
    """`terms` gives, for each of `products`, its term in the dictionary."""

    fitter: Fitter
    products: tuple[Product, ...]
    solution: Solution
    terms: tuple[int, ...] = ()


def fit_terms(recipe: Recipe, rows: Rows, scale: Scale, chosen: Flags, estimator: str = "") -> FittedTerms:
    """Each predictor's own terms stand together, in the user's order, and the products follow."""
    dictionary = scale.regression.dictionary
    forms, terms = dictionary.forms, np.flatnonzero(chosen).tolist()
    used = {form for term in terms for form in dictionary.keys[term]}
    places = sorted(used, key=lambda form: (forms[form].owner, forms[form].kind, form))
    asked = {shape.name: shape for shape in recipe.predictors}
    parts = [(form, part) for form in places for part in forms[form].parts]
    shapes = tuple(
        part.shape if isinstance(part, Numeric) else asked.get(part.name, Dummies(part.name))
        for _, part in parts
    )
    recipe = replace(
        recipe, response=scale.shape, predictors=shapes, distribution=scale.distribution, estimator=estimator
    )
    design = learn_design(recipe, rows, screen=False)
    variables: dict[int, list[int]] = {form: [] for form in places}
    for variable, (position, _) in enumerate(design.encoding.variables):
        variables[parts[position][0]].append(variable)

    def order(term: int) -> tuple[int, list[int]]:
        key = dictionary.keys[term]
        return len(set(key)), sorted(map(places.index, key))

    origins = {
        tuple(sorted(choice)): term
        for term in sorted(terms, key=order)
        for choice in product(*(variables[form] for form in sorted(dictionary.keys[term], key=places.index)))
    }
    fitter = Fitter.of(design, rows, list(origins), guarded=True)
    kept = set(fitter.independent(sorted(origins, key=lambda one: not dictionary.forced[origins[one]])))
    products = tuple(one for one in origins if one in kept)
    return solve_or_firth(fitter, products)._replace(terms=tuple(origins[one] for one in products))


def solve_or_firth(fitter: Fitter, products: tuple[Product, ...]) -> FittedTerms:
    """A yes/no response gets Firth's fit where events are few, or where the terms separate them."""
    design = fitter.design
    solution = None if has_few_events(design, len(products)) else fitter.solve(products)
    if solution is None or (solution.separated and design.distribution.binary):
        fitter = fitter.by("firth")
        solution = fitter.solve(products)
    return FittedTerms(fitter, products, solution)


def has_few_events(design: Design, terms: int) -> bool:
    events = design.outcome.effective_rows
    return design.distribution.binary and terms > 0 and events < EVENTS_PER_COEFFICIENT * (terms + 1)


def refitted(fit: FittedTerms, rows: Rows, estimator: str) -> FittedTerms:
    """The same terms, in the same encoding, on other rows."""
    fitter = Fitter.of(
        replace(fit.fitter.design.on(rows), estimator=estimator), rows, fit.products, guarded=True
    )
    return fit._replace(fitter=fitter, solution=fitter.solve(fit.products))
