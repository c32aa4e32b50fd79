"""The ceiling model, whose SSE no subset of a node can beat: leaving a term out of it.

A term whose sums rounding has blurred has no effect and is never swept out. That only weakens bounds.
"""

from math import sqrt

from modelsearch.arrays import Floats
from modelsearch.method.algebra.lanes import (
    LANES,
    add_product,
    load,
    repeat,
    root,
    store,
    subtract_product,
    where_less,
)
from modelsearch.method.compiling import inlined, kernel
from modelsearch.procedures.exact.path import (
    CEILING_EFFECT,
    CEILING_NOISE,
    CEILING_PRECISION,
    CEILING_SLOPE,
    CEILING_VIF,
    Path,
)
from modelsearch.procedures.exact.rows import BLOCK, combine

# A VIF that has cancelled by less than this keeps about nine digits, and costs are trusted to six.
_MOST_CANCELLATION = 1e7
DISCOUNT = 1 - 1e-6


@inlined
def clear_ceiling(path: Path, k: int) -> None:
    """Start with no ceiling model: every term is blurred."""
    level = path.levels[k]
    level.ceiling_sse, level.source, level.inverse = 0.0, k, -1
    level.first_pivot = level.last_pivot = len(path.levels)
    for vector in range(CEILING_VIF, CEILING_PRECISION + 1):
        for term in range(len(path.inside)):
            path.vectors[k, vector, term] = 0.0


@inlined
def sweep_out(path: Path, k: int, term: int) -> None:
    level = path.levels[k]
    before, after, last = path.vectors[level.source], path.vectors[k], level.last_pivot
    if not before[CEILING_NOISE, term] < _MOST_CANCELLATION * before[CEILING_VIF, term]:
        return
    scale = 1 / sqrt(before[CEILING_VIF, term])
    start = path.inverses[level.inverse * len(path.inside) + int(term) :]
    combine(path.pivots[last:], start, path.pivots[level.first_pivot : last], term, scale)
    effect = before[CEILING_SLOPE, term] * scale
    effects, growth = repeat(effect), repeat(before[CEILING_NOISE, term] * scale * scale)
    for column in range(0, before.shape[1] & -BLOCK, LANES):
        row = load(path.pivots, last, column)
        store(after, CEILING_VIF, column, subtract_product(load(before, CEILING_VIF, column), row, row))
        store(
            after, CEILING_SLOPE, column, subtract_product(load(before, CEILING_SLOPE, column), row, effects)
        )
        store(
            after, CEILING_NOISE, column, add_product(load(before, CEILING_NOISE, column), row * row, growth)
        )
    level.ceiling_sse += DISCOUNT * effect * effect
    level.source, level.last_pivot = k, last + 1


@kernel
def fold_pivots(path: Path, k: int, inverse: int) -> None:
    """Write out the free terms' rows as inverse number `inverse`, so that later sweeps start from there."""
    level, count = path.levels[k], len(path.inside)
    pivots = path.pivots[level.first_pivot : level.last_pivot]
    for index in range(level.free):
        term = path.free[k, index]
        combine(
            path.inverses[inverse * count + term :],
            path.inverses[level.inverse * count + term :],
            pivots,
            term,
            1.0,
        )
    level.inverse, level.first_pivot = inverse, level.last_pivot


@inlined
def standardise_ceiling(vectors: Floats) -> None:
    for column in range(0, vectors.shape[1] & -BLOCK, LANES):
        vif, noise = load(vectors, CEILING_VIF, column), load(vectors, CEILING_NOISE, column)
        precision = where_less(noise, repeat(_MOST_CANCELLATION) * vif, repeat(1.0) / root(vif), repeat(0.0))
        store(vectors, CEILING_PRECISION, column, precision)
        store(vectors, CEILING_EFFECT, column, precision * load(vectors, CEILING_SLOPE, column))
