"""What a search costs, from the table's dimensions alone.

Work is counted in units of about a nanosecond on the machine in docs/performance.md. The clock is
never read, so the same data gets the same family and the same shuffles everywhere.
"""

from functools import lru_cache
from itertools import pairwise
from math import comb
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.method.family import Family
from modelsearch.method.pool import Dimensions, count_terms
from modelsearch.method.rules import most_terms

# Most parents of a shuffled response end at the global test.
SHUFFLE_SHARE = 0.4
_WHOLE_FACTORS = 1.5
# A running kernel cannot be interrupted, and a batch much shorter than this is mostly overhead.
_LEAST_BATCH_WORK, _MOST_BATCH_WORK = 2e6, 1e8
_BATCHES = 16


class Budget(NamedTuple):
    """What differs between least squares and likelihood, whose fits hold every term for every row."""

    allowance: float  # How many times the usual work a run may take.
    fewest_predictors: int  # That screening must keep.
    most_term_cells: float
    shuffle_share: float  # Of the parents, what a shuffle fits whatever the bounds.
    least_batch_work: float  # Parents of one batch share their likelihood fits.


_BUDGETS = Budget(1.0, 8, np.inf, 0.0, 0.0), Budget(3.0, 4, 200_000_000, SHUFFLE_SHARE / 2, _MOST_BATCH_WORK)


def budget_of(dimensions: Dimensions) -> Budget:
    return _BUDGETS[dimensions.iterative]


def family_terms(dimensions: Dimensions, family: Family) -> int:
    return sum(count_terms(dimensions, family.degree, family.interactions))


@lru_cache(maxsize=256)
def terms_by_block(dimensions: Dimensions, family: Family) -> Floats:
    """The terms of an average parent."""
    return np.array(
        [
            sum(
                count * comb(block.size, held) / comb(family.predictors, held)
                for held, count in enumerate(count_terms(dimensions, block.degree, block.order), 1)
            )
            for block in family.blocks
        ]
    )


@lru_cache(maxsize=256)
def work_by_block(dimensions: Dimensions, rows: int, family: Family) -> Floats:
    """The work of an average parent. One with a wide category costs more than one without it saves."""
    widths, sizes = dimensions.widths, np.array([block.size for block in family.blocks])
    spread = np.std(widths) / np.mean(widths) * np.sqrt(1 / sizes - 1 / family.predictors)
    terms = terms_by_block(dimensions, family) * np.array([np.maximum(1 - spread, 0), 1 + spread])
    k = np.minimum(terms, most_terms(rows))
    steps = (100 * terms + 3 * k**2 + 0.035 * k**3).mean(axis=0) * (_WHOLE_FACTORS if max(widths) > 1 else 1)
    if dimensions.iterative:
        # A few steps fit the parent, and those of its eliminations are on ever fewer terms.
        steps = steps + ((3 + 0.25 * k) * likelihood_step_work(rows, k)).mean(axis=0)
    return np.asarray(400 + family_terms(dimensions, family) + steps)


def likelihood_step_work(rows: int, terms: Floats) -> Floats:
    """One step of Newton's method."""
    return np.asarray(rows * (6 + 0.6 * terms + 0.04 * terms**2) + 10 * terms**2 + 0.1 * terms**3)


def parents_work(dimensions: Dimensions, rows: int, family: Family, larger_than: float = 0.0) -> float:
    """The work of the parents that have over this many terms."""
    counts = np.array([float(block.stop - block.start) for block in family.blocks])
    return float(
        counts * (terms_by_block(dimensions, family) > larger_than) @ work_by_block(dimensions, rows, family)
    )


def rows_work(terms: int, rows: int) -> float:
    """A pass over the rows, and the correlations of the terms."""
    return 1e6 + terms * (1e4 + rows * (4 + 0.1 * min(terms, rows)) + terms * (10 + 0.04 * min(terms, rows)))


def screening_work(dimensions: Dimensions, rows: int) -> float:
    variables = sum(dimensions.widths)
    return 3e6 + rows * variables * (100 + 0.1 * variables)


@lru_cache(maxsize=32)
def batches(
    dimensions: Dimensions, rows: int, family: Family, least: float = _LEAST_BATCH_WORK
) -> tuple[list[tuple[int, int]], list[float]]:
    """Spans of parents and their work. They shrink towards the end, so that workers finish together."""
    left = parents_work(dimensions, rows, family)
    least = max(least, budget_of(dimensions).least_batch_work)
    ends, costs, filled = [0], [], 0.0
    for work, block in zip(work_by_block(dimensions, rows, family).tolist(), family.blocks, strict=True):
        position = block.start
        while position < block.stop:
            target = min(max(left / _BATCHES, least), _MOST_BATCH_WORK)
            taken = min(block.stop - position, int((target - filled) / work) + 1)
            position, filled = position + taken, filled + taken * work
            if filled >= target or position == family.parents:
                ends.append(position)
                costs.append(filled)
                left, filled = left - filled, 0.0
    return list(pairwise(ends)), costs
