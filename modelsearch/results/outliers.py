"""A few rows that decide a model's shape or a sign, though each hides the others from the usual checks."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags
from modelsearch.design.encoding import Product
from modelsearch.errors import ModelSearchError
from modelsearch.fitted.builder import ModelBuilder
from modelsearch.fitted.model import Model
from modelsearch.fitting.fitter import Fitter
from modelsearch.fitting.robust import far_rows
from modelsearch.names import listed
from modelsearch.procedures.predictive.constants import MOST_ROWS
from modelsearch.procedures.predictive.search import Exploration, PredictiveSearch
from modelsearch.study.study import Study

_MOST_SHARE, _CLEAR = 0.2, 2.0
# The model reaches the rows if it misses them by at most this share of what the other rows' model does.
_REACHED = 0.5


class Deciding(NamedTuple):
    """The numbers of the `rows`, the model `without` them, and what they decide."""

    rows: tuple[int, ...]
    without: Model
    what: str


def deciding_rows(
    study: Study, model: Model, second: tuple[PredictiveSearch, Exploration] | None
) -> Deciding | None:
    """With a `second` search the other rows are searched again. Otherwise they get the model's own terms."""
    rows, encoding = study.rows, model.equation.encoding
    plain = not (model.distribution.iterative or model.goodness.estimator or model.exact or encoding.absorbed)
    if (
        not plain
        or len(rows) > MOST_ROWS
        or model.equation.intercept is None
        or study.imputation
        or study.treatments
        or study.dataset.frequency
    ):
        return None
    with suppress(ModelSearchError):  # The other rows may be unable to hold the terms.
        if fit := _searched(*second) if second else _refitted(study, model):
            fitter, products = fit
            far = ~np.isin(rows.numbers, fitter.rows.numbers)
            without = ModelBuilder(replace(study, rows=fitter.rows), fitter).build("without", products)
            if far.mean() <= _MOST_SHARE and (what := _decided(study, model, without, far)):
                return Deciding(tuple(sorted(rows.numbers[far].tolist())), without, what)
    return None


def _searched(search: PredictiveSearch, found: Exploration) -> tuple[Fitter, tuple[Product, ...]] | None:
    clean = None if found.scale.distribution.iterative else search.without_outliers(found)
    return (clean.fit.fitter, clean.fit.products) if clean else None


def _refitted(study: Study, model: Model) -> tuple[Fitter, tuple[Product, ...]] | None:
    design, products = replace(study.design, encoding=model.equation.encoding), model.equation.products
    if not (far := far_rows(design.on(study.rows), study.rows, products)).any():
        return None
    kept = study.rows.take(np.flatnonzero(~far))
    return Fitter.of(design.on(kept), kept, products), products


def _decided(study: Study, model: Model, without: Model, far: Flags) -> str:
    """A sign, if an effect is clearly the other way without them. The shape, if the model bends to reach them."""
    ours, theirs = _straight(model), _straight(without)
    flipped = [
        name
        for name in ours
        if name in theirs and ours[name] * theirs[name] < 0 and abs(theirs[name]) > _CLEAR
    ]
    if flipped:
        return f"the sign of {listed(flipped, 3)}"
    rows = study.rows.take(np.flatnonzero(far))
    missed = [np.abs(rows.columns[model.target] - one.equation.expected(rows)) for one in (model, without)]
    if np.median(missed[0] / np.maximum(missed[1], 1e-300)) > _REACHED or not model.terms:
        return ""
    return "this model's shape" if _outline(model) - _outline(without) else ""


def _straight(model: Model) -> dict[str, float]:
    """The t of each column that is in one term alone, and enters monotonically there."""
    equation, encoding = model.equation, model.equation.encoding
    columns = [tuple(encoding.columns_in(product)) for product in equation.products]
    counts = Counter(name for names in columns for name in names)
    return {
        row.term: row.t or 0.0
        for row, product, names in zip(model.coefficients[1:], equation.products, columns, strict=True)
        if len(product) == 1 and counts[names[0]] == 1
    }


def _outline(model: Model) -> set[tuple[tuple[str, ...], int]]:
    """Each set of columns that has terms, with each count of them: so one curve is as good as another."""
    encoding = model.equation.encoding
    counts = Counter(tuple(sorted(set(encoding.columns_in(product)))) for product in model.equation.products)
    return {(names, number) for names, count in counts.items() for number in range(min(count, 2))}
