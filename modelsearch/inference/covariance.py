"""A fit's standard errors where they are not classical: clustered, HC1, HC3, Newey-West and pooled."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.membership import Groups, groups_in
from modelsearch.data.rows import Rows
from modelsearch.errors import ModelSearchError
from modelsearch.fitting.residuals import FULL_LEVERAGE, Residuals
from modelsearch.fitting.solution import Solution
from modelsearch.inference.pooling import Pooling, between, mean_within
from modelsearch.method.ftest import FTest
from modelsearch.model.equation import Equation
from modelsearch.options import opt
from modelsearch.study.dependence import Clusters


def clustered_products(scores: Floats, ways: Sequence[Groups]) -> Floats:
    """The middle of the sandwich, for scores with one row per parameter. Each way has its own G / (G - 1).

    Two ways are added, less their intersection, as by Cameron, Gelbach and Miller.
    """

    def one_way(groups: Groups) -> Floats:
        sums = groups.sums(scores)
        return np.asarray(sums @ sums.T * groups.count / (groups.count - 1))

    first, *second = ways
    return one_way(first) + sum(one_way(other) - one_way(first.crossed(other)) for other in second)


def joint_test(equation: Equation, terms: Sequence[int], df: int | None, alpha: float) -> FTest | None:
    """Wald's test that these terms' coefficients are 0. None if the groups are too few to estimate it."""
    places = np.array(terms) + 1
    root, estimates = np.array(equation.covariance_root)[places], np.array(equation.parameters)[places]
    errors = np.maximum(np.linalg.norm(root, axis=1), 1e-150)
    whitened, _, rank, _ = np.linalg.lstsq(root / errors[:, None], estimates / errors, rcond=1e-6)
    if rank < len(places) or (df is not None and len(places) > df):
        return None
    return FTest.of(float(whitened @ whitened) / len(places), len(places), df, alpha)


def covariance_root(bread: Floats, middle: Floats) -> Floats:
    """A square root of `bread @ middle @ bread.T`.

    Two-way clustering can leave negative eigenvalues. They are dropped, and each variance is then restored,
    unless it was mostly cancelled by them.
    """
    values, vectors = np.linalg.eigh(middle)
    directions = bread @ vectors
    variances, kept = directions**2 @ values, directions**2 @ np.maximum(values, 0)
    scales = np.sqrt(np.divide(variances, kept, out=np.ones(len(kept)), where=variances > kept / 4))
    return np.asarray(directions * np.sqrt(np.maximum(values, 0)) * scales[:, None])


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


def with_errors(
    residuals: Residuals, errors: str, clusters: Clusters | None
) -> tuple[Equation, Pooling | None]:
    """The equation with a covariance of this kind, and with what imputations add to it.

    All but HC3 have the factor n / (n - K), and clustered errors Stata's (n - 1) / (n - K). K counts absorbed
    intercepts, as it would their dummies.
    """
    rows, solution, scores = residuals.rows, residuals.solution, residuals.basis * residuals.weighted

    def in_one_table(table: Rows, own: Floats) -> Floats:
        if clusters:
            ways = [groups_in(table, column) for column in clusters.columns]
            return clustered_products(own, ways) * (len(table) - 1) / residuals.df_residual
        lags = newey_west_lags(len(table)) if errors == "newey-west" else 0
        return long_run_covariance(own, lags) * (
            1.0 if errors == "hc3" else len(table) / residuals.df_residual
        )

    if errors == "classical":
        middle = solution.dispersion * np.eye(len(scores))
    else:
        middle = mean_within(
            rows, scores / _free_shares(residuals) if errors == "hc3" else scores, in_one_table
        )
    if rows.imputations < 2:
        return _sandwiched(solution, middle), None
    equations = [_sandwiched(solution, one) for one in (middle, middle + between(rows, scores))]
    within, total = (np.square(one.covariance_root).sum(axis=1) for one in equations)
    return equations[1], Pooling.of(rows, within, total, clusters.df if clusters else residuals.df_residual)


def _free_shares(residuals: Residuals) -> Floats:
    if (alone := residuals.rows.numbers[residuals.leverage >= FULL_LEVERAGE]).size:
        raise ModelSearchError(
            f"HC3 errors do not exist when a row has a coefficient to itself, as row {alone[0]} has. "
            f"Leave it out with {opt.drop_rows(alone[0])}, or merge its level with another."
        )
    return 1 - residuals.leverage


def _sandwiched(solution: Solution, middle: Floats) -> Equation:
    root = np.zeros_like(solution.inverse_root)
    root[:, : len(middle)] = covariance_root(solution.inverse_root[:, -len(middle) :], middle)
    return replace(solution.equation, covariance_root=tuple(map(tuple, root.tolist())))
