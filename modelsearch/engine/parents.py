"""Taking consecutive parents through the steps, in compiled code."""

from functools import singledispatch
from math import inf, nan
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.engine.lattice import Cursor, Pruning, cut_below, is_cut, list_terms, step_back
from modelsearch.engine.problem import Task
from modelsearch.method.compiling import entry_point
from modelsearch.method.family import Parent
from modelsearch.method.references import by_reference
from modelsearch.method.rules import OUTCLASSED, SELECTED, SKIPPED
from modelsearch.method.state import Constraints, Problem, Workspace, kernel_constraints, reused_workspace
from modelsearch.method.steps import is_outclassed, run_steps

_NO_PRUNING = Pruning(np.zeros(0), np.zeros((0, 0), np.uint8))


class Batch(NamedTuple):
    """How consecutive parents ended. `terms` holds the selected models end to end; others have size 0."""

    status: Ints
    removed: Ints
    eliminated: Ints
    sizes: Ints
    sse: Floats
    wald: Floats
    terms: Ints


def run_batch(
    task: Task, start: int, stop: int, work: Workspace | None = None, pruning: Pruning = _NO_PRUNING
) -> Batch:
    count, largest = stop - start, task.pool.largest_parent
    batch = Batch(
        status=np.empty(count, np.uint8),
        removed=np.empty(count, np.uint16),
        eliminated=np.empty(count, np.uint16),
        sizes=np.empty(count, np.uint16),
        sse=np.empty(count),
        wald=np.empty(count),
        terms=np.empty(count * min(largest, task.problem.most_terms), np.uint16),
    )
    work = reused_workspace(task.problem, largest) if work is None else work
    unused = fill_batch(task, Cursor.at(task.family, task.pool.membership, stop - 1), pruning, work, batch)
    return batch._replace(terms=batch.terms[unused:].copy())


@singledispatch
def fill_batch(task: Task, cursor: Cursor, pruning: Pruning, work: Workspace, batch: Batch) -> int:
    """Returns where the terms start. A task that is not one of least squares registers its own kernel."""
    constraints = kernel_constraints(task.constraints, task.problem)
    return _run_parents(task.problem, constraints, cursor, pruning, work, batch)


def parent_terms(task: Task, parent: Parent) -> Ints:
    """A parent's terms, in term order."""
    subset = {task.pool.searched[member] for member in parent.subset}
    held = np.array([set(owners) <= subset for owners in task.pool.owners])
    held &= (task.pool.membership.degree <= parent.degree) & (task.pool.membership.order <= parent.order)
    return np.flatnonzero(held if task.constraints is None else held | task.constraints.forced)


@entry_point
def _run_parents(
    problem: Problem,
    constraints: Constraints,
    cursor: Cursor,
    pruning: Pruning,
    work: Workspace,
    batch: Batch,
) -> int:
    """From the last parent to the first, so that each comes before the parents that it contains."""
    problem, constraints, cursor = by_reference(problem), by_reference(constraints), by_reference(cursor)
    pruning, work, batch = by_reference(pruning), by_reference(work), by_reference(batch)
    unused = len(batch.terms)
    for index in range(len(batch.status) - 1, -1, -1):
        status, size, removed, eliminated, sse = SKIPPED, 0, 0, 0, inf
        if not is_cut(pruning, cursor):
            size = list_terms(constraints, cursor, work)
            status, removed, eliminated, sse = run_steps(problem, constraints, work, size)
        k = size - removed - eliminated if status == SELECTED else 0
        batch.status[index], batch.removed[index], batch.eliminated[index] = status, removed, eliminated
        batch.sizes[index], batch.sse[index] = k, sse
        batch.wald[index] = work.wald[0] if k and sse and eliminated else nan
        for position in range(1, k + 1):
            batch.terms[unused - position] = work.terms[position]
        unused -= k
        if k and len(pruning.reach):
            work.cutoff[0] = min(work.cutoff[0], sse * pruning.reach[k])
        cuts = status == SKIPPED
        if status == OUTCLASSED and len(pruning.cut) and size <= problem.most_terms:
            # A smaller parent may keep terms that this one removed, so it takes a fit with all of them.
            likely_sse = sse * (problem.rows - size) / (problem.rows - size + removed)
            cuts = not removed or (
                likely_sse > work.cutoff[0]
                and is_outclassed(problem, work, list_terms(constraints, cursor, work))
            )
        if cuts:
            cut_below(pruning, cursor)
        step_back(cursor)
    return unused
