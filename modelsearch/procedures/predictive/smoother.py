"""A Gaussian process on the predictors: too long to print, but a second opinion on each row's mean response."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg

from modelsearch.arrays import Floats, Ints
from modelsearch.procedures.predictive.constants import CURVE_VARIANCE
from modelsearch.procedures.predictive.forms import Form, Kind
from modelsearch.procedures.predictive.regression import Regression

# Bells at these standard scores add up to a Gaussian kernel in one predictor.
_BELLS = np.arange(-3.0, 4.0)[:, None]
_NOISE_VARIANCES = np.logspace(-4, 1.5, 16)[:, None]
_JITTER = 1e-6


def smoothed(regression: Regression, kernel: Floats, responses: Floats) -> Floats:
    """Each response's posterior mean, at the variance of the errors that makes it likeliest."""
    prior = kernel[:, regression.dictionary.landmarks] + _JITTER * np.eye(len(kernel))
    kernel, weights = regression.centred(kernel), regression.weights
    weighted = kernel * regression.roots
    # Along these directions the coefficients are independent, both before and after the data.
    squares, directions = linalg.eigh(weighted @ weighted.T, prior, check_finite=False)
    squares = np.maximum(squares, 0.0)
    levels = np.average(responses, axis=1, weights=weights, keepdims=True)
    deviations = responses - levels
    sides = (deviations * weights) @ kernel.T @ directions
    explained = sides**2 @ (1 / (squares + _NOISE_VARIANCES)).T
    left = (np.square(deviations) @ weights)[:, None] - explained
    volumes = np.log1p(squares / _NOISE_VARIANCES).sum(axis=1)
    noises = _NOISE_VARIANCES[np.argmin(regression.cases * np.log(np.maximum(left, 1e-12)) + volumes, axis=1)]
    return np.asarray(sides / (squares + noises) @ directions.T @ kernel + levels)


def kernel_of(forms: Sequence[Form], at: Ints) -> Floats:
    """Between the landmarks and all rows: straight effects, a curve in each predictor, and a joint surface.

    Each predictor enters in its natural form, or else in its first.
    """
    by_owner = {form.owner: form for form in reversed(forms)}
    by_owner |= {form.owner: form for form in forms if form.kind == Kind.NATURAL}
    scores = [_scores(form) for form in by_owner.values()]
    joint = np.vstack(scores) / np.sqrt(len(scores))
    bells = [np.exp(-np.square(one - _BELLS)) for one in scores if len(one) == 1]
    additive = np.vstack([joint, *(one * np.sqrt(CURVE_VARIANCE / len(scores)) for one in bells)])
    halves = np.einsum("ij,ij->j", joint, joint) / 2
    kernel = joint[:, at].T @ joint
    kernel -= halves
    kernel -= halves[at, None] - np.log(CURVE_VARIANCE)
    np.exp(kernel, out=kernel)
    kernel += additive[:, at].T @ additive
    return np.asarray(kernel)


def _scores(form: Form) -> Floats:
    """Standard scores, in which any two levels lie 2 apart."""
    if form.cells is not None:
        levels = np.sqrt(2) * (form.cells == np.arange(len(form.values) + 1)[:, None])
        return np.asarray(levels - levels.mean(axis=1, keepdims=True))
    deviations = form.values - form.values.mean(axis=1, keepdims=True)
    return np.asarray(deviations / np.maximum(deviations.std(axis=1, keepdims=True), 1e-300))
