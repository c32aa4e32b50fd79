"""The depth-first search of subtrees. Each subset is the floor model of exactly one node."""

from math import inf
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.engine.exact.bounds import narrow
from modelsearch.engine.exact.ceiling import clear_ceiling, sort_by_cost, sweep_out
from modelsearch.engine.exact.floor import (
    clear_floor,
    is_inflated,
    keep_last_terms,
    may_be_significant,
    sweep_in,
)
from modelsearch.engine.exact.judging import judge, list_terms
from modelsearch.engine.exact.path import Path
from modelsearch.engine.exact.refitting import refit
from modelsearch.engine.exact.space import Space
from modelsearch.engine.exact.targets import Targets, aim, tighten
from modelsearch.method.algebra.factors import orthogonalise
from modelsearch.method.compiling import entry_point, inlined, kernel
from modelsearch.method.rules import DEPENDENT_NORM
from modelsearch.method.state import Constraints, Problem, Workspace

OUT, FREE, IN = range(3)
NODES, FOUND, LEFT = range(3)


class Subtrees(NamedTuple):
    """Each has every term OUT, FREE or IN, a bound on its geometric means, and a share of the whole tree."""

    states: Ints
    bounds: Floats
    shares: Floats


class Harvest(NamedTuple):
    """The admissible subsets found and the subtrees left unfinished. `counts` are NODES, FOUND and LEFT."""

    counts: Ints
    subsets: Flags
    sse: Floats
    left: Subtrees


@entry_point
def explore(
    problem: Problem,
    constraints: Constraints | None,
    space: Space,
    targets: Targets,
    work: Workspace,
    path: Path,
    roots: Subtrees,
    budget: int,
    harvest: Harvest,
) -> int:
    """Search the roots in turn, for about `budget` nodes. Returns how many were started."""
    counts = harvest.counts
    aim(space, targets)
    for root in range(len(roots.shares)):
        if counts[NODES] >= budget or counts[FOUND] == len(harvest.sse):
            return root
        top = k = _enter(problem, constraints, space, path, roots, root)
        # A call always gets past its first root, however small the budget.
        stuck = root == 0
        while True:
            if _is_open(problem, space, path, k, top, targets.reach, counts):
                if stuck or (counts[NODES] < budget and counts[FOUND] < len(harvest.sse)):
                    stuck = False
                    _descend(constraints, space, path, k, _choose(constraints, path, k))
                    k += 1
                    counts[NODES] += 1
                    if _visit(problem, constraints, space, targets, work, path, k, harvest):
                        _shed(path, k, space.bars, path.levels[k - 1].term)
                    else:
                        path.levels[k].free = 0
                    continue
                _hand_back(space, path, k, roots.bounds[root], harvest)
            if k == top:
                break
            k -= 1
            _ascend(constraints, space, path, k)
    return len(roots.shares)


@kernel
def _enter(
    problem: Problem, constraints: Constraints | None, space: Space, path: Path, roots: Subtrees, root: int
) -> int:
    """Rebuild the path down to a root, and return its level."""
    clear_floor(problem, path)
    path.levels[0].owed = k = 0
    for term in range(len(path.inside)):
        path.inside[term], path.wanted[term] = False, space.forced[term]
        path.levels[0].owed += space.forced[term]
    for term in range(len(path.inside)):
        if roots.states[root, term] == IN:
            path.levels[k].term = term
            _take_in(constraints, space, path, k)
            k += 1
    level = path.levels[k]
    level.free, level.smallest, level.largest = 0, 0, space.largest
    level.ceiling_sse, level.share = 0.0, roots.shares[root]
    for term in range(len(path.inside)):
        if roots.states[root, term] == FREE:
            path.free[k, level.free], path.costs[k, level.free] = term, 0.0
            level.free += 1
    level.blurred = level.free
    clear_ceiling(path, k)
    return k


@inlined
def _is_open(
    problem: Problem, space: Space, path: Path, k: int, top: int, reach: Floats, counts: Ints
) -> bool:
    level = path.levels[k]
    while level.free and narrow(space, path, k, reach):
        if level.largest == k + 1:
            keep_last_terms(path, k)
            return bool(level.free)
        inverse = 0 if k == top else path.levels[k - 1].inverse + 1
        room = inverse * len(path.inside) < len(path.ceiling.inverses)
        if not (level.blurred and room and _worth_refitting(problem, k, level.free, level.largest)):
            return True
        refit(problem, path, k, inverse)
        sort_by_cost(path, k)
        counts[NODES] += k + level.free
    return False


@inlined
def _worth_refitting(problem: Problem, k: int, free: int, largest: int) -> bool:
    """Not if the ceiling has a term for every row, or if visiting all of the subsets is quicker."""
    if k + free >= problem.rows - 1:
        return False
    nodes = ways = 1.0
    for taken in range(1, min(largest - k, 12)):
        ways *= (free - taken + 1) / taken
        nodes += ways
    return nodes > 4 * (k + free)


