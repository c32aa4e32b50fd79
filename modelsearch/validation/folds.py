"""Cross-validation of anything that predicts: each fold starts again from its training rows."""

from collections.abc import Callable, Sequence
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
from modelsearch.validation.resampling import Resampling

# From rows to a prediction for each, in the response's original units.
Predict: TypeAlias = Callable[[Rows], Floats]
# From training rows to one or more models, each under a label. Several can share one pass over the rows.
Learner: TypeAlias = Callable[[Rows], dict[str, Predict]]


def held_out_predictions(
    learners: Sequence[Learner], rows: Rows, resampling: Resampling, folds: Ints, workers: Workers
) -> dict[str, Floats]:
    """By label. NaN for a row that is never held out, or whose fold gave no model of that label."""
    items = [(learner, number) for learner in learners for number in range(int(folds.max()) + 1)]
    results = workers.map(
        _predict_fold, (rows, resampling, folds), items, "Cross-validation", cells=rows.cells
    )
    predictions: dict[str, Floats] = {}
    for (labels, found), (_, number) in zip(results, items, strict=True):
        for label, values in zip(labels.tolist(), found, strict=True):
            predictions.setdefault(label, np.full(len(rows), np.nan))[folds == number] = values
    return predictions


def _predict_fold(shared: tuple[Rows, Resampling, Ints], item: tuple[Learner, int]) -> Arrays:
    (rows, resampling, folds), (learner, number) = shared, item
    models = learner(rows.take(np.flatnonzero(resampling.training(folds, number))))
    held_out = rows.take(np.flatnonzero(folds == number))
    found = {predict: predict(held_out) for predict in set(models.values())}
    return np.array(list(models), np.str_), np.array([found[predict] for predict in models.values()])


def fitter_of(sample: Sample) -> Fitter:
    return Fitter(sample.design, sample.rows, sample.compressed)


def least_squares(sample: Sample, products: Sequence[Product]) -> Predict:
    """The fit of these terms. With none, or if they are out of range in these rows alone, it is the mean."""
    try:
        equation = fitter_of(sample).solve(products).equation if products else None
    except ModelSearchError:
        equation = None
    if equation:
        return lambda rows: predictions_of(equation, rows)
    mean = np.average(observed(sample), weights=sample.design.weights)
    return lambda rows: np.full(len(rows), mean)


def observed(sample: Sample) -> Floats:
    """The response in its original units."""
    return np.asarray(sample.rows.columns[sample.design.encoding.response.columns[0]])


def predictions_of(equation: Equation, rows: Rows) -> Floats:
    """In the response's original units, and finite even when squared."""
    with np.errstate(over="ignore", invalid="ignore"):
        values = equation.mean_response(equation.linear(rows))
    finite: Floats = np.where(np.isfinite(values), values, equation.ceiling)
    return finite.clip(-1e150, 1e150)
