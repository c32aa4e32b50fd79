"""From terms of the dictionary to the equation that `fit` gives for them."""

from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags
from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Recipe, learn_design
from modelsearch.design.predictors import Numeric
from modelsearch.fitting.fitter import Fitter
from modelsearch.fitting.solution import Solution
from modelsearch.procedures.predictive.scales import Scale


class FittedTerms(NamedTuple):
    """`terms` gives, for each of `products`, its term in the dictionary."""

    fitter: Fitter
    products: tuple[Product, ...]
    terms: tuple[int, ...]
    solution: Solution


def fit_terms(recipe: Recipe, rows: Rows, scale: Scale, chosen: Flags) -> FittedTerms:
    """Each predictor's own terms stand together, in the user's order, and the products follow."""
    dictionary = scale.regression.dictionary
    forms, terms = dictionary.forms, np.flatnonzero(chosen).tolist()
    used = {form for term in terms for form in dictionary.keys[term]}
    places = sorted(used, key=lambda form: (forms[form].owner, forms[form].kind, form))
    asked = {shape.name: shape for shape in recipe.predictors}
    parts = [(form, part) for form in places for part in forms[form].parts]
    shapes = tuple(part.shape if isinstance(part, Numeric) else asked[part.name] for _, part in parts)
    recipe = replace(recipe, response=scale.shape, predictors=shapes, distribution=scale.distribution)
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
    products = tuple(fitter.independent(list(origins)))
    return FittedTerms(fitter, products, tuple(origins[one] for one in products), fitter.solve(products))
