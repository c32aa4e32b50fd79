"""Typed columns as plain arrays, cheap to resample."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.arrays import Ints

# Values that differ by no more than this share of their size differ only by rounding.
CONSTANT_RANGE = 16 * float(np.finfo(float).eps)


@dataclass(frozen=True)
class Rows:
    """Each column is a float array or a `pandas.Categorical`; `numbers` are the rows the user sees."""

    columns: Mapping[str, Any]
    numbers: Ints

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
        return Rows(columns, self.numbers[positions])

    def with_columns(self, columns: Mapping[str, Any]) -> "Rows":
        return Rows({**self.columns, **columns}, self.numbers)

    def is_categorical(self, name: str) -> bool:
        return isinstance(self.columns[name], pd.Categorical)
