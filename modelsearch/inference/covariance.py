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
from modelsearch.inference.few_groups import FewGroups, are_few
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


def with_few_groups(residuals: Residuals, clusters: Clusters) -> tuple[Equation, Clusters] | None:
    """With CR2 errors, if there is one kind of group and they are few."""
    groups, solution = groups_in(residuals.rows, clusters.columns[0]), residuals.solution
    if (
        clusters.columns[1:]
        or residuals.rows.draws is not None
        or not are_few(groups, len(residuals.basis), absorbed=bool(residuals.absorbed))
    ):
        return None
    few, root = FewGroups(residuals.basis, groups), solution.inverse_root[:, -len(residuals.basis) :]
    contrasts = solution.equation.printed_contrasts().T @ root
    if residuals.absorbed:  # The intercept is the groups' average, and theirs are not in doubt here.
        contrasts[0, 0] = 0.0
    dfs = tuple(few.df(one) if one.any() else clusters.df for one in contrasts)
    return _sandwiched(solution, few.middle(residuals.basis * residuals.weighted)), replace(clusters, dfs=dfs)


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
            alone = np.sum(residuals.absorbed.sizes == 1) if residuals.absorbed else 0
            return clustered_products(own, ways) * (len(table) - alone - 1) / residuals.df_residual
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
    """Two-way clustering can leave negative eigenvalues, which become 0 among the printed coefficients."""
    equation, bread = solution.equation, solution.inverse_root[:, -len(middle) :]
    values, vectors = np.linalg.eigh(middle)
    if values[0] < -1e-9 * values[-1]:
        printing = (
            np.array([equation.in_printed_units(one) for one in equation.printed_contrasts()]).T @ bread
        )
        printing = printing[-len(middle) :]
        values, vectors = np.linalg.eigh(printing @ middle @ printing.T)
        vectors = np.linalg.solve(printing, vectors)
    root = np.zeros_like(solution.inverse_root)
    root[:, : len(middle)] = bread @ vectors * np.sqrt(np.maximum(values, 0))
    return replace(equation, covariance_root=tuple(map(tuple, root.tolist())))
