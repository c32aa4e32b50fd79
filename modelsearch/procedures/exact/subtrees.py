"""A node written down, so that any worker can take it up."""

from math import inf
from typing import NamedTuple

from modelsearch.arrays import Floats, Ints
from modelsearch.method.compiling import kernel
from modelsearch.procedures.exact.ceiling import clear_ceiling
from modelsearch.procedures.exact.floor import clear_floor, standardise_floor
from modelsearch.procedures.exact.moves import take_in
from modelsearch.procedures.exact.path import Path
from modelsearch.procedures.exact.space import Space

OUT, FREE, IN = range(3)


class Subtrees(NamedTuple):
    """Each has every term OUT, FREE or IN, a bound on its geometric means, and a share of the whole tree."""

    states: Ints
    bounds: Floats
    shares: Floats


@kernel
def enter(response_correlations: Floats, space: Space, path: Path, states: Ints, share: float) -> int:
    """Rebuild the path down to a subtree's root, and return its level."""
    clear_floor(response_correlations, path)
    path.levels[0].owed = k = 0
    for term in range(len(states)):
        path.inside[term], path.wanted[term] = False, space.forced[term]
        path.levels[0].owed += space.forced[term]
    for term in range(len(states)):
        if states[term] == IN:
            path.levels[k].term = term
            take_in(space, path, k)
            k += 1
    level = path.levels[k]
    level.free, level.smallest, level.largest, level.share = 0, 0, space.largest, share
    for term in range(len(states)):
        if states[term] == FREE:
            path.free[k, level.free] = term
            level.free += 1
    standardise_floor(path.vectors[k], level.floor_error)
    clear_ceiling(path, k)
    return k


@kernel
def write_down(
    mean_multipliers: Floats, path: Path, lower: Floats, k: int, subtrees: Subtrees, row: int
) -> None:
    """`lower` bounds the SSE of each size, or is empty."""
    level = path.levels[k]
    for term in range(len(path.inside)):
        subtrees.states[row, term] = IN if path.inside[term] else OUT
    for index in range(level.free):
        subtrees.states[row, path.free[k, index]] = FREE
    bound = inf
    for size in range(level.smallest, level.largest + 1):
        bound = min(bound, (lower[size] if len(lower) else level.ceiling_sse) * mean_multipliers[size])
    subtrees.bounds[row], subtrees.shares[row] = bound, level.share
