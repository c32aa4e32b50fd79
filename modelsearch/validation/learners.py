"""What cross-validation scores, and the steps that each fold learns first."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived, TimeFeatures
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design, Recipe, learn_design
from modelsearch.design.products import resolve_terms
from modelsearch.errors import ModelSearchError
from modelsearch.fitting.fitter import Fitter
from modelsearch.fitting.persistence import with_memory
from modelsearch.fitting.rates import RateGrid, with_steps
from modelsearch.procedures.predictive.fitting import FittedTerms, solve_or_firth
from modelsearch.procedures.predictive.search import PredictiveSearch
from modelsearch.procedures.procedure import Procedure, Sample
from modelsearch.terms import Term
from modelsearch.validation.folds import Predict, predictions_of
from modelsearch.validation.scores import LEVEL, MEAN, METHOD, NAIVE, PLAIN, SAME_SCALE, SECOND, STANDARD


def mean_learner(time: TimeFeatures | None, training: Sample) -> dict[str, Predict]:
    return {MEAN: _fitted(training.fitter, ()), LEVEL: _fitted(training.fitter, (), time)}


def naive_learner(time: TimeFeatures | None, training: Sample) -> dict[str, Predict]:
    """The latest value from the same point of the cycle, in one regular series."""
    if (
        time is None
        or time.panel
        or not (cycle := time.timeline.cycle)
        or training.design.distribution.binary
    ):
        return {}
    rows = training.rows.completion(0)
    places = time.timeline.positions(rows.columns[time.column])
    if (places % 1).any() or np.mean(np.diff(places) == 1) < 0.8:
        return {}
    latest = np.full(cycle, np.nan)
    latest[places.astype(int) % cycle] = rows.columns[training.design.encoding.response.columns[0]]
    return {NAIVE: lambda new: latest[time.timeline.positions(new.columns[time.column]).astype(int) % cycle]}


def plain_learner(training: Sample) -> dict[str, Predict]:
    """With no floor under its predictions, as any other program would give them."""
    design = training.design
    if len(design.singles) <= training.rows.cases - 2:
        with suppress(ModelSearchError):
            unbounded = replace(design, encoding=replace(design.encoding, nonnegative=False))
            return {PLAIN: partial(predictions_of, fit_plain(unbounded, training.rows).solution.equation)}
    return {}


def fit_plain(design: Design, rows: Rows) -> FittedTerms:
    """Every predictor straight."""
    fitter = Fitter.of(design, rows, design.singles)
    return solve_or_firth(fitter, tuple(fitter.independent(design.singles)))


def method_learner(procedure: Procedure, time: TimeFeatures | None, training: Sample) -> dict[str, Predict]:
    return {METHOD: _fitted(training.fitter, procedure.terms(training), time)}


def second_learner(
    search: PredictiveSearch, scale: str, time: TimeFeatures | None, training: Sample
) -> dict[str, Predict]:
    """`scale` is the one that it chose for all the rows."""
    if training.searchable:
        with suppress(ModelSearchError):  # Out of range in these rows alone, which is as good as no model.
            found = search.run(training.rows, training.design)
            own, other = found.fit, search.on_scale(found, training.rows, scale)
            first = with_memory(own.solution.equation, training.rows, time)
            second = first if other is own else with_memory(other.solution.equation, training.rows, time)
            return {SECOND: partial(predictions_of, first), SAME_SCALE: partial(predictions_of, second)}
    return dict.fromkeys((SECOND, SAME_SCALE), _fitted(training.fitter, (), time))


def standard_learner(terms: Sequence[Term], training: Sample) -> dict[str, Predict]:
    """A fold of an experiment is no experiment, so only the coefficients are learnt again."""
    products: list[Product] = []
    for term in terms:
        with suppress(ModelSearchError):
            products += resolve_terms([term], training.design.encoding)
    fitter = Fitter.of(training.design, training.rows, products)
    return {STANDARD: _fitted(fitter, fitter.independent(products))}


def rates_step(recipe: Recipe, features: Sequence[Derived], training: Rows) -> Callable[[Rows], Rows]:
    """The rates of carry-over, fitted by plain regression."""
    design = learn_design(recipe, training)
    steps = RateGrid(design, training, design.singles, features).best_steps()
    return lambda rows: with_steps(rows, features, steps)


def _fitted(fitter: Fitter, products: Sequence[Product], time: TimeFeatures | None = None) -> Predict:
    """If the terms are out of range in these rows alone, it is the mean."""
    with suppress(ModelSearchError):
        return partial(predictions_of, with_memory(fitter.solve(products).equation, fitter.rows, time))
    design = fitter.design
    mean = np.average(fitter.rows.columns[design.encoding.response.columns[0]], weights=design.weights)
    return lambda rows: np.full(len(rows), mean)
