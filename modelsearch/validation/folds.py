"""Cross-validation of anything that predicts: each fold starts again from its training rows."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeAlias

import numpy as np

from modelsearch.arrays import Arrays, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Product
from modelsearch.engine.workers import Workers
from modelsearch.errors import ModelSearchError
from modelsearch.model.equation import Equation
from modelsearch.model.least_squares import Fitter
from modelsearch.procedures.procedure import Sample
from modelsearch.validation.new_groups import own_intercepts
from modelsearch.validation.resampling import Resampling

# From rows to a prediction for each, in the response's original units.
Predict: TypeAlias = Callable[[Rows], Floats]
# From training rows to one or more models, each under a label. Several can share one pass over the rows.
Learner: TypeAlias = Callable[[Rows], dict[str, Predict]]


def held_out_predictions(
    learner: Learner, rows: Rows, resampling: Resampling, folds: Ints, workers: Workers
) -> dict[str, Floats]:
    """By label. NaN for a row that is never held out, or whose fold gave no model of that label."""
    shared, numbers = (learner, rows, resampling, folds), range(int(folds.max()) + 1)
    results = workers.map(_predict_fold, shared, numbers, "Cross-validation", cells=rows.cells)
    predictions: dict[str, Floats] = {}
    for number, (labels, found) in enumerate(results):
        for label, values in zip(labels.tolist(), found, strict=True):
            predictions.setdefault(label, np.full(len(rows), np.nan))[folds == number] = values
    return predictions


def _predict_fold(shared: tuple[Learner, Rows, Resampling, Ints], number: int) -> Arrays:
    learner, rows, resampling, folds = shared
    models = learner(rows.take(np.flatnonzero(resampling.training(folds, number))))
    held_out = rows.take(np.flatnonzero(folds == number))
    return np.array(list(models), np.str_), np.array([predict(held_out) for predict in models.values()])


def fitter_of(sample: Sample) -> Fitter:
    return Fitter(sample.design, sample.rows, sample.compressed)


def least_squares(fitter: Fitter, products: Sequence[Product]) -> Predict:
    """The fit of these terms. If they are out of range in these rows alone, it is the mean."""
    with suppress(ModelSearchError):
        return partial(predictions_of, fitter.solve(products).equation)
    design = fitter.design
    mean = np.average(fitter.rows.columns[design.encoding.response.columns[0]], weights=design.weights)
    return lambda rows: np.full(len(rows), mean)


def predictions_of(equation: Equation, rows: Rows) -> Floats:
    """Those of `predict`, but finite even when squared."""
    with np.errstate(over="ignore", invalid="ignore"):
        linear = equation.linear(rows)
        values = equation.mean(
            linear + own_intercepts(equation, rows, linear) if equation.intercepts else linear
        )
    return np.asarray(np.nan_to_num(values).clip(-1e150, 1e150))
