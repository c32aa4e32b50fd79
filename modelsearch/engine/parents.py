"""Generating consecutive parents and taking each through the steps, in compiled code."""

from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.engine.problem import Task
from modelsearch.method.compiling import entry_point, inlined
from modelsearch.method.family import Parent
from modelsearch.method.pool import Membership
from modelsearch.method.rules import SELECTED
from modelsearch.method.state import Constraints, Problem, Workspace, new_workspace
from modelsearch.method.steps import run_steps


class Batch(NamedTuple):
    """How consecutive parents ended. `terms` holds the selected models end to end; others have size 0."""

    status: Ints
    removed: Ints
    eliminated: Ints
    sizes: Ints
    sse: Floats
    wald: Floats
    terms: Ints


class _Cursor(NamedTuple):
    """The current parent: `place` is its degree, order and size, and `mask` its subset as bits."""

    predictors: int
    interactions: int
    max_predictors: int
    place: Ints
    subset: Ints
    mask: Ints


def run_batch(task: Task, start: int, stop: int, work: Workspace | None = None) -> Batch:
    family, count = task.family, stop - start
    largest = task.pool.largest_parent
    batch = Batch(
        status=np.empty(count, np.uint8),
        removed=np.empty(count, np.uint16),
        eliminated=np.empty(count, np.uint16),
        sizes=np.empty(count, np.uint16),
        sse=np.empty(count),
        wald=np.empty(count),
        terms=np.empty(count * min(largest, task.problem.most_terms), np.uint16),
    )
    first = family.parent(start)
    cursor = _Cursor(
        family.predictors,
        family.interactions,
        family.max_predictors,
        np.array([first.degree, first.order, len(first.subset)]),
        np.array(first.subset + (0,) * (family.max_predictors - len(first.subset))),
        np.zeros(len(task.pool.membership.predictors), np.uint64),
    )
    work = new_workspace(task.problem, largest) if work is None else work
    used = _run_parents(task.problem, task.constraints, task.pool.membership, cursor, work, batch)
    return batch._replace(terms=batch.terms[:used].copy())


def parent_terms(task: Task, parent: Parent) -> Ints:
    """A parent's terms, in term order."""
    held = np.array([set(owners) <= set(parent.subset) for owners in task.pool.owners])
    held &= (task.pool.membership.degree <= parent.degree) & (task.pool.membership.order <= parent.order)
    return np.flatnonzero(held if task.constraints is None else held | task.constraints.forced)


@entry_point
def _run_parents(
    problem: Problem,
    constraints: Constraints | None,
    membership: Membership,
    cursor: _Cursor,
    work: Workspace,
    batch: Batch,
) -> int:
    used = 0
    for index in range(len(batch.status)):
        size = _list_terms(constraints, membership, cursor, work)
        status, removed, eliminated, sse = run_steps(problem, constraints, work, size)
        k = size - removed - eliminated if status == SELECTED else 0
        batch.status[index], batch.removed[index], batch.eliminated[index] = status, removed, eliminated
        batch.sizes[index], batch.sse[index] = k, sse
        batch.wald[index] = work.wald[0] if k and sse and eliminated else np.nan
        for position in range(k):
            batch.terms[used + position] = work.terms[k - position]
        used += k
        _advance(cursor)
    return used


@inlined
def _list_terms(
    constraints: Constraints | None, membership: Membership, cursor: _Cursor, work: Workspace
) -> int:
    degree, order, held, pool = cursor.place[0], cursor.place[1], work.present, len(work.present)
    for word in range(len(cursor.mask)):
        cursor.mask[word] = 0
    for index in range(cursor.place[2]):
        cursor.mask[cursor.subset[index] >> 6] |= np.uint64(1) << np.uint64(cursor.subset[index] & 63)
    for term in range(pool):
        held[term] = (membership.degree[term] <= degree) & (membership.order[term] <= order)
    for word in range(len(cursor.mask)):
        outside = ~cursor.mask[word]
        for term in range(pool):
            held[term] &= not membership.predictors[word, term] & outside
    size = 0
    for term in range(pool - 1, -1, -1):
        work.terms[size + 1] = term
        size += held[term] if constraints is None else held[term] and not constraints.forced[term]
    if constraints is not None:
        # Step 4 starts from the last position, so it removes other terms in favour of forced ones.
        for term in range(pool - 1, -1, -1):
            work.terms[size + 1] = term
            size += constraints.forced[term]
    return size


@inlined
def _advance(cursor: _Cursor) -> None:
    """Step to the next parent: by subset, then size, then order, then degree."""
    place, subset = cursor.place, cursor.subset
    moving = place[2] - 1
    while moving >= 0 and subset[moving] == cursor.predictors - place[2] + moving:
        moving -= 1
    if moving >= 0:
        subset[moving] += 1
    else:
        moving, subset[0] = 0, 0
        place[2] += 1
        if place[2] > cursor.max_predictors:
            place[1] += 1
            if place[1] > cursor.interactions:
                place[0], place[1] = place[0] + 1, 0
            place[2] = place[1] + 1
    for index in range(moving + 1, place[2]):
        subset[index] = subset[index - 1] + 1
