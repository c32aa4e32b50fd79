"""The textbook's test of plain regression against the mean, for many responses at once."""

import numpy as np
from scipy import linalg

from modelsearch.arrays import Floats
from modelsearch.procedures.predictive.forms import Kind
from modelsearch.procedures.predictive.regression import Regression

# Denser toward 1, where the likelihood changes fastest.
_AUTOCORRELATIONS = np.tanh(np.linspace(0, 2.5, 21))
_RIDGE = 1e-10  # For columns that others determine.


def plain_scores(regression: Regression, responses: Floats, *, serial: bool) -> Floats:
    """The log-likelihood of the mean alone, less that of plain regression, which orders responses as the F does.

    In a series each has AR(1) errors, whose coefficient is found on a grid (Hildreth and Lu 1960).
    """
    straight = regression.dictionary.columns_of(regression.dictionary.kinds == Kind.STRAIGHT)
    x, y = regression.weighted[straight], responses * regression.roots  # The intercept comes first.
    if len(x) >= y.shape[1]:  # It would fit any response exactly.
        return np.zeros(len(y))
    plain: list[Floats] = []
    mean: list[Floats] = []
    moments = [_moments(x, y, slice(None), slice(None))]
    if serial:
        later, earlier, inner = slice(1, None), slice(-1), slice(1, -1)
        moments += [_moments(x, y, *pair) for pair in ((inner, inner), (later, earlier), (earlier, later))]
    for rho in _AUTOCORRELATIONS if serial else [0.0]:
        shares = 1, rho**2, -rho, -rho  # The inverse of the errors' covariance is tridiagonal.
        gram, sides, squares = (
            np.tensordot(shares[: len(one)], one, 1) for one in zip(*moments, strict=True)
        )
        root = linalg.cholesky(gram + _RIDGE * gram.diagonal().max() * np.eye(len(x)), lower=True)
        fitted = np.sum(linalg.solve_triangular(root, sides.T, lower=True) ** 2, axis=0)
        for found, explained in (plain, fitted), (mean, sides[:, 0] ** 2 / gram[0, 0]):
            left = np.maximum(squares - explained, 1e-14 * squares + 1e-300)
            found.append(np.log1p(-(rho**2)) - y.shape[1] * np.log(left))
    return np.asarray((np.max(mean, axis=0) - np.max(plain, axis=0)) / 2)


def _moments(x: Floats, y: Floats, these: slice, those: slice) -> tuple[Floats, Floats, Floats]:
    return (
        x[:, these] @ x[:, those].T,
        y[:, these] @ x[:, those].T,
        np.einsum("ij,ij->i", y[:, these], y[:, those]),
    )
