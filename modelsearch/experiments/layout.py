"""Recognising a designed experiment from its predictors alone."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design
from modelsearch.design.predictors import Categorical
from modelsearch.reading.cells.identifiers import names_blocks

_FEWEST_RUNS, _MOST_RUNS, _MOST_FACTORS = 8, 300, 15
_MOST_SETTINGS, _MOST_LEVELS = 5, 12
# So that a lost run, or an axial distance that was rounded, does not hide a design.
_MOST_CORRELATION, _MOST_IMBALANCE = 0.1, 1.35


class Factor(NamedTuple):
    """`columns` are centred. `settings` counts a number's distinct values, and is 0 for a category."""

    name: str
    variables: tuple[int, ...]
    columns: Floats
    settings: int
    is_block: bool


def factors_of(design: Design, rows: Rows) -> list[Factor]:
    """None, unless there are two or more besides blocks, each at a few balanced levels, and all orthogonal."""
    encoding, factors = design.encoding, []
    if not (_FEWEST_RUNS <= len(rows) <= _MOST_RUNS and 2 <= len(encoding.predictors) <= _MOST_FACTORS):
        return []
    for position, predictor in enumerate(encoding.predictors):
        variables = [at for at, (owner, _) in enumerate(encoding.variables) if owner == position]
        columns = design.deviations[variables]
        sizes = np.unique(columns, axis=1, return_counts=True)[1]
        category = isinstance(predictor, Categorical)
        mirrored = np.ones(len(sizes)) * sizes.max() if category else sizes[::-1]
        if (
            len(sizes) > (_MOST_LEVELS if category else _MOST_SETTINGS)
            or (mirrored / sizes).max() > _MOST_IMBALANCE
        ):
            return []
        block = names_blocks(predictor.name, getattr(predictor, "all_levels", [""]))
        centred = columns - columns.mean(axis=1, keepdims=True)
        factors.append(
            Factor(
                predictor.name,
                tuple(variables),
                centred / centred.std(axis=1, keepdims=True),
                len(sizes) * (not category),
                block,
            )
        )
    orthogonal = all(
        np.abs(a.columns @ b.columns.T).max() <= _MOST_CORRELATION * len(rows)
        for a, b in combinations(factors, 2)
    )
    return factors if orthogonal and sum(not one.is_block for one in factors) >= 2 else []
