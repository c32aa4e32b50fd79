"""Finding only the winner of a family, as folds and shuffles do, by skipping parents that cannot give it.

No model inside a parent fits better than all of the parent's terms together. If even those, charged for
one term only, lose on all eight criteria to a model already found, the parent and all below it are skipped.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.engine.lattice import Pruning
from modelsearch.engine.models import Models
from modelsearch.engine.parents import Batch
from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers
from modelsearch.method.costs import batches, work_by_block
from modelsearch.method.criteria import multipliers
from modelsearch.method.rules import SKIPPED, TIE
from modelsearch.method.state import reused_workspace

# The table of skipped parents has a byte for each subset.
_MOST_PREDICTORS = 24
_BATCH_WORK = 1e8


class PrunedSearch(NamedTuple):
    """Selected models in the order of their parents, repeats and all, and the work that it took to find them."""

    models: Models
    work: float


def find_contenders(task: Task, cutoff: float = np.inf) -> PrunedSearch:
    """Among them is every model that wins a criterion, if its SSE / SST is within `cutoff`."""
    family, problem, largest = task.family, task.problem, task.pool.largest_parent
    work = reused_workspace(problem, largest)
    work.cutoff[0] = cutoff
    cut = np.zeros(
        (family.degree, 2**family.predictors) if family.predictors <= _MOST_PREDICTORS else (0, 0), np.uint8
    )
    pruning = Pruning(_reach(problem.rows, min(largest, problem.most_terms)), cut)
    spans = batches(task.pool.dimensions, problem.rows, family, _BATCH_WORK)[0][::-1]
    results = Workers().map(lambda _, span: task.run_batch(*span, work, pruning), None, spans)
    found = [Batch(*result) for result in results][::-1]
    status, sizes, sse, terms = (
        np.concatenate([getattr(batch, name) for batch in found])
        for name in ("status", "sizes", "sse", "terms")
    )
    starts = np.concatenate([[0], np.cumsum(sizes[sizes > 0], dtype=np.int64)])
    visited = np.add.reduceat(status != SKIPPED, [block.start for block in family.blocks], dtype=int)
    spent = visited @ work_by_block(task.pool.dimensions, problem.rows, family)
    return PrunedSearch(Models(starts, terms, sse[sizes > 0]), float(spent))


@lru_cache(maxsize=64)
def _reach(rows: int, largest: int) -> Floats:
    """By number of terms, how many times a model's SSE one of a single term may have and still win a criterion."""
    by_size = multipliers(rows, np.arange(max(largest, 1) + 1) + 1)
    return np.asarray(np.fmax.reduce(by_size / by_size[1], axis=1) * (1 + 4 * TIE))