@inlined
def _choose(constraints: Constraints | None, path: Path, k: int) -> int:
    """Where the term to branch on is in the list: one that is owed, else the one most missed."""
    level = path.levels[k]
    if constraints is not None and level.owed:
        for index in range(level.free):
            if path.wanted[path.free[k, index]]:
                return index
    chosen = level.free - 1
    if level.blurred and level.floor_error < inf:
        most = 0.0
        for index in range(level.free):
            term = path.free[k, index]
            gain = path.floor.slopes[k, term] ** 2 / (abs(path.floor.diagonal[k, term]) + 1e-9)
            if gain > most:
                chosen, most = index, gain
    return int(chosen)


@inlined
def _descend(constraints: Constraints | None, space: Space, path: Path, k: int, chosen: int) -> None:
    level, child = path.levels[k], path.levels[k + 1]
    level.term = path.free[k, chosen]
    may_leave = level.ceiling_sse + path.costs[k, chosen] <= level.reach and not path.wanted[level.term]
    level.free -= 1
    for index in range(chosen, level.free):
        path.free[k, index], path.costs[k, index] = path.free[k, index + 1], path.costs[k, index + 1]
    for index in range(level.free):
        path.free[k + 1, index], path.costs[k + 1, index] = path.free[k, index], path.costs[k, index]
    path.levels[k + 1] = level
    if may_leave:
        child.share = level.share * (level.largest - k) / (level.free + 2)
        level.share -= child.share
    else:
        level.free = 0
    _take_in(constraints, space, path, k)


@inlined
def _take_in(constraints: Constraints | None, space: Space, path: Path, k: int) -> None:
    term = path.levels[k].term
    path.inside[term] = True
    owed = path.levels[k].owed - (path.wanted[term] > 0)
    if constraints is not None:
        for other in range(len(path.inside)):
            if space.needs[term, other]:
                owed += not (path.wanted[other] or path.inside[other])
                path.wanted[other] += 1
    path.levels[k + 1].owed = owed
    sweep_in(space, path, k)


@inlined
def _ascend(constraints: Constraints | None, space: Space, path: Path, k: int) -> None:
    """Back at level k, leave out the term that was taken in."""
    level = path.levels[k]
    path.inside[level.term] = False
    if constraints is not None:
        for other in range(len(path.inside)):
            path.wanted[other] -= space.needs[level.term, other]
    if level.free and level.largest > k + 1:
        sweep_out(path, k, level.term)
        if constraints is not None:
            _shed(path, k, space.takes, level.term)
        sort_by_cost(path, k)


@inlined
def _shed(path: Path, k: int, table: Flags, cause: int) -> None:
    """Leave out the free terms in a row of the table. If one of them is wanted, that closes the node."""
    level, kept = path.levels[k], 0
    for index in range(level.free if level.largest > k else 0):
        term = path.free[k, index]
        if not table[cause, term]:
            path.free[k, kept] = term
            kept += 1
        elif path.wanted[term]:
            level.free = 0
            return
        else:
            sweep_out(path, k, term)
    if kept < level.free:
        level.free = kept
        sort_by_cost(path, k)


@inlined
def _visit(
    problem: Problem,
    constraints: Constraints | None,
    space: Space,
    targets: Targets,
    work: Workspace,
    path: Path,
    k: int,
    harvest: Harvest,
) -> bool:
    """Record level k's floor model if it matters. False if no larger subset that holds it is admissible."""
    level = path.levels[k]
    if (
        constraints is not None
        and constraints.vif_limit
        and is_inflated(space, path, k, constraints.vif_limit)
    ):
        return False
    sse, extensible = level.floor_sse - level.floor_error, True
    if sse <= targets.exact_limit:
        harvest.counts[NODES] += k
        if not orthogonalise(problem, work, list_terms(space, work, path.inside), DEPENDENT_NORM):
            return False
        sse = work.matrix[0, 0]
        # The steps would eliminate any term added to an exact fit.
        extensible = level.owed > 0 or sse > problem.exact_limit
    if not level.owed and sse <= targets.reach[k] and may_be_significant(problem, space, path, k):
        harvest.counts[NODES] += k
        sse = judge(problem, constraints, space, work, path.inside, targets.exact_limit)
        if 0 <= sse <= targets.reach[k]:
            found = harvest.counts[FOUND]
            for term in range(len(path.inside)):
                harvest.subsets[found, term] = path.inside[term]
            harvest.sse[found], harvest.counts[FOUND] = sse, found + 1
            tighten(space, targets, k, sse)
    return bool(extensible)


@kernel
def _hand_back(space: Space, path: Path, k: int, known_bound: float, harvest: Harvest) -> None:
    level, left, row = path.levels[k], harvest.left, harvest.counts[LEFT]
    for term in range(len(path.inside)):
        left.states[row, term] = np.uint8(IN if path.inside[term] else OUT)
    for index in range(level.free):
        left.states[row, path.free[k, index]] = FREE
    bound = inf
    for size in range(level.smallest, level.largest + 1):
        bound = min(bound, path.lower[size] * space.mean_multipliers[size])
    left.bounds[row], left.shares[row] = max(bound, known_bound), level.share
    harvest.counts[LEFT] = row + 1
