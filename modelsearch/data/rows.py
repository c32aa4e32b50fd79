"""Typed columns as plain arrays, cheap to resample."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats, Ints

# Values that differ by no more than this share of their size differ only by rounding.
CONSTANT_RANGE = 16 * float(np.finfo(float).eps)
_SCRAMBLE = 1000.0
_BLOCK_ROWS = 2**13


@dataclass(frozen=True)
class Rows:
    """Each column is a float array or a `pandas.Categorical`; `numbers` are the rows the user sees.

    A case with gaps may have a row for each imputation. `draws` numbers those, and is -1 for a complete case.
    """

    columns: Mapping[str, Any]
    numbers: Ints
    draws: Ints | None = None

    @classmethod
    def from_frame(cls, frame: pd.DataFrame) -> "Rows":
        columns = {
            name: column.array if isinstance(column.dtype, pd.CategoricalDtype) else column.to_numpy()
            for name, column in frame.items()
        }
        return cls(columns, np.asarray(frame.index))

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def cells(self) -> int:
        return len(self) * len(self.columns)

    def take(self, positions: Ints | slice) -> "Rows":
        columns = {name: values[positions] for name, values in self.columns.items()}
        return Rows(columns, self.numbers[positions], None if self.draws is None else self.draws[positions])

    def with_columns(self, columns: Mapping[str, Any]) -> "Rows":
        return Rows({**self.columns, **columns}, self.numbers, self.draws)

    @cached_property
    def imputations(self) -> int:
        return 1 if self.draws is None else max(int(self.draws.max(initial=0)) + 1, 1)

    @cached_property
    def shares(self) -> Floats | None:
        """How much of a case each row is."""
        return None if self.draws is None else np.where(self.draws < 0, 1.0, 1 / self.imputations)

    @property
    def case_of(self) -> Ints:
        return np.arange(len(self)) if self.draws is None else np.cumsum(self.draws <= 0) - 1

    @property
    def cases(self) -> int:
        return len(self) if self.draws is None else int(np.sum(self.draws <= 0))

    def in_completion(self, draw: int) -> Ints:
        """The positions of one imputation's table."""
        return (
            np.arange(len(self))
            if self.draws is None
            else np.flatnonzero((self.draws < 0) | (self.draws == draw))
        )

    def completion(self, draw: int) -> "Rows":
        return self if self.draws is None else replace(self.take(self.in_completion(draw)), draws=None)

    def weights(self, column: str | None) -> Floats | None:
        """That column's, times the shares."""
        if column is None or self.shares is None:
            return self.shares if column is None else self.columns[column]
        return np.asarray(self.shares * self.columns[column])

    @cached_property
    def places(self) -> Ints:
        """Each row's place in an order that its values alone decide, so that random draws ignore the file's order."""
        places = np.empty(len(self), np.int64)
        places[self.by_place] = np.arange(len(self))
        return places

    @property
    def by_place(self) -> Ints:
        """The rows' positions in that order."""
        return self._canonical[0]

    @property
    def signatures(self) -> dict[str, tuple[float, float]]:
        """To sort columns by, whatever their names and units. The first number is from the column alone."""
        return self._canonical[1]

    @cached_property
    def _canonical(self) -> tuple[Ints, dict[str, tuple[float, float]]]:
        """Two rounds of colour refinement: columns are told apart by their rows, and rows by their columns."""
        numeric = {
            name: _unit_scaled(one) for name, one in self.columns.items() if not self.is_categorical(name)
        }
        keys, marks = np.ones(len(self)), []
        for _ in range(2):
            columns = [
                numeric[name]
                if name in numeric
                else _unit_scaled(np.bincount(one.codes + 1, keys)[one.codes + 1])
                for name, one in self.columns.items()  # A level counts as the sum of its rows' keys.
            ]
            marks.append([float(values @ keys) / len(self) for values in columns])
            keys = np.zeros(len(self))
            for part in row_blocks(len(self)):
                for mark, values in zip(marks[-1], columns, strict=True):
                    keys[part] += np.cos(_SCRAMBLE * mark) * values[part]
        signatures = {
            name: (round(a, 9), round(b, 9)) for name, a, b in zip(self.columns, *marks, strict=True)
        }
        return np.argsort(keys), signatures

    def is_categorical(self, name: str) -> bool:
        return isinstance(self.columns[name], pd.Categorical)


def row_blocks(count: int) -> list[slice]:
    """At least one. Work on a block stays in the processor's cache, and copies no whole column."""
    return [slice(start, start + _BLOCK_ROWS) for start in range(0, max(count, 1), _BLOCK_ROWS)]


def _unit_scaled(values: Any) -> Floats:
    """From 0 to 1."""
    values = values.astype(np.float64, copy=False)
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if not high - low > 1e-9 * abs(high):
        return np.zeros(len(values))
    scaled: Floats = values - low
    scaled /= high - low
    return np.fmax(scaled, 0.0, out=scaled)
