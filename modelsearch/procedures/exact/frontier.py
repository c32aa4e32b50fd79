"""The subtrees that are still to be searched, and how a round shares them out."""

from collections.abc import Iterable

import numpy as np

from modelsearch.arrays import Flags, Ints
from modelsearch.procedures.exact.subtrees import FREE, OUT, Subtrees

_ROOTS_PER_ITEM = 256
# Past this many subtrees the smallest go first, which finishes them faster than new ones appear.
_CROWDED = 8192


def whole_tree(usable: Flags) -> Subtrees:
    return Subtrees(np.where(usable, FREE, OUT).astype(np.uint8)[None, :], np.zeros(1), np.ones(1))


def deal(frontier: Subtrees, hands: int) -> tuple[list[Subtrees], Subtrees]:
    """Up to `hands` lists of roots, and the subtrees that wait. The lowest bounds go first."""
    free = np.count_nonzero(frontier.states == FREE, axis=1)
    order = np.argsort(free, stable=True) if len(free) > _CROWDED else np.lexsort((-free, frontier.bounds))
    dealt, waiting = np.split(order, [hands * _ROOTS_PER_ITEM])
    hands = min(hands, len(dealt))
    return [pick(frontier, dealt[hand::hands]) for hand in range(hands)], pick(frontier, waiting)


def pick(subtrees: Subtrees, which: Ints | slice) -> Subtrees:
    return Subtrees(subtrees.states[which], subtrees.bounds[which], subtrees.shares[which])


def join(parts: Iterable[Subtrees]) -> Subtrees:
    return Subtrees(*map(np.concatenate, zip(*parts, strict=True)))
