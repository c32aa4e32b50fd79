"""A Gaussian process on the predictors: too long to print, but a second opinion on each row's mean response."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from modelsearch.arrays import Floats, Ints
from modelsearch.procedures.predictive.constants import CURVE_VARIANCE
from modelsearch.procedures.predictive.forms import Form, Kind
from modelsearch.procedures.predictive.regression import Regression

# Bells at these standard scores add up to a Gaussian kernel in one predictor.
_BELLS = np.arange(-3.0, 4.0)[:, None]
_NOISE_VARIANCES = np.logspace(-4, 1.5, 16)
_JITTER = 1e-6


def smoothed(regression: Regression, kernel: Floats, responses: Floats) -> Floats:
    """Each response's posterior mean, at the variance of the errors that makes it likeliest."""
    prior = kernel[:, regression.dictionary.landmarks] + _JITTER * np.eye(len(kernel))
    weighted, weights = regression.centred(kernel), regression.weights
    weighted *= regression.roots
    levels = np.average(responses, axis=1, weights=weights, keepdims=True)
    deviations = (responses - levels) * regression.roots
    pencil = _Pencil(weighted @ weighted.T, prior)
    sides = pencil.into(weighted @ deviations.T)
    solutions = np.array([pencil.solve(noise, sides) for noise in _NOISE_VARIANCES])
    left = np.einsum("ij,ij->i", deviations, deviations) - np.einsum("kij,ij->kj", solutions, sides)
    volumes = np.log1p(pencil.eigenvalues / _NOISE_VARIANCES[:, None]).sum(axis=1, keepdims=True)
    likeliest = np.argmin(regression.cases * np.log(np.maximum(left, 1e-12)) + volumes, axis=0)
    coefficients = pencil.back(solutions[likeliest, :, np.arange(len(responses))].T)
    return np.asarray(regression.centred(coefficients.T @ kernel) + levels)


class _Pencil:
    """Coordinates in which the prior is the identity and the products are tridiagonal, so each noise costs little.

    Eigenvectors would serve too, and take three times as long.
    """

    def __init__(self, products: Floats, prior: Floats) -> None:
        self._root = linalg.cholesky(prior, lower=True, check_finite=False)
        whitened = lapack.dsygst(products, self._root, lower=1)[0]
        packed, diagonal, self._beside, self._scales, _ = lapack.dsytrd(
            whitened, lower=1, lwork=32 * len(prior)
        )
        self._reflectors, values = (
            np.asfortranarray(packed[1:, :-1]),
            lapack.dsterf(diagonal, self._beside)[0],
        )
        # Rounding can take the least of them below 0.
        self._diagonal, self.eigenvalues = diagonal - min(values[0], 0.0), np.maximum(values, 0.0)

    def into(self, sides: Floats) -> Floats:
        return self._reflected(lapack.dtrtrs(self._root, sides, lower=1)[0], "T")

    def solve(self, noise: float, sides: Floats) -> Floats:
        return np.asarray(lapack.dptsv(self._diagonal + noise, self._beside, sides)[2])

    def back(self, solutions: Floats) -> Floats:
        return np.asarray(lapack.dtrtrs(self._root, self._reflected(solutions, "N"), lower=1, trans=1)[0])

    def _reflected(self, columns: Floats, direction: str) -> Floats:
        rest = lapack.dormqr("L", direction, self._reflectors, self._scales, columns[1:], columns.shape[1])[0]
        return np.vstack([columns[:1], rest])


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
