"""One model fitted by maximum likelihood, through iteratively reweighted least squares."""

from dataclasses import dataclass, replace
from math import exp, inf, log

import numpy as np
from scipy import special
from scipy.linalg import lapack, solve_triangular

from modelsearch.arrays import Flags, Floats
from modelsearch.families.counts import LARGEST_THETA, NegativeBinomial, Poisson
from modelsearch.families.distributions import Distribution, Outcome
from modelsearch.method.rules import STILL_MOVING

_MOST_STEPS, _MOST_HALVINGS = 100, 30
# A step that promises less than this share of the deviance is the last.
_SETTLED = 1e-13
_SMALLEST_THETA = 1e-4
_LONGEST_STEP = 5.0


@dataclass(frozen=True, repr=False)
class LikelihoodFit:
    """`factor` is the upper triangular R with R'R = X'WX, for the `working_weights` W (prior weights included).

    The likelihood has no maximum if there are `separated_rows`: their fitted values tend to their responses as some
    coefficients grow without end. The deviance is then the limit, and those coefficients mean nothing.
    """

    outcome: Outcome  # With the fitted theta, if it has one.
    coefficients: Floats
    linear: Floats
    deviance: float
    working_weights: Floats
    working_residuals: Floats
    factor: Floats
    separated_rows: Flags

    @property
    def distribution(self) -> Distribution:
        return self.outcome.distribution

    @property
    def separated(self) -> bool:
        return bool(self.separated_rows.any())

    @property
    def fitted(self) -> Floats:
        return self.distribution.mean(self.linear)

    @property
    def df_residual(self) -> int:
        return self.outcome.cases - len(self.coefficients)

    @property
    def pearson(self) -> float:
        return float((self.working_weights * self.working_residuals) @ self.working_residuals)

    @property
    def dispersion(self) -> float:
        return self.distribution.dispersion(self.pearson, self.df_residual)

    @property
    def log_likelihood(self) -> float:
        outcome, shares = self.outcome, 1.0 if self.outcome.shares is None else self.outcome.shares
        constant = shares * self.distribution.constant(
            outcome.response, None if outcome.weights is None else outcome.weights / shares
        )
        return outcome.total(self.distribution.log_likelihoods(outcome.response, self.linear)) + float(
            np.sum(constant)
        )


def fit_likelihood(
    columns: Floats, outcome: Outcome, start: Floats | None = None, *, fit_theta: bool = True
) -> LikelihoodFit:
    """`columns` has one row for each coefficient, the intercept's ones included, and they must be independent.

    `start` is a linear predictor to begin from, such as another model's.
    """
    if outcome.firth:
        return _fit_firth(columns, outcome)
    if not (fit_theta and outcome.distribution.theta):
        return _fit(columns, outcome, start)
    fit, theta = _fit(columns, replace(outcome, distribution=Poisson()), start), inf
    for _ in range(_MOST_STEPS):
        before, theta = theta, _likeliest_theta(outcome, fit.fitted, theta)
        if abs(1 / theta - 1 / before) <= 1e-8 / theta:
            break
        fit = _fit(columns, replace(outcome, distribution=NegativeBinomial(theta)), fit.linear)
    return fit


def separating_columns(columns: Floats, fit: LikelihoodFit, kept: int = 1) -> list[int]:
    """Columns that separate the same rows as all do, with none to spare. The first `kept` are always at hand."""
    needed, rows = list(range(len(columns))), fit.separated_rows.sum()
    sizes = abs(fit.coefficients) * columns.std(axis=1)
    for column in kept + np.argsort(sizes[kept:]):
        others = [other for other in needed if other != column]
        if others and _fit(columns[others], fit.outcome, None).separated_rows.sum() >= rows:
            needed = others
    return needed[kept:]


