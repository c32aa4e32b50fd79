"""Open nodes, written down so that any worker can take them up, and how a round shares them out."""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.method.compiling import kernel
from modelsearch.procedures.exact.branching import take_in
from modelsearch.procedures.exact.ceiling import clear_ceiling
from modelsearch.procedures.exact.floor import clear_floor, standardise_floor
from modelsearch.procedures.exact.stack import Stack
from modelsearch.procedures.exact.subsets import Space

OUT, FREE, IN = range(3)
_ROOTS_PER_ITEM = 256
# Past this many nodes the smallest go first, which finishes them faster than new ones appear.
_CROWDED = 8192


class Nodes(NamedTuple):
    """Each has every term OUT, FREE or IN, a bound on its geometric means, and a share of the whole tree."""

    states: Ints
    bounds: Floats
    shares: Floats


@kernel
def enter(response_correlations: Floats, space: Space, stack: Stack, states: Ints, share: float) -> int:
    """Rebuild the stack down to a subtree's root, and return its level."""
    clear_floor(response_correlations, stack)
    stack.levels[0].owed = k = 0
    for term in range(len(states)):
        stack.inside[term], stack.wanted[term] = False, space.forced[term]
        stack.levels[0].owed += space.forced[term]
    for term in range(len(states)):
        if states[term] == IN:
            stack.levels[k].term = term
            take_in(space, stack, k)
            k += 1
    level = stack.levels[k]
    level.free, level.smallest, level.largest, level.share = 0, 0, space.largest, share
    for term in range(len(states)):
        if states[term] == FREE:
            stack.free[k, level.free] = term
            level.free += 1
    standardise_floor(stack.vectors[k], level.floor_error)
    clear_ceiling(stack, k)
    return k


@kernel
def write_down(mean_multipliers: Floats, stack: Stack, lower: Floats, k: int, nodes: Nodes, row: int) -> None:
    """`lower` bounds the SSE of each size, or is empty."""
    level = stack.levels[k]
    for term in range(len(stack.inside)):
        nodes.states[row, term] = IN if stack.inside[term] else OUT
    for index in range(level.free):
        nodes.states[row, stack.free[k, index]] = FREE
    bound = inf
    for size in range(level.smallest, level.largest + 1):
        bound = min(bound, (lower[size] if len(lower) else level.ceiling_sse) * mean_multipliers[size])
    nodes.bounds[row], nodes.shares[row] = bound, level.share


def whole_tree(usable: Flags) -> Nodes:
    return Nodes(np.where(usable, FREE, OUT).astype(np.uint8)[None, :], np.zeros(1), np.ones(1))


def deal(frontier: Nodes, hands: int) -> tuple[list[Nodes], Nodes]:
    """Up to `hands` lists of roots, and the nodes that wait. The lowest bounds go first."""
    free = np.count_nonzero(frontier.states == FREE, axis=1)
    order = np.argsort(free, stable=True) if len(free) > _CROWDED else np.lexsort((-free, frontier.bounds))
    dealt, waiting = np.split(order, [hands * _ROOTS_PER_ITEM])
    hands = min(hands, len(dealt))
    return [pick(frontier, dealt[hand::hands]) for hand in range(hands)], pick(frontier, waiting)


def pick(nodes: Nodes, which: Ints | slice) -> Nodes:
    return Nodes(nodes.states[which], nodes.bounds[which], nodes.shares[which])


def join(parts: Iterable[Nodes]) -> Nodes:
    return Nodes(*map(np.concatenate, zip(*parts, strict=True)))
