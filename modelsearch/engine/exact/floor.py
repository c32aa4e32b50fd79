"""The floor model: taking a term in, and the cheap tests that spare most subsets the full steps.

Its sums come from cross-products. Every test allows for `floor_error` and, in doubt, lets a subset by.
"""

from math import inf, sqrt

from modelsearch.engine.exact.path import Path
from modelsearch.engine.exact.rows import BLOCK, combine
from modelsearch.engine.exact.space import Space
from modelsearch.method.algebra.factors import ROUNDING
from modelsearch.method.algebra.lanes import LANES, load, repeat, store, subtract_product
from modelsearch.method.compiling import inlined
from modelsearch.method.state import Problem

# Past this error, first-order error bounds no longer hold.
_UNTRUSTED = 1e-3


@inlined
def clear_floor(problem: Problem, path: Path) -> None:
    for term in range(len(path.inside)):
        path.floor.diagonal[0, term] = 1.0
        path.floor.slopes[0, term] = problem.response_correlations[term]
    path.levels[0].floor_sse, path.levels[0].floor_error = 1.0, ROUNDING


@inlined
def sweep_in(space: Space, path: Path, k: int) -> None:
    """Fit level k + 1 from level k and its `term`."""
    level, child, floor = path.levels[k], path.levels[k + 1], path.floor
    term = level.term
    pivot = floor.diagonal[k, term]
    child.floor_sse, child.floor_error = 0.0, inf
    if not pivot > 2 * level.floor_error:
        return
    scale = 1 / sqrt(pivot)
    combine(floor.pivots, k, space.correlations, term, floor.pivots, 0, k, term, scale)
    # With this entry, the rank-one update also writes the sweep's own row and column.
    floor.pivots[k, term] = (pivot - 1) * scale
    effect = floor.slopes[k, term] * scale
    for column in range(0, floor.pivots.shape[1] & -BLOCK, LANES):
        row = load(floor.pivots, k, column)
        store(floor.diagonal, k + 1, column, subtract_product(load(floor.diagonal, k, column), row, row))
        store(
            floor.slopes, k + 1, column, subtract_product(load(floor.slopes, k, column), row, repeat(effect))
        )
    floor.diagonal[k + 1, term] = -scale * scale
    inflation = 1.0
    for above in range(k + 1):
        inflation -= floor.diagonal[k + 1, path.levels[above].term]
    error = ROUNDING * sqrt(k + 2.0) * inflation
    if error < _UNTRUSTED:
        child.floor_sse, child.floor_error = level.floor_sse - effect * effect, error


@inlined
def least_effect(problem: Problem, sse: float, size: int) -> float:
    """The least that a significant term lowers the root of SSE by, in a model of this size and SSE."""
    if sse <= problem.exact_limit or sse <= 0:
        return 0.0
    return float(problem.critical_t[size] * sqrt(sse / (problem.rows - size - 1)) * (1 - 1e-6))


@inlined
def may_be_significant(problem: Problem, space: Space, path: Path, k: int) -> bool:
    level = path.levels[k]
    error = level.floor_error
    needed = least_effect(problem, level.floor_sse - error, k) * (1 - error) - 2 * error
    if not needed > 0:
        return True
    for above in range(k - 1, -1, -1):
        term = path.levels[above].term
        if (
            space.tested[term]
            and path.floor.slopes[k, term] ** 2 < -(needed**2) * path.floor.diagonal[k, term]
        ):
            return False
    return True


@inlined
def is_inflated(space: Space, path: Path, k: int, vif_limit: float) -> bool:
    """Whether a VIF is over the limit. More terms only raise it."""
    limit = vif_limit * (1 + 1e-6 + 2 * path.levels[k].floor_error)
    for above in range(k):
        term = path.levels[above].term
        if space.exposed[term] and -path.floor.diagonal[k, term] > limit:
            return True
    return False


@inlined
def keep_last_terms(path: Path, k: int) -> None:
    """With room for one more term, only those that bring SSE within reach stay free."""
    level = path.levels[k]
    error = level.floor_error
    excess, kept = level.floor_sse - error - level.reach, 0
    if not excess > 0:
        return
    for index in range(level.free):
        term = path.free[k, index]
        path.free[k, kept], path.costs[k, kept] = term, path.costs[k, index]
        kept += (abs(path.floor.slopes[k, term]) + error) ** 2 >= excess * (
            path.floor.diagonal[k, term] - error
        )
    level.free = kept
