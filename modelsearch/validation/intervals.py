"""The held-out errors behind a searched model's prediction intervals."""

from dataclasses import replace

import numpy as np

from modelsearch.arrays import Ints
from modelsearch.fitted.model import Model
from modelsearch.inference.held_out import FEWEST_ERRORS, HeldOutErrors
from modelsearch.model.equation import Equation
from modelsearch.model.memory import Memory
from modelsearch.validation.verdict import Validation


def held_out_errors(model: Model, validation: Validation, label: str, imputed: Ints) -> HeldOutErrors | None:
    """For the model whose held-out predictions are under `label`."""
    rows, equation, encoding = validation.scores.rows, model.equation, model.equation.encoding
    if len(rows) < FEWEST_ERRORS or model.distribution.iterative or model.exact:
        return None
    observed, predicted = rows.columns[model.target], validation.scores.predictions[label]
    # A fold that chose another scale may predict what this one cannot take.
    if encoding.response.transform:
        predicted = np.maximum(predicted, observed.min())
    predicted = equation.link.of(predicted)
    errors = equation.link.of(observed) - predicted
    errors *= np.sqrt(rows.columns[encoding.precisions]) if encoding.precisions else 1.0
    if (
        ~(filled := np.isin(rows.numbers, imputed))
    ).sum() >= FEWEST_ERRORS:  # `predict` adds what a gap costs.
        rows, errors, predicted = rows.take(np.flatnonzero(~filled)), errors[~filled], predicted[~filled]
    numeric = {name: rows.columns[name] for name in encoding.columns if not rows.is_categorical(name)}
    return (
        HeldOutErrors.of(errors, predicted, numeric) if np.isfinite(errors).all() and errors.any() else None
    )


def calibrated(equation: Equation, validation: Validation, label: str) -> Memory | None:
    """The equation's memory, with larger shocks if its forecasts in the folds missed by more than it expects."""
    memory, scores = equation.memory, validation.scores
    assert memory is not None
    predicted = (
        np.maximum(scores.predictions[label], scores.observed.min())
        if equation.link.transform
        else scores.predictions[label]
    )
    errors = equation.link.of(scores.observed) - equation.link.of(predicted)
    ahead = np.arange(1, max(len(errors) // validation.folds, 1) + 1)
    return replace(
        memory,
        variance=memory.variance * float(np.fmax(np.mean(errors**2) / memory.variances(ahead).mean(), 1.0)),
    )
