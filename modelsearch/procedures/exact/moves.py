"""Moving along the path: taking a term in, leaving terms out, and keeping to the constraints."""

from math import inf

from modelsearch.arrays import Flags
from modelsearch.method.compiling import inlined
from modelsearch.procedures.exact.ceiling import DISCOUNT, standardise_ceiling, sweep_out
from modelsearch.procedures.exact.floor import sweep_in
from modelsearch.procedures.exact.path import CEILING_EFFECT, FLOOR_DIAGONAL, FLOOR_EFFECT, Path
from modelsearch.procedures.exact.space import Space


@inlined
def choose(path: Path, k: int) -> int:
    """The term to branch on: one that both models lean on, in the same direction.

    Leaving it out raises the ceiling's SSE and taking it in lowers the floor's, so both branches narrow.
    The weights gave the fewest nodes on pools of powers and products. A term that is owed, or that the
    floor seems to span already, goes first, since one of its branches closes at once.
    """
    level = path.levels[k]
    floor, ceiling = path.vectors[k], path.vectors[level.source]
    chosen, most, spanned = path.free[k, 0], 0.0, 2 * level.floor_error if level.floor_sse else -inf
    for index in range(level.free):
        term = path.free[k, index]
        if (level.owed and path.wanted[term]) or floor[FLOOR_DIAGONAL, term] < spanned:
            return int(term)
        low, high = floor[FLOOR_EFFECT, term], ceiling[CEILING_EFFECT, term]
        score = high * high + low * (0.6 * high + 0.15 * low)
        chosen = term if score > most else chosen
        most = max(most, score)
    return int(chosen)


@inlined
def descend(space: Space, path: Path, k: int, term: int) -> None:
    """Make level k + 1 the node with the term in. Level k is closed if it cannot do without it."""
    level, child = path.levels[k], path.levels[k + 1]
    level.term, kept = term, 0
    for index in range(level.free):
        path.free[k + 1, kept] = other = path.free[k, index]
        kept += other != term
    path.levels[k + 1] = level
    child.free = kept
    cost = DISCOUNT * path.vectors[level.source, CEILING_EFFECT, term] ** 2
    if level.ceiling_sse + cost <= level.reach and not path.wanted[term]:
        child.share = level.share * (level.largest - k) / (level.free + 1)
        level.share -= child.share
    else:
        level.free = 0
    take_in(space, path, k)


@inlined
def take_in(space: Space, path: Path, k: int) -> None:
    term = path.levels[k].term
    path.inside[term] = True
    owed = path.levels[k].owed - (path.wanted[term] > 0)
    if space.linked:
        for other in range(len(path.inside)):
            if space.needs[term, other]:
                owed += not (path.wanted[other] or path.inside[other])
                path.wanted[other] += 1
    path.levels[k + 1].owed = owed
    sweep_in(space.correlations, path, k)


@inlined
def give_back(space: Space, path: Path, k: int) -> None:
    term = path.levels[k].term
    path.inside[term] = False
    if space.linked:
        for other in range(len(path.inside)):
            path.wanted[other] -= space.needs[term, other]


@inlined
def shed(path: Path, k: int, leaving: Flags) -> None:
    """Leave out the marked free terms. Leaving out a wanted one closes the node."""
    level, kept, last_pivot = path.levels[k], 0, path.levels[k].last_pivot
    for index in range(level.free):
        term = path.free[k, kept] = path.free[k, index]
        if not leaving[term]:
            kept += 1
        elif path.wanted[term]:
            level.free = 0
            return
        elif level.largest > k + 1:
            sweep_out(path, k, term)
    level.free = kept
    if level.last_pivot > last_pivot:
        standardise_ceiling(path.vectors[k])
