"""Yohai's (1987) MM estimate with the bisquare loss, which up to half of the rows cannot pull."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import linalg

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.design.columns import term_columns
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design
from modelsearch.errors import ModelSearchError
from modelsearch.families.distributions import Distribution
from modelsearch.fitting.solution import Factored, Goodness, Solution
from modelsearch.options import opt

# The bisquare's widths for a breakdown point of 50%, and for 95% efficiency at the normal.
_START_WIDTH, WIDTH = 1.54764, 4.685061
_SUBSETS, _FINALISTS, _MOST_ROWS, _MOST_STEPS = 300, 5, 500, 500
_SETTLED, _ROWS_PER_COEFFICIENT = 1e-9, 4
# The mean of the bisquare's weights at the normal, over that of its slopes.
_INFLATION = 1.207617


class RobustFit(NamedTuple):
    """`start` has the residuals of the S estimate, which gives the `scale`. Both kinds are in its units."""

    coefficients: Floats
    scale: float
    residuals: Floats
    start: Floats

    @property
    def far(self) -> Flags:
        """The rows that get no weight."""
        return np.abs(self.residuals) >= WIDTH


def fit_robust(columns: Floats, response: Floats, order: Ints) -> RobustFit | None:
    """`columns` has a row for each coefficient. None if half of the rows fit exactly, which leaves no scale.

    Random draws go by the rows' `order`.
    """
    basis, factor = linalg.qr(columns.T, mode="economic", check_finite=False)
    start = _s_estimate(basis, response, order)
    scale = float(_scales(response - basis @ start, len(start))[0])
    if not scale > 1e-9 * response.std():
        return None
    fit = start[None]
    for _ in range(_MOST_STEPS):
        before, fit = fit, _reweighted(basis, response, fit, np.array([WIDTH * scale]))
        if np.linalg.norm(fit - before) <= _SETTLED * scale * np.sqrt(len(response)):
            break
    residuals, first = ((response - basis @ one) / scale for one in (fit[0], start))
    return RobustFit(linalg.solve_triangular(factor, fit[0]), scale, residuals, first)


def _s_estimate(basis: Floats, response: Floats, order: Ints) -> Floats:
    """Salibian-Barrera and Yohai's (2006) FAST-S: fits through a few rows are improved, and the best are finished."""
    random, count = np.random.default_rng(0), basis.shape[1]
    sample = order[random.permutation(len(order))[: max(_MOST_ROWS, 5 * count)]]
    some, values, fit = basis[sample], response[sample], response @ basis
    subsets = random.random((_SUBSETS, len(sample))).argpartition(count - 1)[:, :count]
    # From least squares, so that a level which a subset lacks keeps that coefficient.
    chosen = some[subsets]
    kernels = chosen @ chosen.transpose(0, 2, 1) + np.eye(count) * 1e-9 / len(basis)
    fits = fit + (np.linalg.solve(kernels, (values - some @ fit)[subsets, None]) * chosen).sum(axis=1)
    scales = np.median(np.abs(values - fits @ some.T), axis=1) / 0.6745
    for rows, steps, kept in ((sample, 2, _FINALISTS), (sample, 30, 1), (slice(None), _MOST_STEPS, 1)):
        some, values = basis[rows], response[rows]
        for _ in range(steps):
            scales = _scales(values - fits @ some.T, count, scales, 1)
            before, fits = fits, _reweighted(some, values, fits, _START_WIDTH * scales)
            if np.abs(fits - before).max() <= 1e-6 * scales.min() * np.sqrt(len(basis)):
                break
        scales = _scales(values - fits @ some.T, count, scales, 8)
        best = np.argsort(scales, stable=True)[:kept]
        fits, scales = fits[best], scales[best]
    return np.asarray(fits[0])


def _scales(residuals: Floats, count: int, scales: Floats | None = None, steps: int = 100) -> Floats:
    """For each row of residuals, the scale at which their losses add up to half of their degrees of freedom."""
    squares = np.atleast_2d(residuals / _START_WIDTH) ** 2
    variances = np.median(squares, axis=1) * 5 if scales is None else scales**2
    for _ in range(steps):
        left = np.maximum(1 - squares / np.maximum(variances, 1e-100)[:, None], 0.0)
        rows = squares.shape[1]
        variances = variances * (rows - np.einsum("ij,ij->i", left * left, left)) / ((rows - count) / 2)
    return np.asarray(np.sqrt(np.maximum(variances, 1e-100)))


