"""Taking consecutive parents through the steps, in compiled code."""

from math import inf, nan
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.engine.lattice import Cursor, Pruning, cut_below, is_cut, list_terms, step_back
from modelsearch.method.compiling import entry_point
from modelsearch.method.references import by_reference
from modelsearch.method.rules import OUTCLASSED, SELECTED, SKIPPED
from modelsearch.method.state import Constraints, Problem, Workspace
from modelsearch.method.steps import is_outclassed, run_steps


class Batch(NamedTuple):
    """How consecutive parents ended. `terms` holds the selected models end to end; others have size 0."""

    status: Ints
    removed: Ints
    eliminated: Ints
    sizes: Ints
    sse: Floats
    wald: Floats
    terms: Ints

    @classmethod
    def empty(cls, count: int, largest: int) -> "Batch":
        removed, eliminated, sizes = np.empty((3, count), np.uint16)
        terms = np.empty(count * largest, np.uint16)
        return cls(
            np.empty(count, np.uint8), removed, eliminated, sizes, np.empty(count), np.empty(count), terms
        )


@entry_point
def run_parents(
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
