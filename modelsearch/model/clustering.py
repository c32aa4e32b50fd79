"""Clustered covariance, from each row's scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.membership import Groups
from modelsearch.method.ftest import FTest
from modelsearch.model.equation import Equation


@dataclass(frozen=True)
class Clusters:
    """The one or two columns by which errors are clustered, and how many groups each has."""

    columns: tuple[str, ...]
    counts: tuple[int, ...]

    @property
    def freedom(self) -> int:
        return min(self.counts) - 1

    @property
    def phrase(self) -> str:
        ways = (f"{name} ({count:,} groups)" for name, count in zip(self.columns, self.counts, strict=True))
        return f"clustered by {' and '.join(ways)}"


def clustered_products(scores: Floats, ways: Sequence[Groups]) -> Floats:
    """The middle of the sandwich, for scores with one row per parameter. Each way has its own G / (G - 1).

    Two ways are added, less their intersection, as by Cameron, Gelbach and Miller.
    """

    def one_way(groups: Groups) -> Floats:
        sums = groups.sums(scores)
        return np.asarray(sums @ sums.T * groups.count / (groups.count - 1))

    first, *second = ways
    return one_way(first) + sum(one_way(other) - one_way(first.crossed(other)) for other in second)


def joint_test(equation: Equation, terms: Sequence[int], freedom: int | None, alpha: float) -> FTest | None:
    """Wald's test that these terms' coefficients are 0. None if the groups are too few to estimate it."""
    places = np.array(terms) + 1
    root, estimates = np.array(equation.covariance_root)[places], np.array(equation.parameters)[places]
    errors = np.maximum(np.linalg.norm(root, axis=1), 1e-150)
    whitened, _, rank, _ = np.linalg.lstsq(root / errors[:, None], estimates / errors, rcond=1e-6)
    if rank < len(places) or (freedom is not None and len(places) > freedom):
        return None
    return FTest.of(float(whitened @ whitened) / len(places), len(places), freedom, alpha)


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
