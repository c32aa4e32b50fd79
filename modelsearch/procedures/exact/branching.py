"""Branching on a term: taking it in, leaving terms out, and keeping to the constraints."""

from math import inf

from modelsearch.arrays import Flags
from modelsearch.method.compiling import inlined
from modelsearch.procedures.exact.ceiling import DISCOUNT, standardise_ceiling, sweep_out
from modelsearch.procedures.exact.floor import sweep_in
from modelsearch.procedures.exact.stack import CEILING_EFFECT, FLOOR_DIAGONAL, FLOOR_EFFECT, Stack
from modelsearch.procedures.exact.subsets import Space


@inlined
def choose(stack: Stack, k: int) -> int:
    """The term to branch on: one that both models lean on, in the same direction.

    Leaving it out raises the ceiling's SSE and taking it in lowers the floor's, so both branches narrow.
    The weights gave the fewest nodes on pools of powers and products. A term that is owed, or that the
    floor seems to span already, goes first, since one of its branches closes at once.
    """
    level = stack.levels[k]
    floor, ceiling = stack.vectors[k], stack.vectors[level.source]
    chosen, most, spanned = stack.free[k, 0], 0.0, 2 * level.floor_error if level.floor_sse else -inf
    for index in range(level.free):
        term = stack.free[k, index]
        if (level.owed and stack.wanted[term]) or floor[FLOOR_DIAGONAL, term] < spanned:
            return int(term)
        low, high = floor[FLOOR_EFFECT, term], ceiling[CEILING_EFFECT, term]
        score = high * high + low * (0.6 * high + 0.15 * low)
        chosen = term if score > most else chosen
        most = max(most, score)
    return int(chosen)


@inlined
def descend(space: Space, stack: Stack, k: int, term: int) -> None:
    """Make level k + 1 the node with the term in. Level k is closed if it cannot do without it."""
    level, child = stack.levels[k], stack.levels[k + 1]
    level.term, kept = term, 0
    for index in range(level.free):
        stack.free[k + 1, kept] = other = stack.free[k, index]
        kept += other != term
    stack.levels[k + 1] = level
    child.free = kept
    cost = DISCOUNT * stack.vectors[level.source, CEILING_EFFECT, term] ** 2
    if level.ceiling_sse + cost <= level.reach and not stack.wanted[term]:
        child.share = level.share * (level.largest - k) / (level.free + 1)
        level.share -= child.share
    else:
        level.free = 0
    take_in(space, stack, k)


@inlined
def take_in(space: Space, stack: Stack, k: int) -> None:
    term = stack.levels[k].term
    stack.inside[term] = True
    owed = stack.levels[k].owed - (stack.wanted[term] > 0)
    if space.linked:
        for other in range(len(stack.inside)):
            if space.needs[term, other]:
                owed += not (stack.wanted[other] or stack.inside[other])
                stack.wanted[other] += 1
    stack.levels[k + 1].owed = owed
    sweep_in(space.correlations, stack, k)


@inlined
def give_back(space: Space, stack: Stack, k: int) -> None:
    term = stack.levels[k].term
    stack.inside[term] = False
    if space.linked:
        for other in range(len(stack.inside)):
            stack.wanted[other] -= space.needs[term, other]


@inlined
def shed(stack: Stack, k: int, leaving: Flags) -> None:
    """Leave out the marked free terms. Leaving out a wanted one closes the node."""
    level, kept, last_pivot = stack.levels[k], 0, stack.levels[k].last_pivot
    for index in range(level.free):
        term = stack.free[k, kept] = stack.free[k, index]
        if not leaving[term]:
            kept += 1
        elif stack.wanted[term]:
            level.free = 0
            return
        elif level.largest > k + 1:
            sweep_out(stack, k, term)
    level.free = kept
    if level.last_pivot > last_pivot:
        standardise_ceiling(stack.vectors[k])