def _fit(columns: Floats, outcome: Outcome, start: Floats | None) -> LikelihoodFit:
    distribution, count = outcome.distribution, len(columns)
    offset = 0.0 if outcome.offset is None else outcome.offset
    linear = distribution.link(distribution.starting_mean(outcome.response)) if start is None else start
    coefficients = _regress(columns, outcome, linear, linear - offset)[0]
    linear = coefficients @ columns + offset
    deviance, settled = outcome.deviance(linear), False
    for steps in range(_MOST_STEPS + 1):
        step, factor, weights, residuals = _regress(columns, outcome, linear, 0.0)
        change = step @ columns
        if settled or steps == _MOST_STEPS:
            break
        settled = float(weights @ change**2) <= _SETTLED * (deviance + 1)
        for halvings in range(_MOST_HALVINGS):
            share = 0.5**halvings
            if (lower := outcome.deviance(linear + share * change)) <= deviance + _SETTLED * (deviance + 1):
                coefficients, linear, deviance = coefficients + share * step, linear + share * change, lower
                break
        else:
            break
    moving = abs(change) > STILL_MOVING
    return LikelihoodFit(
        outcome, coefficients, linear, deviance, weights, residuals, factor[:count, :count], moving
    )


def _fit_firth(columns: Floats, outcome: Outcome) -> LikelihoodFit:
    """Firth's (1993) logistic fit: each row gains half its leverage in events, and as much again in non-events."""
    weights = np.ones(len(outcome.response)) if outcome.weights is None else outcome.weights
    coefficients, linear = np.zeros(len(columns)), np.zeros(len(weights))
    for _ in range(10 * _MOST_STEPS):
        _, factor, working, residuals = _regress(columns, outcome, linear, 0.0)
        factor = factor[:, : len(columns)]
        basis = solve_triangular(factor, columns, trans="T", check_finite=False)
        leverage, mean = working * np.einsum("ij,ij->j", basis, basis), special.expit(linear)
        score = basis @ (weights * (outcome.response - mean) + leverage * (0.5 - mean))
        if score @ score <= 1e-18:
            break
        step = np.linalg.solve((basis * (working * (1 + leverage / weights))) @ basis.T, score)
        step /= max(np.abs(step @ basis).max() / _LONGEST_STEP, 1.0)
        coefficients, linear = coefficients + solve_triangular(factor, step), linear + step @ basis
    none = np.zeros(len(linear), np.bool_)
    return LikelihoodFit(
        outcome, coefficients, linear, outcome.deviance(linear), working, residuals, factor, none
    )


def _regress(
    columns: Floats, outcome: Outcome, linear: Floats, base: Floats | float
) -> tuple[Floats, Floats, Floats, Floats]:
    """Weighted least squares of `base` plus the working residuals: coefficients, factor, weights and residuals."""
    weights, residuals = outcome.distribution.working(outcome.response, linear)
    weights = weights if outcome.weights is None else weights * outcome.weights
    roots, count = np.sqrt(weights), len(columns)
    stacked = np.empty((count + 1, len(linear)))
    np.multiply(columns, roots, out=stacked[:count])
    stacked[count] = (base + residuals) * roots
    factor = np.triu(lapack.dgeqrf(stacked.T, lwork=64 * (count + 1), overwrite_a=True)[0][:count])
    return lapack.dtrtrs(factor[:, :count], factor[:, count])[0], factor, weights, residuals


def _likeliest_theta(outcome: Outcome, mean: Floats, start: float) -> float:
    """Newton's method on log theta, kept inside a bracket of the score's root."""
    response = outcome.response
    excess = outcome.total((response - mean) ** 2 - response)
    if excess <= 0:  # The likelihood still rises at the Poisson limit.
        return LARGEST_THETA
    values, which = np.unique(response, return_inverse=True)
    shares = np.bincount(which, outcome.weights)
    low, high = log(_SMALLEST_THETA), log(LARGEST_THETA)
    place = min(max(log(start if start < inf else outcome.total(mean**2) / excess), low), high)
    for _ in range(_MOST_STEPS):
        theta = exp(place)
        gaps = (mean - response) / (mean + theta)
        score = shares @ (special.digamma(values + theta) - special.digamma(theta))
        score += outcome.total(gaps - np.log1p(mean / theta))
        bend = shares @ (special.zeta(2, theta) - special.zeta(2, values + theta))
        bend -= outcome.total((mean / theta - gaps) / (mean + theta))
        low, high = (place, high) if score > 0 else (low, place)
        step = score / (theta * bend) if bend > 0 else inf
        if abs(step) < 1e-10 or high - low < 1e-10:
            break
        place = place + step if low < place + step < high else (low + high) / 2
    return theta
