"""Rubin's rules, from the scores of one fit to the stacked imputations."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows


@dataclass(frozen=True)
class Pooling:
    """`df` is Barnard and Rubin's (1999), for the coefficient that misses the most information."""

    imputations: int
    rows_imputed: int
    df: int

    @classmethod
    def of(cls, rows: Rows, within: Floats, total: Floats, df: int) -> "Pooling":
        """`within` and `total` are each coefficient's variances."""
        missed = float(np.max(1 - within / np.maximum(total, 1e-300), initial=0.0))
        known = df * (df + 1) / (df + 3) * max(1 - missed, 1e-9)
        pooled = 1 / (missed**2 / (rows.imputations - 1) + 1 / known)
        return cls(rows.imputations, int(np.sum(rows.draws == 0)), max(round(pooled), 2))


def mean_within(rows: Rows, scores: Floats, covariance: Callable[[Rows, Floats], Floats]) -> Floats:
    """The `covariance` of the sums of one table's scores, averaged over the imputations."""
    if rows.shares is None:
        return covariance(rows, scores)
    whole, draws = scores / rows.shares, range(rows.imputations)
    return np.asarray(
        np.mean([covariance(rows.completion(m), whole[:, rows.in_completion(m)]) for m in draws], axis=0)
    )


def between(rows: Rows, scores: Floats) -> Floats:
    """What the imputations add. One table's scores add up to the step from the pooled estimate to its own."""
    count = rows.imputations
    if rows.draws is None or count < 2:
        return np.zeros((len(scores), len(scores)))
    sums = np.array([np.bincount(rows.draws + 1, one)[1:] for one in scores]) * count
    return np.asarray((1 + 1 / count) * np.atleast_2d(np.cov(sums)))
