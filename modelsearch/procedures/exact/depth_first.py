"""One item of work: a depth-first search below some nodes. Each subset is the floor of exactly one node."""

from typing import Any, NamedTuple

import numpy as np

from modelsearch.arrays import Arrays, Flags, Floats, Ints
from modelsearch.method.algebra.factors import orthogonalise
from modelsearch.method.compiling import entry_point, inlined
from modelsearch.method.rules import DEPENDENT_NORM
from modelsearch.method.state import Problem, Workspace, new_workspace
from modelsearch.procedures.exact.admissibility import admissible, list_terms
from modelsearch.procedures.exact.bounds import stays_open
from modelsearch.procedures.exact.branching import choose, descend, give_back
from modelsearch.procedures.exact.ceiling import fold_pivots
from modelsearch.procedures.exact.floor import is_inflated, may_be_significant, standardise_floor
from modelsearch.procedures.exact.incumbents import Cutoffs
from modelsearch.procedures.exact.nodes import Nodes, enter, write_down
from modelsearch.procedures.exact.stack import Basis, Records, Scratch, Stack, new_buffers, spare_inverse
from modelsearch.procedures.exact.subsets import Space, SubsetProblem

_FEWEST_CANDIDATES = 32
_MOST_CANDIDATES = 1024
_CURSOR = np.dtype(
    [
        ("budget", np.int64),  # The nodes allowed in all,
        ("patience", np.int64),  # and for one root.
        ("nodes", np.int64),
        ("started", np.int64),  # How many roots.
        ("stop", np.int64),  # The count of nodes at which the current root is given up.
        ("top", np.int64),  # The current root's level,
        ("k", np.int64),  # and the current node's.
        ("summed", np.bool_),  # Whether the current node has a bound for each size.
        ("candidates", np.int64),
        ("left", np.int64),
    ],
    align=True,
)


class Item(NamedTuple):
    """With less `patience` for one root than `budget` for all, what is left unfinished is dropped."""

    roots: Nodes
    cutoffs: Cutoffs
    budget: int
    patience: int


class Findings(NamedTuple):
    """`counts` are the nodes visited and the roots started. The last three are the open nodes left."""

    counts: Ints
    subsets: Flags
    sse: Floats
    states: Ints
    bounds: Floats
    shares: Floats


def run_item(search: SubsetProblem, item: Item) -> Arrays:
    """The tree pauses to have its candidates judged, which tightens its cutoffs."""
    problem, space, cutoffs = search.problem, search.space, item.cutoffs
    count, depth = len(space.forced), space.largest + 1 if item.patience == item.budget else 0
    work, buffers = new_workspace(problem, space.largest), new_buffers(search)
    cursors, candidates = (
        new_cursors(item.budget, item.patience),
        np.empty((_MOST_CANDIDATES, count), np.bool_),
    )
    left = Nodes(np.empty((depth, count), np.uint8), np.empty(depth), np.empty(depth))
    cursor, found, room = cursors[0], [], _FEWEST_CANDIDATES
    while True:
        paused = explore(
            problem,
            space,
            cutoffs.reach(search),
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
        cutoffs = cutoffs.tightened(search, subsets.sum(axis=1), sse)
        room = min(room + room // 2, _MOST_CANDIDATES)
    unfinished = slice(cursor["left"])
    return (
        np.array([cursor["nodes"], cursor["started"]]),
        *map(np.concatenate, zip(*found, strict=True)),
        left.states[unfinished],
        np.maximum(left.bounds[unfinished], item.roots.bounds[cursor["started"] - 1]),
        left.shares[unfinished],
    )


def new_cursors(budget: int, patience: int) -> Records:
    cursors = np.zeros(1, _CURSOR)
    cursors["budget"], cursors["patience"], cursors["k"] = budget, patience, -1
    return cursors


@entry_point
def explore(
    problem: Problem,
    space: Space,
    reach: Floats,
    work: Workspace,
    stack: Stack,
    scratch: Scratch,
    basis: Basis,
    roots: Nodes,
    cursors: Records,
    candidates: Flags,
    left: Nodes,
) -> bool:
    """Search the roots in turn for subsets within reach. True if it paused with `candidates` full.

    When the budget runs out, the open nodes of the stack are written to `left`, unless that has no rows.
    """
    cursor = cursors[0]
    leaving = nothing = scratch.hopeless[:0]
    cursor.candidates = 0
    while True:
        if cursor.k < cursor.top:
            root = cursor.started
            if root == len(roots.shares) or cursor.nodes >= cursor.budget:
                return False
            cursor.top = cursor.k = enter(
                problem.response_correlations, space, stack, roots.states[root], roots.shares[root]
            )
            cursor.started, cursor.stop, leaving = (
                root + 1,
                min(cursor.budget, cursor.nodes + cursor.patience),
                nothing,
            )
        if stays_open(problem, space, reach, stack, scratch, basis, cursor, leaving):
            if cursor.candidates == len(candidates):
                return True
            k = cursor.k
            if cursor.nodes < cursor.stop:
                stack.levels[k].nodes = cursor.nodes = cursor.nodes + 1
                descend(space, stack, k, choose(stack, k))
                cursor.k = k + 1
                if not _visit(problem, space, reach, work, stack, cursor, candidates):
                    stack.levels[k + 1].free = 0
                leaving = space.bars[stack.levels[k].term]
                continue
            if len(left.shares):
                write_down(
                    space.mean_multipliers,
                    stack,
                    scratch.lower if cursor.summed else reach[:0],
                    k,
                    left,
                    cursor.left,
                )
                cursor.left += 1
        if _climb(space, stack, cursor):
            leaving = space.takes[stack.levels[cursor.k].term]


@inlined
def _visit(
    problem: Problem,
    space: Space,
    reach: Floats,
    work: Workspace,
    stack: Stack,
    cursor: Any,
    candidates: Flags,
) -> bool:
    """Put the floor model forward if it may matter. False if no subset that adds to it is admissible."""
    k = cursor.k
    level = stack.levels[k]
    if space.vif_limit and is_inflated(space, stack, k):
        return False
    sse, extensible = level.floor_sse - level.floor_error, True
    if sse <= space.exact_limit:
        cursor.nodes += k
        if not orthogonalise(
            problem, work, list_terms(space.listing, work.terms, stack.inside), DEPENDENT_NORM
        ):
            return False
        sse = work.matrix[0, 0]
        # The steps would eliminate any term added to an exact fit.
        extensible = level.owed > 0 or sse > problem.exact_limit
    if not level.owed and sse <= reach[k] and may_be_significant(space, stack, k):
        for term in range(len(stack.inside)):
            candidates[cursor.candidates, term] = stack.inside[term]
        cursor.candidates += 1
        cursor.nodes += k
    if level.largest > k + 1:
        standardise_floor(stack.vectors[k], level.floor_error)
    return bool(extensible and level.largest > k)


@inlined
def _climb(space: Space, stack: Stack, cursor: Any) -> bool:
    """Go up to the next level that is not closed. False if the root is finished."""
    cursor.k -= 1
    while cursor.k >= cursor.top:
        level = stack.levels[cursor.k]
        give_back(space, stack, cursor.k)
        if level.free:
            # If the first branch was long, the second will probably repay shorter sweeps.
            if cursor.nodes - level.nodes > 2 * level.free and level.last_pivot - level.first_pivot > 3:
                inverse = spare_inverse(stack, cursor.k, cursor.top)
                if inverse >= 0:
                    fold_pivots(stack, cursor.k, inverse)
            return True
        cursor.k -= 1
    return False
