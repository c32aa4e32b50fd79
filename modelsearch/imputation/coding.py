"""Columns with gaps as one matrix of numbers and dummies."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows


class Coded(NamedTuple):
    """`values` have a row for each number and for each level but the first, with NaN in the gaps."""

    values: Floats
    spans: list[slice]

    @classmethod
    def of(cls, rows: Rows, names: Sequence[str]) -> "Coded":
        blocks = [_block(rows.columns[name]) for name in names]
        ends = np.cumsum([0, *map(len, blocks)]).tolist()
        return cls(np.vstack(blocks), list(map(slice, ends, ends[1:])))


def dummies(codes: Any, levels: int) -> Floats:
    """Along the second last axis."""
    return np.asarray(codes[..., None, :] == np.arange(1, levels)[:, None], np.float64)


def _block(cells: Any) -> Floats:
    if isinstance(cells, pd.Categorical):
        return np.where(cells.codes < 0, np.nan, dummies(cells.codes, len(cells.categories)))
    return np.asarray(cells[None], np.float64)
