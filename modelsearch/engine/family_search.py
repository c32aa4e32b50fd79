"""Every parent of a family taken through the steps, in batches."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Arrays, Floats, Ints
from modelsearch.engine.models import ModelRegister, Models
from modelsearch.engine.parents import Batch
from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers
from modelsearch.method.costs import batches
from modelsearch.method.ftest import FTest


@dataclass(frozen=True)
class FamilySearch:
    """How each parent ended, in nine bytes. `model` numbers its entry in `models`, or is -1.

    `first_parents` and `wald` (the F statistic, or NaN) are by model.
    """

    task: Task
    status: Ints
    removed: Ints
    eliminated: Ints
    model: Ints
    models: Models
    first_parents: Ints
    wald: Floats

    def name(self, parent: int) -> str:
        return f"M{parent + 1}.{self.removed[parent]}.{self.eliminated[parent]}"

    def model_name(self, model: int) -> str:
        return self.name(self.first_parents[model])

    def wald_test(self, model: int) -> FTest | None:
        if np.isnan(f := float(self.wald[model])):
            return None
        problem, eliminated = self.task.problem, int(self.eliminated[self.first_parents[model]])
        unrestricted = len(self.models.terms_of(model)) + eliminated
        return FTest.of(f, eliminated, self.task.error_df(unrestricted), problem.alpha)


def search_parents(task: Task, workers: Workers) -> FamilySearch:
    count = task.family.parents
    status, model = np.empty(count, np.uint8), np.empty(count, np.int32)
    removed, eliminated = np.empty(count, np.uint16), np.empty(count, np.uint16)
    register = ModelRegister()
    first_parents, wald = [np.empty(0, int)], [np.empty(0)]
    spans, costs = batches(task.pool.dimensions, task.problem.rows, task.family)
    results = workers.map(_run_span, task, spans, f"Searching {count:,} parent models", costs)
    for result, (start, stop) in zip(results, spans, strict=True):
        batch = Batch(*result)
        status[start:stop], removed[start:stop] = batch.status, batch.removed
        eliminated[start:stop] = batch.eliminated
        model[start:stop], firsts = register.add(batch)
        first_parents.append(start + firsts)
        wald.append(batch.wald[firsts])
    return FamilySearch(
        task,
        status,
        removed,
        eliminated,
        model,
        register.models(),
        np.concatenate(first_parents),
        np.concatenate(wald),
    )


def _run_span(task: Task, span: tuple[int, int]) -> Arrays:
    return tuple(task.run_batch(*span))
