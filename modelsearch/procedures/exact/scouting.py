"""Short searches near the best subsets so far. They prove nothing, but better bounds shorten the proof."""

import numpy as np

from modelsearch.arrays import Flags
from modelsearch.procedures.exact.space import Search
from modelsearch.procedures.exact.subtrees import FREE, IN, OUT, Subtrees

PATIENCE = 300
_MOST_FIXED = 0.9
_NEWCOMERS = 10, 30


def neighbourhoods(search: Search, centres: Flags, count: int, seed: int) -> Subtrees:
    """Each fixes a random part of one centre, and frees the rest of it and some other terms."""
    space, random = search.space, np.random.default_rng(seed)
    if not len(centres):
        centres = np.zeros((1, len(space.forced)), np.bool_)
    members = random.choice(centres, count)
    draws = random.random(members.shape)
    fixed = members & (draws < random.uniform(0, _MOST_FIXED, (count, 1)))
    free = members | space.forced | (draws * draws.shape[1] < random.uniform(*_NEWCOMERS, (count, 1)))
    if space.linked:
        free |= free @ space.needs
    free &= ~(search.problem.constant | (fixed.astype(np.float32) @ space.bars > 0))
    return Subtrees(
        np.where(fixed, IN, np.where(free, FREE, OUT)).astype(np.uint8), np.zeros(count), np.zeros(count)
    )
