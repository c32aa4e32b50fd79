"""The ceiling model, whose SSE no subset of a node can beat: leaving a term out, and each term's cost.

A term whose sums rounding has blurred costs nothing and is never pivoted out. That only weakens bounds.
"""

from math import sqrt

from modelsearch.engine.exact.path import Path
from modelsearch.engine.exact.rows import BLOCK, combine
from modelsearch.method.algebra.lanes import (
    LANES,
    add_product,
    load,
    multiply,
    repeat,
    store,
    subtract_product,
)
from modelsearch.method.compiling import inlined

# A VIF that has cancelled by less than this keeps about nine digits, and costs are trusted to six.
_MOST_CANCELLATION = 1e7
DISCOUNT = 1 - 1e-6


@inlined
def is_sharp(path: Path, source: int, term: int) -> bool:
    return bool(path.ceiling.noise[source, term] < _MOST_CANCELLATION * path.ceiling.diagonal[source, term])


@inlined
def clear_ceiling(path: Path, k: int) -> None:
    """Start with no ceiling model: every term is blurred."""
    level = path.levels[k]
    level.source, level.inverse, level.first_pivot, level.last_pivot = k, -1, 0, 0
    for term in range(len(path.inside)):
        path.ceiling.diagonal[k, term] = path.ceiling.noise[k, term] = 0.0


@inlined
def sweep_out(path: Path, k: int, term: int) -> None:
    level, ceiling = path.levels[k], path.ceiling
    source, last = level.source, level.last_pivot
    if not is_sharp(path, source, term):
        return
    scale = 1 / sqrt(ceiling.diagonal[source, term])
    base_row = level.inverse * len(path.inside) + term
    combine(
        ceiling.pivots, last, ceiling.inverses, base_row, ceiling.pivots, level.first_pivot, last, term, scale
    )
    effect = ceiling.slopes[source, term] * scale
    effects, growth = repeat(effect), repeat(ceiling.noise[source, term] * scale * scale)
    for column in range(0, ceiling.pivots.shape[1] & -BLOCK, LANES):
        row = load(ceiling.pivots, last, column)
        store(ceiling.diagonal, k, column, subtract_product(load(ceiling.diagonal, source, column), row, row))
        store(ceiling.slopes, k, column, subtract_product(load(ceiling.slopes, source, column), row, effects))
        store(
            ceiling.noise,
            k,
            column,
            add_product(load(ceiling.noise, source, column), multiply(row, row), growth),
        )
    level.ceiling_sse += DISCOUNT * effect * effect
    level.source, level.last_pivot = k, last + 1


@inlined
def sort_by_cost(path: Path, k: int) -> None:
    """An insertion sort, since one pivot changes the order little."""
    level, free, costs = path.levels[k], path.free, path.costs
    source, blurred = level.source, 0
    for index in range(level.free):
        term = free[k, index]
        sharp = is_sharp(path, source, term)
        blurred += not sharp
        cost = DISCOUNT * path.ceiling.slopes[source, term] ** 2 / path.ceiling.diagonal[source, term]
        costs[k, index] = cost if sharp else 0.0
    level.blurred = blurred
    for index in range(1, level.free):
        term, cost, place = free[k, index], costs[k, index], index
        while place > 0 and costs[k, place - 1] > cost:
            free[k, place], costs[k, place] = free[k, place - 1], costs[k, place - 1]
            place -= 1
        free[k, place], costs[k, place] = term, cost
