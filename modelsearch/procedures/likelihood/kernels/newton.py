"""Newton's method, one step at a time, so that a caller can stop as soon as its decision is sure."""

from math import inf

from modelsearch.method.compiling import kernel
from modelsearch.method.rules import STILL_MOVING
from modelsearch.procedures.likelihood.kernels.passes import differentiate, evaluate
from modelsearch.procedures.likelihood.kernels.state import (
    DRIFT,
    ERROR,
    LAST_DRIFT,
    LEAST_PIVOT,
    Fit,
    Observations,
    deviance,
    least_deviance,
)
from modelsearch.procedures.likelihood.kernels.sweeps import VECTOR, sweep

# In standard errors. The deviance is then within the square of it.
ROUGH, EXACT = 0.03, 1e-5
MOST_STEPS = 100
_MOST_HALVINGS = 40
_ROUNDING_PIVOT = 1e-14
_SETTLED_DRIFT, _QUADRATIC_DRIFT = 1e-10, 1e-3
_START, STEP, _DIAGONAL = range(3)


@kernel
def start_here(data: Observations, fit: Fit, k: int) -> None:
    """Begin at the coefficients in `matrix`, whatever else it holds."""
    evaluate(data, fit, k)
    fit.figures[ERROR] = fit.figures[DRIFT] = fit.figures[LAST_DRIFT] = inf


@kernel
def converge(data: Observations, fit: Fit, k: int, error: float, hopeless: float) -> bool:
    """Improve until within `error`, or surely above the deviance `hopeless`. False means separation."""
    for _ in range(MOST_STEPS):
        if fit.figures[ERROR] <= error or least_deviance(fit) > hopeless:
            return True
        if not improve(data, fit, k):
            break
    return False


@kernel
def improve(data: Observations, fit: Fit, k: int) -> bool:
    """One step, halved until the deviance does not rise. False if it shows that there is no maximum."""
    matrix, vectors, figures = fit.matrix, fit.vectors, fit.figures
    if not deviance(fit) <= data.null_deviance + data.rounding:
        for position in range(k + 1):
            matrix[VECTOR, position] = 0.0 if position else data.null_intercept
        start_here(data, fit, k)
    for position in range(k + 1):
        vectors[_START, position] = matrix[VECTOR, position]
    before = deviance(fit)
    differentiate(data, fit, k)
    gain = invert(fit, k)
    for position in range(k + 1):
        vectors[STEP, position] = matrix[VECTOR, position]
    share = 1.0
    for _ in range(_MOST_HALVINGS):
        for position in range(k + 1):
            matrix[VECTOR, position] = vectors[_START, position] + share * vectors[STEP, position]
        evaluate(data, fit, k)
        if deviance(fit) <= before + data.rounding:
            break
        share /= 2
    drift = figures[DRIFT] / share
    if drift < _SETTLED_DRIFT or figures[LAST_DRIFT] / 2 < drift < _QUADRATIC_DRIFT:
        figures[DRIFT] = figures[ERROR] = 0.0
    elif share < 1:
        figures[ERROR] = inf
    figures[LAST_DRIFT] = drift
    return (drift < STILL_MOVING or gain > data.least_gain) and deviance(fit) >= data.separating_deviance


@kernel
def invert(fit: Fit, k: int) -> float:
    """Sweep every position but those that depend on earlier ones. Returns the fall in deviance that is promised."""
    matrix, gain, least = fit.matrix, 0.0, 1.0
    for position in range(k + 1):
        fit.vectors[_DIAGONAL, position] = matrix[position, position]
    for position in range(k + 1):
        pivot = matrix[position, position]
        share = pivot / fit.vectors[_DIAGONAL, position]
        gain += sweep(matrix, k, position, 1 / pivot if share > _ROUNDING_PIVOT else 0.0)
        least = min(least, share)
    fit.figures[LEAST_PIVOT] = least
    return gain
