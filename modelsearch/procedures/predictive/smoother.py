"""A Gaussian process on the predictors: too long to print, but a second opinion on each row's mean response."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.procedures.predictive.forms import Form, Kind
from modelsearch.procedures.predictive.regression import Regression

# Nystrom's approximation on this many rows keeps the cost linear in the others.
_LANDMARKS = 200
# Prior variances, beside 1 for the straight effects.
_CURVES, _SURFACE = 0.25, 0.3
# Bells at these standard scores add up to a Gaussian kernel in one predictor.
_BELLS = np.arange(-3.0, 4.0)[:, None]
_NOISE_VARIANCES = np.logspace(-4, 1.5, 16)[:, None]
_JITTER = 1e-6
# A direction that is shrunk to less than this share is left out.
_NEGLIGIBLE = 0.02


@dataclass(frozen=True, repr=False)
class Smoother:
    """The features `directions @ kernel` have independent coefficients of variance 1, and these sums of `squares`."""

    weights: Floats
    kernel: Floats
    directions: Floats
    squares: Floats

    @classmethod
    def of(cls, regression: Regression, kernel: Floats) -> "Smoother":
        prior = kernel[:, _landmarks(kernel.shape[1])] + _JITTER * np.eye(len(kernel))
        kernel = regression.centred(kernel)
        weighted = kernel * regression.roots
        squares, directions = linalg.eigh(weighted @ weighted.T, prior, check_finite=False)
        return cls(regression.weights, kernel, directions.T, np.maximum(squares, 0.0))

    def fitted(self, responses: Floats, held: Flags) -> Floats:
        """For each response and each row of `held`, the posterior mean given the rows that it does not mark."""
        levels = np.average(responses, axis=1, weights=self.weights, keepdims=True)
        weighted = (responses - levels) * self.weights
        totals = np.einsum("ij,ij->i", weighted, responses - levels)
        noises = [self._likeliest_noise(*one) for one in zip(weighted, totals, strict=True)]
        kept = self.squares > _NEGLIGIBLE * min(noises)
        features, squares = self.kernel.T @ self.directions[kept].T, self.squares[kept]
        coefficients, sides = np.zeros((len(responses), len(held), len(squares))), weighted @ features
        for number, fold in enumerate(held if kept.any() else ()):
            part = features[fold]
            left, part = sides - weighted[:, fold] @ part, part * np.sqrt(self.weights[fold, None])
            gram = -(part.T @ part)
            for response, noise in enumerate(noises):
                own = gram + np.diag(squares + noise)
                coefficients[response, number] = lapack.dposv(own.T, left[response], lower=1, overwrite_a=1)[
                    1
                ]
        return np.asarray(coefficients @ features.T + levels[..., None])

    def _likeliest_noise(self, weighted: Floats, total: float) -> float:
        sides = self.directions @ (self.kernel @ weighted)
        left = total - (sides * sides / (self.squares + _NOISE_VARIANCES)).sum(axis=1)
        volumes = np.log1p(self.squares / _NOISE_VARIANCES).sum(axis=1)
        deviances = len(weighted) * np.log(np.maximum(left, 1e-12)) + volumes
        return float(_NOISE_VARIANCES[np.argmin(deviances), 0])


def kernel_of(forms: Sequence[Form]) -> Floats:
    """Between the landmarks and all rows: straight effects, a curve in each predictor, and a joint surface.

    Each predictor enters in its natural form, or else in its first.
    """
    by_owner = {form.owner: form for form in reversed(forms)}
    by_owner |= {form.owner: form for form in forms if form.kind == Kind.NATURAL}
    scores = [_scores(form) for form in by_owner.values()]
    joint = np.vstack(scores) / np.sqrt(len(scores))
    bells = [np.exp(-np.square(one - _BELLS)) for one in scores if len(one) == 1]
    additive = np.vstack([joint, *(one * np.sqrt(_CURVES / len(scores)) for one in bells)])
    at, halves = _landmarks(joint.shape[1]), np.einsum("ij,ij->j", joint, joint) / 2
    kernel = joint[:, at].T @ joint
    kernel -= halves
    kernel -= halves[at, None] - np.log(_SURFACE)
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


def _landmarks(rows: int) -> Ints:
    """At random, since evenly spaced rows of a panel can all be alike."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:_LANDMARKS])
