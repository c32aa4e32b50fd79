"""Predictors as learnt from some rows, ready to be replayed on others."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.transforms import Transform

COMPOSITES = ("mean", "pca")


@dataclass(frozen=True)
class Composite:
    """A score made of several columns: the sum of `weight * (value - offset)`.

    `loadings` are the columns' correlations with the score, and `explained` their mean square.
    """

    kind: str
    offsets: tuple[float, ...]
    weights: tuple[float, ...]
    loadings: tuple[float, ...]
    explained: float

    def score(self, columns: Floats) -> Floats:
        return np.asarray((columns - self.offsets) @ np.array(self.weights))


@dataclass(frozen=True)
class Numeric:
    """A numeric predictor. Terms are products of `value - center`; `center` is 0 unless centred."""

    name: str
    columns: tuple[str, ...]
    transform: Transform | None = None
    composite: Composite | None = None
    center: float = 0.0
    origin: float = 0.0  # The point of the range nearest to `center`. Terms are expanded about it.
    exponent: int = 0  # Values are scaled by 2^-exponent, exactly, so that no power overflows.
    highest_power: int = 3

    def values(self, rows: Rows) -> Floats:
        if self.composite:
            return self.composite.score(np.column_stack([rows.columns[name] for name in self.columns]))
        values: Floats = rows.columns[self.columns[0]]
        return self.transform.apply(values) if self.transform else values


@dataclass(frozen=True)
class Categorical:
    """A categorical predictor, with one dummy for each of `levels`: all but the reference, if it has one."""

    name: str
    levels: tuple[str, ...]
    reference: str | None

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def all_levels(self) -> tuple[str, ...]:
        return self.levels if self.reference is None else (self.reference, *self.levels)

    def dummies(self, rows: Rows) -> Floats:
        """One row per level. A level not seen in learning counts as the reference; missing gives NaN."""
        column = rows.columns[self.name]
        matches = column.categories.get_indexer(self.levels)[:, None] == column.codes
        return np.where(column.codes < 0, np.nan, matches)


Predictor = Numeric | Categorical


def learn_composite(kind: str, columns: Floats) -> Composite:
    """The mean score, or the first principal component of the standardised columns."""
    count = columns.shape[1]
    centred = columns - columns.mean(axis=0)
    deviations = np.sqrt((centred**2).sum(axis=0) / max(len(columns) - 1, 1))
    deviations[np.ptp(columns, axis=0) == 0] = np.inf
    standardised = centred / deviations
    if kind == "mean":
        offsets, weights = np.zeros(count), np.full(count, 1 / count)
    else:
        direction = np.linalg.eigh(standardised.T @ standardised)[1][:, -1]
        # The sign is arbitrary: let the score rise with the first column that matters.
        direction *= np.sign(direction[np.argmax(np.abs(direction) > 1e-8)])
        offsets, weights = columns.mean(axis=0), direction / deviations
    score = centred @ weights
    loadings = standardised.T @ score / (np.linalg.norm(score) * np.sqrt(len(columns) - 1) or np.inf)
    return Composite(
        kind,
        tuple(offsets.tolist()),
        tuple(weights.tolist()),
        tuple(loadings.tolist()),
        float(np.mean(loadings**2)),
    )