def _reweighted(basis: Floats, response: Floats, fits: Floats, widths: Floats) -> Floats:
    residuals = response - fits @ basis.T
    weighted = _weights(residuals / widths[:, None])[:, None] * basis.T
    products = weighted @ basis + 1e-10 / len(basis) * np.eye(basis.shape[1])
    return np.asarray(fits + np.linalg.solve(products, weighted @ residuals[..., None])[..., 0])


def _weights(shares: Floats) -> Floats:
    return np.asarray(np.maximum(1 - shares**2, 0.0) ** 2)


@dataclass(frozen=True)
class RobustSolution(Solution):
    """Its deviance is the squared scale times the degrees of freedom. `weights` include any prior ones."""

    weights: Floats

    @property
    def kept(self) -> Flags | slice:
        return np.asarray(self.weights > 1e-9 * self.weights.max())

    def goodness(self, rows: Rows, shared: Distribution | None = None) -> Goodness:
        return replace(super().goodness(rows), estimator="robust")

    def working(self, design: Design, linear: Floats) -> tuple[Floats, Floats | None, Floats]:
        return linear, self.weights, (design.response - linear) * _INFLATION


def solve_robust(terms: Factored, rows: Rows) -> Solution:
    """The covariance is Croux, Dhaene and Hoorelbeke's (2003), which allows for the scale's own error."""
    design, first = terms.design, int(not terms.intercept)
    roots = np.ones(len(rows)) if design.weights is None else np.sqrt(design.weights)
    columns = terms.regressors() * roots
    if (fit := fit_robust(columns[first:], design.response * roots, rows.by_place)) is None:
        raise ModelSearchError(
            f"{opt.robust} needs scatter, and half of the rows or more fit exactly. Leave the option out."
        )
    own, shares, starts = columns[first:], fit.residuals / WIDTH, fit.start / _START_WIDTH
    weights, slopes = _weights(shares), np.maximum(1 - shares**2, 0.0) * (1 - 5 * shares**2)
    pull = (own * slopes) @ fit.residuals / np.sum(6 * starts**2 * _weights(starts))
    scores = own * weights * fit.residuals - np.outer(pull, 0.5 - np.maximum(1 - starts**2, 0.0) ** 3)
    weights = np.maximum(weights, 1e-12)
    factor = linalg.qr((own * np.sqrt(weights)).T, mode="economic")[1]
    whitening = linalg.solve_triangular(factor, np.eye(len(own)))
    bread = whitening.T @ (own * slopes) @ (own.T @ whitening)
    middle = whitening.T @ (scores @ scores.T - len(own) / 2 * np.outer(pull, pull)) @ whitening
    values, vectors = np.linalg.eigh(middle)
    root = (
        fit.scale
        * whitening
        @ np.linalg.pinv(bread, hermitian=True)
        @ (vectors * np.sqrt(np.maximum(values, 0)))
    )
    equation, inverse_root = terms.equation(fit.coefficients, root, whitening)
    sse, weights, errors = (
        fit.scale**2 * terms.df_residual,
        weights * roots**2,
        fit.residuals * fit.scale / roots,
    )
    fitted = design.response - errors
    explained = weights @ (fitted - np.average(fitted, weights=weights) * terms.intercept) ** 2
    total = sse * float(
        1 + explained / (_INFLATION * weights @ errors**2)
    )  # For Renaud and Victoria-Feser's R².
    betas = np.array(equation.parameters[1:]) * terms.centred_norms[:-1] / terms.centred_norms[-1]
    return RobustSolution(
        equation, sse, total, inverse_root, tuple(betas.tolist()), terms.df_residual, weights
    )


def far_rows(design: Design, rows: Rows, products: Sequence[Product]) -> Flags:
    """Those to which an MM fit of these independent terms gives no weight. It cannot tell with under 4 rows each."""
    roots = np.ones(len(rows)) if design.weights is None else np.sqrt(design.weights)
    columns = np.ones((len(products) + 1, len(rows)))
    term_columns(products, design.deviations, design.encoding.origins, out=columns[1:])
    enough = len(rows) >= _ROWS_PER_COEFFICIENT * len(columns)
    fit = fit_robust(columns * roots, design.response * roots, rows.by_place) if enough else None
    far = np.zeros(len(rows), np.bool_) if fit is None else fit.far
    for name in filter(rows.is_categorical, rows.columns):  # A level must keep some rows.
        codes = rows.columns[name].codes
        far &= np.isin(codes, codes[~far])
    return far
