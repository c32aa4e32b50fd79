"""One item of work: some subtrees, searched for a fixed number of nodes."""

from typing import NamedTuple

import numpy as np

from modelsearch.engine.checkpoint import Arrays
from modelsearch.engine.exact.path import new_path
from modelsearch.engine.exact.space import Search
from modelsearch.engine.exact.targets import Targets
from modelsearch.engine.exact.tree import Harvest, Subtrees, explore
from modelsearch.method.state import new_workspace

MOST_FOUND = 1024


class Item(NamedTuple):
    roots: Subtrees
    targets: Targets
    budget: int


def run_item(search: Search, item: Item) -> Arrays:
    """The nodes visited and roots started, the subsets found and their SSE, and the subtrees left."""
    space, known = search.space, item.targets
    count, depth = len(space.forced), space.largest + 1
    targets = known._replace(lowest=known.lowest.copy(), means=known.means.copy(), reach=np.empty(depth))
    harvest = Harvest(
        counts=np.zeros(3, np.int64),
        subsets=np.empty((MOST_FOUND, count), np.bool_),
        sse=np.empty(MOST_FOUND),
        left=Subtrees(np.empty((depth, count), np.uint8), np.empty(depth), np.empty(depth)),
    )
    work, path = new_workspace(search.problem, space.largest), new_path(search)
    started = explore(
        search.problem, search.constraints, space, targets, work, path, item.roots, item.budget, harvest
    )
    nodes, found, left = harvest.counts
    return (
        np.array([nodes, started]),
        harvest.subsets[:found].copy(),
        harvest.sse[:found].copy(),
        *(array[:left].copy() for array in harvest.left),
    )
