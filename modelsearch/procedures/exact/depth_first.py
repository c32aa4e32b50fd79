"""One item of work: a depth-first search below some nodes. Each subset is the floor of exactly one node."""

from typing import Any, NamedTuple

import numpy as np

from modelsearch.arrays import Arrays, Flags, Floats, Ints
from modelsearch.method.algebra.factors import orthogonalise
from modelsearch.method.compiling import entry_point, inlined, kernel
from modelsearch.method.references import by_reference
from modelsearch.method.rules import DEPENDENT_NORM, SELECTED
from modelsearch.method.state import Constraints, Problem, Workspace, fitted_sse, new_workspace
from modelsearch.method.steps import run_steps
from modelsearch.procedures.exact.bounds import stays_open
from modelsearch.procedures.exact.branching import choose, descend, give_back
from modelsearch.procedures.exact.ceiling import fold_pivots
from modelsearch.procedures.exact.cutoffs import Cutoffs, tighten
from modelsearch.procedures.exact.floor import is_inflated, may_be_significant, standardise_floor
from modelsearch.procedures.exact.nodes import Nodes, enter, pick, write_down
from modelsearch.procedures.exact.stack import Records, RefitSpace, Scratch, Stack, new_buffers, spare_inverse
from modelsearch.procedures.exact.subsets import Space, SubsetProblem

_MOST_FOUND = 1024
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
        ("found", np.int64),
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
    problem, _, space = search
    count, depth = len(space.forced), space.largest + 1 if item.patience == item.budget else 0
    cursors = np.zeros(1, _CURSOR)
    cursors["budget"], cursors["patience"], cursors["k"] = item.budget, item.patience, -1
    subsets, sse = np.empty((_MOST_FOUND, count), np.bool_), np.empty(_MOST_FOUND)
    left = Nodes(np.empty((depth, count), np.uint8), np.empty(depth), np.empty(depth))
    work, cutoffs = new_workspace(problem, space.largest), item.cutoffs.copy()
    nodes, started, found, unfinished = _explore(
        *search, cutoffs, work, *new_buffers(search), item.roots, cursors, subsets, sse, left
    )
    states, bounds, shares = pick(left, slice(unfinished))
    bounds = np.maximum(bounds, item.roots.bounds[started - 1])
    return np.array([nodes, started]), subsets[:found], sse[:found], states, bounds, shares


@entry_point
def _explore(
    problem: Problem,
    constraints: Constraints,
    space: Space,
    cutoffs: Cutoffs,
    work: Workspace,
    stack: Stack,
    scratch: Scratch,
    basis: RefitSpace,
    roots: Nodes,
    cursors: Records,
    subsets: Flags,
    sse: Floats,
    left: Nodes,
) -> tuple[int, int, int, int]:
    """Search the roots in turn. Counts the nodes, the roots started, the `subsets` found and those `left`.

    When the budget or the room for subsets runs out, the open nodes are written to `left`, if it has rows.
    """
    problem, constraints, work = by_reference(problem), by_reference(constraints), by_reference(work)
    space, cutoffs, stack = by_reference(space), by_reference(cutoffs), by_reference(stack)
    scratch, basis = by_reference(scratch), by_reference(basis)
    cursor, reach = cursors[0], cutoffs.reach
    leaving = nothing = scratch.hopeless[:0]
    while True:
        if cursor.k < cursor.top:
            root = cursor.started
            if root == len(roots.shares) or cursor.nodes >= cursor.budget:
                return cursor.nodes, cursor.started, cursor.found, cursor.left
            cursor.top = cursor.k = enter(
                problem.response_correlations, space, stack, roots.states[root], roots.shares[root]
            )
            cursor.started, leaving = root + 1, nothing
            cursor.stop = min(cursor.budget, cursor.nodes + cursor.patience)
        if stays_open(problem, space, reach, stack, scratch, basis, cursor, leaving):
            k = cursor.k
            if cursor.nodes < cursor.stop:
                stack.levels[k].nodes = cursor.nodes = cursor.nodes + 1
                descend(space, stack, k, choose(stack, k))
                cursor.k = k + 1
                if _visit(problem, constraints, space, reach, work, stack, cursor):
                    _judge(problem, constraints, space, cutoffs, work, stack.inside, cursor, subsets, sse)
                leaving = space.bars[stack.levels[k].term]
                continue
            if len(left.shares):
                lower = scratch.lower if cursor.summed else reach[:0]
                write_down(space.mean_multipliers, stack, lower, k, left, cursor.left)
                cursor.left += 1
        if _climb(space, stack, cursor):
            leaving = space.takes[stack.levels[cursor.k].term]


@inlined
def _visit(
    problem: Problem,
    constraints: Constraints,
    space: Space,
    reach: Floats,
    work: Workspace,
    stack: Stack,
    cursor: Any,
) -> bool:
    """Whether the floor model may matter. Closes the node if no subset that adds to it is admissible."""
    k = cursor.k
    level = stack.levels[k]
    free, level.free = level.free, 0
    if space.vif_limit and is_inflated(space, stack, k):
        return False
    sse, extensible = level.floor_sse - level.floor_error, True
    if sse <= space.exact_limit:
        cursor.nodes += k
        if not orthogonalise(problem, work, _list_terms(constraints, work, stack.inside), DEPENDENT_NORM):
            return False
        sse = fitted_sse(work)
        # The steps would eliminate any term added to an exact fit.
        extensible = level.owed > 0 or sse > problem.exact_limit
    if level.largest > k + 1:
        standardise_floor(stack.vectors[k], level.floor_error)
    level.free = free if extensible and level.largest > k else 0
    return bool(not level.owed and sse <= reach[k] and may_be_significant(space, stack, k))


@kernel
def _judge(
    problem: Problem,
    constraints: Constraints,
    space: Space,
    cutoffs: Cutoffs,
    work: Workspace,
    inside: Flags,
    cursor: Any,
    subsets: Flags,
    sse: Floats,
) -> None:
    """The method's own steps have the last word: keep the subset if they remove nothing from it."""
    k, row = _list_terms(constraints, work, inside), cursor.found
    cursor.nodes += k
    status, removed, eliminated, share = run_steps(problem, constraints, work, k)
    if status != SELECTED or removed or eliminated:
        return
    for term in range(len(inside)):
        subsets[row, term] = inside[term]
    sse[row], cursor.found = share if share > space.exact_limit else 0.0, row + 1
    if cursor.found == len(sse):
        cursor.budget = cursor.stop = cursor.nodes
    tighten(space, cutoffs, k, sse[row])


@inlined
def _list_terms(constraints: Constraints, work: Workspace, inside: Flags) -> int:
    size = 0
    for term in constraints.step_order:
        work.terms[size + 1] = term
        size += inside[term]
    return size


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
