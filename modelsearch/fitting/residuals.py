"""A fit seen row by row, which the checks and the robust standard errors start from."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats
from modelsearch.data.membership import Groups
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design
from modelsearch.fitting.solution import Solution

# A row with leverage this close to 1 has a parameter to itself.
FULL_LEVERAGE = 1 - 1e-9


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
    weighted: Floats
    basis: Floats
    absorbed: Groups | None = None

    @classmethod
    def of(cls, solution: Solution, design: Design, rows: Rows) -> "Residuals":
        equation = solution.equation
        whitening = solution.inverse_root.T[int(equation.intercept is None) :]
        fitted, basis = np.empty(len(rows)), np.empty((len(whitening), len(rows)))
        for part, regressors in equation.regressor_blocks(rows):
            fitted[part] = np.array(equation.parameters) @ regressors
            np.matmul(whitening, regressors, out=basis[:, part])
        if groups := design.absorbed:
            basis[1:] = groups.within(basis[1:])
        fitted, weights, errors = solution.working(design, fitted)
        root_weights = np.broadcast_to(1.0, len(rows)) if weights is None else np.sqrt(weights)
        if weights is not None:
            basis *= root_weights
            errors = errors * root_weights
        return cls(
            solution,
            rows,
            design.response,
            fitted,
            root_weights,
            errors,
            basis,
            design.absorbed,
        )

    @property
    def df_residual(self) -> int:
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
        free = np.where(self.leverage < FULL_LEVERAGE, 1 - self.leverage, np.nan)
        return np.asarray(
            self.standardised**2 * self.leverage / free**2 / (len(self.rows) - self.df_residual)
        )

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


def is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def durbin_watson_score(residuals: Residuals) -> tuple[float, float]:
    """The statistic d, and its distance from its exact mean for these terms, in standard deviations."""
    count, df = len(residuals.rows), len(residuals.rows) - len(residuals.basis)
    changes, basis = np.diff(residuals.standardised), residuals.basis
    d = float(changes @ changes / (residuals.standardised @ residuals.standardised))
    # The moments need Q'AQ and |AQ|², with A the matrix of d's numerator and Q the basis. Lagged
    # products of Q give both without a copy of it.
    lagged, ends = basis[:, 1:] @ basis[:, :-1].T, basis[:, [0, -1]]
    inner = 2 * np.eye(len(basis)) - lagged - lagged.T - ends @ ends.T
    before, middle, after = basis[:, :-2], basis[:, 1:-1], basis[:, 2:]
    pairs = (after, middle), (middle, before), (after, before), (middle, middle)
    curvature = 2 * inner.trace() - 2 * np.dot(
        [1, 1, -1, -1], [np.einsum("ij,ij->", *pair) for pair in pairs]
    )
    first, second = 2 * (count - 1) - inner.trace(), 2 * (3 * count - 4) - 2 * curvature + np.sum(inner**2)
    variance = 2 * (second - first**2 / df) / (df * (df + 2.0))
    return d, float((d - first / df) / np.sqrt(variance))
