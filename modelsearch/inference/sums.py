"""The variance of sums over rows that may depend on each other, and the degrees of freedom on which it rests."""

from functools import partial

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.membership import groups_in
from modelsearch.data.rows import Rows, row_blocks
from modelsearch.inference.covariance import long_run_covariance, newey_west_lags
from modelsearch.inference.pooling import between, mean_within
from modelsearch.study.dependence import Dependence


def covariance_of_sums(dependence: Dependence, rows: Rows, scores: Floats) -> Floats:
    """Of the sum of each row of `scores`, which are distances from their mean."""
    return mean_within(rows, scores, partial(_in_one_table, dependence)) + between(rows, scores)


def covariance_of_products(dependence: Dependence, rows: Rows, columns: Floats, errors: Floats) -> Floats:
    """Of the sums of `columns * errors`. Independent rows are taken a block at a time, which saves a copy."""
    if dependence.kind != "independent" or rows.draws is not None:
        return covariance_of_sums(dependence, rows, columns * errors)
    blocks = (columns[:, part] * errors[part] for part in row_blocks(len(rows)))
    return np.asarray(sum(scores @ scores.T for scores in blocks) * dependence.absorbed_share(rows))


def _in_one_table(dependence: Dependence, rows: Rows, scores: Floats) -> Floats:
    if dependence.kind == "serial":
        return _serial_covariance(scores)
    sums, correction = scores, dependence.absorbed_share(rows)
    if dependence.whole:
        groups = groups_in(rows, dependence.whole)
        sums, correction = groups.sums(scores), groups.count / max(groups.count - 1, 1)
    if not (dependence.panel and dependence.time):
        return sums @ sums.T * correction
    dates = groups_in(rows, dependence.time)
    by_date = _serial_covariance(dates.sums(scores)) * dates.count / max(dates.count - 1, 1)
    if dependence.whole is None:
        return by_date * correction
    # The units add only what they have beyond the rows' own variance, which the dates already hold.
    values, vectors = np.linalg.eigh(sums @ sums.T * correction - scores @ scores.T)
    return np.asarray(by_date + vectors * np.maximum(values, 0.0) @ vectors.T)


def df_of_sums(dependence: Dependence, rows: Rows, df_residual: int) -> int:
    limits = [groups_in(rows, dependence.whole).count - 1] if dependence.whole else []
    if dependence.kind in ("serial", "panel"):
        steps = groups_in(rows, dependence.time).count if dependence.panel and dependence.time else rows.cases
        limits.append(max(steps // (newey_west_lags(steps) + 1), 2))
    return min([df_residual, *limits])


def _serial_covariance(scores: Floats) -> Floats:
    """Newey and West's estimate, after taking out a first-order autoregression."""
    lagged, squares = (
        np.einsum("ij,ij->i", scores[:, 1:], scores[:, :-1]),
        np.einsum("ij,ij->i", scores, scores),
    )
    persistence = np.clip(lagged / np.maximum(squares, 1e-300), 0.0, 0.9)[:, None]
    whitened = (scores[:, 1:] - persistence * scores[:, :-1]) / (1 - persistence)
    return long_run_covariance(whitened, newey_west_lags(scores.shape[1]))
