"""One item of work: some subtrees, searched for a fixed number of nodes."""

from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Arrays, Flags, Floats, Ints
from modelsearch.method.state import new_workspace
from modelsearch.procedures.exact.judging import admissible
from modelsearch.procedures.exact.path import new_buffers
from modelsearch.procedures.exact.space import Search
from modelsearch.procedures.exact.subtrees import Subtrees
from modelsearch.procedures.exact.targets import Targets
from modelsearch.procedures.exact.tree import explore, new_cursors

_FEWEST_CANDIDATES = 32
_MOST_CANDIDATES = 1024


class Item(NamedTuple):
    """With less `patience` for one root than `budget` for all, what is left unfinished is dropped."""

    roots: Subtrees
    targets: Targets
    budget: int
    patience: int


class Harvest(NamedTuple):
    """`counts` are the nodes visited and the roots started. The last three are the subtrees left."""

    counts: Ints
    subsets: Flags
    sse: Floats
    states: Ints
    bounds: Floats
    shares: Floats


def run_item(search: Search, item: Item) -> Arrays:
    """The tree pauses to have its candidates judged, which tightens its targets."""
    problem, space, targets = search.problem, search.space, item.targets
    count, depth = len(space.forced), space.largest + 1 if item.patience == item.budget else 0
    work, buffers = new_workspace(problem, space.largest), new_buffers(search)
    cursors, candidates = (
        new_cursors(item.budget, item.patience),
        np.empty((_MOST_CANDIDATES, count), np.bool_),
    )
    left = Subtrees(np.empty((depth, count), np.uint8), np.empty(depth), np.empty(depth))
    cursor, found, room = cursors[0], [], _FEWEST_CANDIDATES
    while True:
        paused = explore(
            problem,
            space,
            targets.reach(search),
            work,
            *buffers,
            item.roots,
            cursors,
            candidates[:room],
            left,
        )
        subsets, sse = admissible(search, work, candidates[: cursor["candidates"]])
        found.append((subsets, sse))
        if not paused:
            break
        targets = targets.tightened(search, subsets.sum(axis=1), sse)
        room = min(room + room // 2, _MOST_CANDIDATES)
    unfinished = slice(cursor["left"])
    return (
        np.array([cursor["nodes"], cursor["started"]]),
        *map(np.concatenate, zip(*found, strict=True)),
        left.states[unfinished],
        np.maximum(left.bounds[unfinished], item.roots.bounds[cursor["started"] - 1]),
        left.shares[unfinished],
    )
