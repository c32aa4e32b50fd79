"""A fit seen row by row, which the checks and the robust standard errors start from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats
from modelsearch.data.membership import Groups, groups_in
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design
from modelsearch.errors import ModelSearchError
from modelsearch.model.clustering import Clusters, clustered_products, covariance_root
from modelsearch.model.equation import Equation
from modelsearch.model.solution import Solution
from modelsearch.options import opt

# A row with leverage this close to 1 has a parameter to itself.
_FULL_LEVERAGE = 1 - 1e-9


@dataclass(frozen=True)
class Residuals:
    """`basis` has one orthonormal row per coefficient. It and `weighted` carry the weights' roots.

    In a fit by likelihood those are the working weights, `fitted` is the mean and `weighted` Pearson's residuals.
    """

    solution: Solution
    rows: Rows
    observed: Floats
    fitted: Floats
    root_weights: Floats
    basis: Floats
    absorbed: Groups | None = None

    @classmethod
    def of(cls, solution: Solution, design: Design, rows: Rows) -> "Residuals":
        equation = solution.equation
        whitening = solution.inverse_root.T[int(equation.intercept is None) :]
        fitted, basis = np.empty(len(rows)), np.empty((len(whitening), len(rows)))
        for part, regressors in equation.regressor_blocks(rows):
            fitted[part], basis[:, part] = np.array(equation.parameters) @ regressors, whitening @ regressors
        if groups := design.absorbed:
            fitted += groups.means(design.response - fitted)[groups.codes]
            basis[1:] = groups.within(basis[1:])
        fitted, weights = fitted if solution.sse else design.response, design.weights
        if fit := solution.likelihood:
            fitted, weights = fit.fitted, fit.working_weights
        root_weights = np.ones(len(rows)) if weights is None else np.sqrt(weights)
        basis *= root_weights
        return cls(solution, rows, design.response, fitted, root_weights, basis, design.absorbed)

    @cached_property
    def weighted(self) -> Floats:
        fit = self.solution.likelihood
        return (fit.working_residuals if fit else self.observed - self.fitted) * self.root_weights

    @property
    def freedom(self) -> int:
        return self.solution.df_residual

    @cached_property
    def standardised(self) -> Floats:
        return np.asarray(self.weighted / (np.sqrt(self.solution.dispersion) or 1.0))

    @cached_property
    def term_leverage(self) -> Floats:
        """Without that of absorbed intercepts."""
        return np.asarray(np.einsum("ij,ij->j", self.basis, self.basis))

    @cached_property
    def leverage(self) -> Floats:
        if (groups := self.absorbed) is None:
            return self.term_leverage
        return np.asarray(
            self.term_leverage - self.basis[0] ** 2 + self.root_weights**2 / groups.totals[groups.codes]
        )

    @cached_property
    def cooks_distance(self) -> Floats:
        """NaN for a row that has a parameter to itself."""
        free = np.where(self.leverage < _FULL_LEVERAGE, 1 - self.leverage, np.nan)
        return np.asarray(self.standardised**2 * self.leverage / free**2 / (len(self.rows) - self.freedom))

    @cached_property
    def mahalanobis(self) -> Floats:
        """D² of each row's terms from their means."""
        if self.solution.equation.intercept is not None and (self.root_weights == 1).all():
            return (len(self.rows) - 1) * np.maximum(self.term_leverage - 1 / len(self.rows), 0.0)
        terms = self.basis / self.root_weights
        left, values, _ = np.linalg.svd((terms - terms.mean(axis=1, keepdims=True)).T, full_matrices=False)
        spanned = left[:, values > 1e-9 * np.linalg.norm(terms)]
        return np.asarray((len(self.rows) - 1) * np.sum(spanned**2, axis=1))

    def by_row(self) -> pd.DataFrame:
        """One row for each that was used, by its number, on the scale on which the model was fitted."""
        columns = {
            "observed": self.observed,
            "fitted": self.fitted,
            "residual": self.observed - self.fitted,
            "standardised": self.standardised,
            "leverage": self.leverage,
            "cooks_distance": self.cooks_distance,
            "mahalanobis": self.mahalanobis,
        }
        return pd.DataFrame(columns, index=pd.Index(self.rows.numbers, name="row"), copy=False)


def newey_west_lags(rows: int) -> int:
    """Newey and West's (1994) rule for the Bartlett kernel."""
    return int(4 * (rows / 100) ** (2 / 9))


def long_run_covariance(scores: Floats, lags: int) -> Floats:
    """The sum of the rows' cross-products over nearby columns, with Bartlett weights."""
    total = scores @ scores.T
    for lag in range(1, lags + 1):
        shifted = (1 - lag / (lags + 1)) * scores[:, lag:] @ scores[:, :-lag].T
        total += shifted + shifted.T
    return total


def with_robust_errors(residuals: Residuals, errors: str) -> Equation:
    """The equation with an HC3 or Newey-West covariance (with the n / (n - K) adjustment)."""
    scores, solution = residuals.basis * residuals.weighted, residuals.solution
    if errors == "hc3":
        if (alone := residuals.rows.numbers[residuals.leverage >= _FULL_LEVERAGE]).size:
            raise ModelSearchError(
                f"HC3 errors do not exist when a row has a coefficient to itself, as row {alone[0]} has. "
                f"Leave it out with {opt.drop_rows(alone[0])}, or merge its level with another."
            )
        middle = long_run_covariance(scores / (1 - residuals.leverage), 0)
    else:
        rows = len(residuals.rows)
        middle = long_run_covariance(scores, newey_west_lags(rows)) * rows / residuals.freedom
    return _sandwiched(solution, middle)


def with_clustered_errors(residuals: Residuals, clusters: Clusters) -> Equation:
    """With Stata's correction, (n - 1) / (n - K). K counts absorbed intercepts, as it would their dummies."""
    ways = [groups_in(residuals.rows, column) for column in clusters.columns]
    middle = clustered_products(residuals.basis * residuals.weighted, ways)
    return _sandwiched(residuals.solution, middle * (len(residuals.rows) - 1) / residuals.freedom)


def _sandwiched(solution: Solution, middle: Floats) -> Equation:
    root = np.zeros_like(solution.inverse_root)
    root[:, : len(middle)] = covariance_root(solution.inverse_root[:, -len(middle) :], middle)
    return replace(solution.equation, covariance_root=tuple(map(tuple, root.tolist())))
