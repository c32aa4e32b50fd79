"""Predictors as learnt from some rows, ready to be replayed on others."""

from dataclasses import dataclass
from math import frexp

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.shapes import Shape, Transformed
from modelsearch.families.transforms import Transform


@dataclass(frozen=True)
class Numeric:
    """A numeric predictor. Terms are products of `value - center`; `center` is 0 unless centred."""

    name: str
    shape: Shape
    center: float = 0.0
    origin: float = 0.0  # The point of the range nearest to `center`. Terms are expanded about it.
    exponent: int = 0  # Values are scaled by 2^-exponent, exactly, so that no power overflows.
    highest_power: int = 3

    @classmethod
    def learn(cls, shape: Shape, rows: Rows, center: bool) -> "Numeric":
        learnt = shape.learn(rows)
        values = learnt.values(rows)
        middle, low, high = float(values.mean()) if center else 0.0, float(values.min()), float(values.max())
        distinct = len(set(values[:16].tolist()))
        distinct = distinct if distinct > 3 else len(pd.unique(values))
        origin, exponent = min(max(middle, low), high), frexp(max(high - middle, middle - low))[1]
        return cls(shape.name, learnt, middle, origin, exponent, min(3, max(1, distinct - 1)))

    @property
    def columns(self) -> tuple[str, ...]:
        return self.shape.columns

    @property
    def transform(self) -> Transform | None:
        return self.shape.transform if isinstance(self.shape, Transformed) else None

    def values(self, rows: Rows) -> Floats:
        return self.shape.values(rows)


@dataclass(frozen=True)
class Dummies:
    """How a category is to be coded. Unless `reference` is among its levels, the most frequent one is it."""

    name: str
    reference: str | None = None
    every_level: bool = False  # A dummy for the reference too, in place of an intercept.

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.name,)

    def learn(self, rows: Rows) -> "Categorical":
        column = rows.columns[self.name]
        codes, levels = pd.unique(column.codes), column.categories.tolist()
        seen = [str(levels[code]) for code in codes.tolist()]
        if self.every_level:
            return Categorical(self.name, tuple(seen), None)
        most_frequent = seen[int(np.argmax(np.bincount(column.codes)[codes]))]
        reference = self.reference if self.reference in seen else most_frequent
        return Categorical(self.name, tuple(level for level in seen if level != reference), reference)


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
        codes = {level: code for code, level in enumerate(column.categories.tolist())}
        matches = np.array([codes.get(level, -1) for level in self.levels], int)[:, None] == column.codes
        return np.where(column.codes < 0, np.nan, matches)


Predictor = Numeric | Categorical
