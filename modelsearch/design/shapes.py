"""The shapes in which numeric columns enter a model.

A shape has a `name`, the `columns` that it reads and its `values`.
`learn` settles whatever it takes from the rows.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.expressions import Call
from modelsearch.families.transforms import FIXED_POWERS, Transform, fit_power


@dataclass(frozen=True)
class _OfOneColumn:
    column: str

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def learn(self, rows: Rows) -> Self:
        return self


@dataclass(frozen=True)
class Plain(_OfOneColumn):
    """The column as it is. In a recipe it may be a category, and then stands for its dummies."""

    @property
    def name(self) -> str:
        return self.column

    def values(self, rows: Rows) -> Floats:
        return np.asarray(rows.columns[self.column])


@dataclass(frozen=True)
class Transformed(_OfOneColumn):
    transform: Transform

    @classmethod
    def of(cls, column: str, kind: str, shift: float = 0.0) -> Self:
        return cls(column, Transform(kind, FIXED_POWERS.get(kind, 1.0), shift=shift))

    @property
    def kind(self) -> str:
        return self.transform.kind

    @cached_property
    def name(self) -> str:
        return str(Call(self.kind, self.column, self.transform.shift or None))

    def learn(self, rows: Rows, regressors: Floats | None = None, weights: Floats | None = None) -> Self:
        """A response's power is fitted given the `regressors`, and a predictor's by itself."""
        if self.kind in FIXED_POWERS:
            return self
        regressors = np.empty((0, len(rows))) if regressors is None else regressors
        fitted = fit_power(self.kind, rows.columns[self.column] + self.transform.shift, regressors, weights)
        return replace(self, transform=replace(fitted, shift=self.transform.shift))

    def values(self, rows: Rows) -> Floats:
        return self.transform.apply(rows.columns[self.column])


@dataclass(frozen=True)
class Bend(_OfOneColumn):
    """A hinge: how far the column is `above` or `below` the knot, and 0 on the other side."""

    kind: str
    knot: float

    @cached_property
    def name(self) -> str:
        return str(Call(self.kind, self.column, self.knot))

    def values(self, rows: Rows) -> Floats:
        values: Floats = rows.columns[self.column]
        return np.maximum(values - self.knot if self.kind == "above" else self.knot - values, 0.0)


@dataclass(frozen=True)
class Indicator(_OfOneColumn):
    """1 at `value`, falling in a straight line to 0 at `width` away, where the nearest other value was seen."""

    value: float
    width: float = 1.0
    kind = "at"

    @cached_property
    def name(self) -> str:
        return str(Call(self.kind, self.column, self.value))

    def learn(self, rows: Rows) -> Self:
        distances = np.abs(rows.columns[self.column] - self.value)
        return replace(self, width=float(distances[distances > 0].min(initial=distances.max() or 1.0)))

    def values(self, rows: Rows) -> Floats:
        return np.asarray(np.maximum(1 - np.abs(rows.columns[self.column] - self.value) / self.width, 0.0))


@dataclass(frozen=True)
class Composite:
    """The `mean` or `pca` score of several columns: the sum of `weight * (value - offset)`.

    `loadings` are the columns' correlations with the score, and `explained` their mean square.
    """

    name: str
    columns: tuple[str, ...]
    kind: str
    offsets: tuple[float, ...] = ()
    weights: tuple[float, ...] = ()
    loadings: tuple[float, ...] = ()
    explained: float = 0.0

    def learn(self, rows: Rows) -> Self:
        columns, count = self._stacked(rows), len(self.columns)
        centred = columns - columns.mean(axis=0)
        deviations = np.sqrt((centred**2).sum(axis=0) / max(len(columns) - 1, 1))
        deviations[np.ptp(columns, axis=0) == 0] = np.inf
        standardised = centred / deviations
        if self.kind == "mean":
            offsets, weights = np.zeros(count), np.full(count, 1 / count)
        else:
            direction = np.linalg.eigh(standardised.T @ standardised)[1][:, -1]
            # The sign is arbitrary: let the score rise with the first column that matters.
            direction *= np.sign(direction[np.argmax(np.abs(direction) > 1e-8)])
            offsets, weights = columns.mean(axis=0), direction / deviations
        score = centred @ weights
        loadings = standardised.T @ score / (np.linalg.norm(score) * np.sqrt(len(columns) - 1) or np.inf)
        return replace(
            self,
            offsets=tuple(offsets.tolist()),
            weights=tuple(weights.tolist()),
            loadings=tuple(loadings.tolist()),
            explained=float(np.mean(loadings**2)),
        )

    def values(self, rows: Rows) -> Floats:
        return np.asarray((self._stacked(rows) - self.offsets) @ np.array(self.weights))

    def _stacked(self, rows: Rows) -> Floats:
        return np.column_stack([rows.columns[name] for name in self.columns])


Shape: TypeAlias = Plain | Transformed | Bend | Indicator | Composite
