"""The depth-first search of subtrees. Each subset is the floor model of exactly one node."""

from typing import Any

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.method.algebra.factors import orthogonalise
from modelsearch.method.compiling import entry_point, inlined
from modelsearch.method.rules import DEPENDENT_NORM
from modelsearch.method.state import Problem, Workspace
from modelsearch.procedures.exact.ceiling import fold_pivots
from modelsearch.procedures.exact.floor import is_inflated, may_be_significant, standardise_floor
from modelsearch.procedures.exact.judging import list_terms
from modelsearch.procedures.exact.moves import choose, descend, give_back
from modelsearch.procedures.exact.path import Basis, Path, Records, Scratch, spare_inverse
from modelsearch.procedures.exact.pruning import stays_open
from modelsearch.procedures.exact.space import Space
from modelsearch.procedures.exact.subtrees import Subtrees, enter, write_down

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
    path: Path,
    scratch: Scratch,
    basis: Basis,
    roots: Subtrees,
    cursors: Records,
    candidates: Flags,
    left: Subtrees,
) -> bool:
    """Search the roots in turn for subsets within reach. True if it paused with `candidates` full.

    When the budget runs out, the open nodes of the path are written to `left`, unless that has no rows.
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
                problem.response_correlations, space, path, roots.states[root], roots.shares[root]
            )
            cursor.started, cursor.stop, leaving = (
                root + 1,
                min(cursor.budget, cursor.nodes + cursor.patience),
                nothing,
            )
        if stays_open(problem, space, reach, path, scratch, basis, cursor, leaving):
            if cursor.candidates == len(candidates):
                return True
            k = cursor.k
            if cursor.nodes < cursor.stop:
                path.levels[k].nodes = cursor.nodes = cursor.nodes + 1
                descend(space, path, k, choose(path, k))
                cursor.k = k + 1
                if not _visit(problem, space, reach, work, path, cursor, candidates):
                    path.levels[k + 1].free = 0
                leaving = space.bars[path.levels[k].term]
                continue
            if len(left.shares):
                write_down(
                    space.mean_multipliers,
                    path,
                    scratch.lower if cursor.summed else reach[:0],
                    k,
                    left,
                    cursor.left,
                )
                cursor.left += 1
        if _climb(space, path, cursor):
            leaving = space.takes[path.levels[cursor.k].term]


@inlined
def _visit(
    problem: Problem, space: Space, reach: Floats, work: Workspace, path: Path, cursor: Any, candidates: Flags
) -> bool:
    """Put the floor model forward if it may matter. False if no subset that adds to it is admissible."""
    k = cursor.k
    level = path.levels[k]
    if space.vif_limit and is_inflated(space, path, k):
        return False
    sse, extensible = level.floor_sse - level.floor_error, True
    if sse <= space.exact_limit:
        cursor.nodes += k
        if not orthogonalise(
            problem, work, list_terms(space.listing, work.terms, path.inside), DEPENDENT_NORM
        ):
            return False
        sse = work.matrix[0, 0]
        # The steps would eliminate any term added to an exact fit.
        extensible = level.owed > 0 or sse > problem.exact_limit
    if not level.owed and sse <= reach[k] and may_be_significant(space, path, k):
        for term in range(len(path.inside)):
            candidates[cursor.candidates, term] = path.inside[term]
        cursor.candidates += 1
        cursor.nodes += k
    if level.largest > k + 1:
        standardise_floor(path.vectors[k], level.floor_error)
    return bool(extensible and level.largest > k)


@inlined
def _climb(space: Space, path: Path, cursor: Any) -> bool:
    """Go up to the next level that is not closed. False if the root is finished."""
    cursor.k -= 1
    while cursor.k >= cursor.top:
        level = path.levels[cursor.k]
        give_back(space, path, cursor.k)
        if level.free:
            # If the first branch was long, the second will probably repay shorter sweeps.
            if cursor.nodes - level.nodes > 2 * level.free and level.last_pivot - level.first_pivot > 3:
                inverse = spare_inverse(path, cursor.k, cursor.top)
                if inverse >= 0:
                    fold_pivots(path, cursor.k, inverse)
            return True
        cursor.k -= 1
    return False
