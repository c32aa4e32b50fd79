"""The floor model: taking a term in, and the cheap tests that spare most subsets the full steps.

Its sums come from cross-products. Every test allows for `floor_error` and, in doubt, lets a subset by.
"""

from math import inf, sqrt

from modelsearch.arrays import Floats
from modelsearch.method.algebra.factors import ROUNDING
from modelsearch.method.algebra.lanes import (
    LANES,
    load,
    magnitude,
    most,
    repeat,
    root,
    store,
    subtract_product,
    where_less,
)
from modelsearch.method.compiling import inlined
from modelsearch.procedures.exact.pivoting import BLOCK, combine
from modelsearch.procedures.exact.stack import (
    FLOOR_DEVIATION,
    FLOOR_DIAGONAL,
    FLOOR_EFFECT,
    FLOOR_SLOPE,
    Stack,
)
from modelsearch.procedures.exact.subsets import Space

# Past this error, first-order error bounds no longer hold.
_UNTRUSTED = 1e-3
# A sum counts as precise when it is this many times its possible error.
PRECISE = 1e6


@inlined
def clear_floor(response_correlations: Floats, stack: Stack) -> None:
    for term in range(len(response_correlations)):
        stack.vectors[0, FLOOR_DIAGONAL, term] = 1.0
        stack.vectors[0, FLOOR_SLOPE, term] = response_correlations[term]
    stack.levels[0].floor_sse, stack.levels[0].floor_error = 1.0, ROUNDING


@inlined
def sweep_in(correlations: Floats, stack: Stack, k: int) -> None:
    """Fit level k + 1 from level k and its `term`."""
    level, child, before, after = stack.levels[k], stack.levels[k + 1], stack.vectors[k], stack.vectors[k + 1]
    term = level.term
    pivot = before[FLOOR_DIAGONAL, term]
    child.floor_sse, child.floor_error = 0.0, inf
    if not pivot > 2 * level.floor_error:
        return
    scale = 1 / sqrt(pivot)
    combine(stack.pivots[k:], correlations[term:], stack.pivots[:k], term, scale)
    # With this entry, the rank-one update also writes the sweep's own row and column.
    stack.pivots[k, term] = (pivot - 1) * scale
    effect = before[FLOOR_SLOPE, term] * scale
    for column in range(0, before.shape[1] & -BLOCK, LANES):
        row = load(stack.pivots, k, column)
        store(after, FLOOR_DIAGONAL, column, subtract_product(load(before, FLOOR_DIAGONAL, column), row, row))
        store(
            after,
            FLOOR_SLOPE,
            column,
            subtract_product(load(before, FLOOR_SLOPE, column), row, repeat(effect)),
        )
    after[FLOOR_DIAGONAL, term] = -scale * scale
    inflation = 1.0
    for above in range(k + 1):
        inflation -= after[FLOOR_DIAGONAL, stack.levels[above].term]
    error = ROUNDING * sqrt(k + 2.0) * inflation
    if error < _UNTRUSTED:
        child.floor_sse, child.floor_error = level.floor_sse - effect * effect, error


@inlined
def standardise_floor(vectors: Floats, error: float) -> None:
    """A term whose sums are not precise gets no deviation."""
    zero, one = repeat(0.0), repeat(1.0)
    for column in range(0, vectors.shape[1] & -BLOCK, LANES):
        diagonal = load(vectors, FLOOR_DIAGONAL, column)
        scale = one / root(magnitude(diagonal) + repeat(error))
        store(vectors, FLOOR_EFFECT, column, load(vectors, FLOOR_SLOPE, column) * scale)
        deviation = scale * most(zero - diagonal, one)
        store(
            vectors,
            FLOOR_DEVIATION,
            column,
            where_less(repeat(PRECISE * error), magnitude(diagonal), deviation, zero),
        )


@inlined
def may_be_significant(space: Space, stack: Stack, k: int) -> bool:
    level, vectors = stack.levels[k], stack.vectors[k]
    error = level.floor_error
    needed = space.least_effects[k] * sqrt(level.floor_sse - error) * (1 - 1e-6 - error) - 2 * error
    if not (needed > 0 and level.floor_sse - error > space.exact_limit):
        return True
    for above in range(k - 1, -1, -1):
        term = stack.levels[above].term
        if (
            space.tested[0, term]
            and vectors[FLOOR_SLOPE, term] ** 2 < -(needed**2) * vectors[FLOOR_DIAGONAL, term]
        ):
            return False
    return True


@inlined
def is_inflated(space: Space, stack: Stack, k: int) -> bool:
    """Whether a VIF is over the limit. More terms only raise it."""
    limit = space.vif_limit * (1 + 1e-6 + 2 * stack.levels[k].floor_error)
    for above in range(k):
        term = stack.levels[above].term
        if space.exposed[term] and -stack.vectors[k, FLOOR_DIAGONAL, term] > limit:
            return True
    return False


@inlined
def keep_last_terms(stack: Stack, k: int, reach: float) -> None:
    """With room for one more term, only those that bring SSE within reach stay free."""
    level, vectors = stack.levels[k], stack.vectors[k]
    error = level.floor_error
    excess, kept = level.floor_sse - error - reach, 0
    if not excess > 0:
        return
    for index in range(level.free):
        term = stack.free[k, kept] = stack.free[k, index]
        kept += (abs(vectors[FLOOR_SLOPE, term]) + error) ** 2 >= excess * (
            vectors[FLOOR_DIAGONAL, term] - error
        )
    level.free = kept
