"""Forward selection, backward elimination and stepwise regression on all of the family's terms."""

from dataclasses import dataclass

import numpy as np

from modelsearch.engine.family_search import search_parents
from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers
from modelsearch.method.ranking import rank
from modelsearch.procedures.procedure import Procedure, Sample
from modelsearch.procedures.selection import Candidate, Ranking, Selection
from modelsearch.procedures.stepwise_path import StepwisePath, follow_path


@dataclass(frozen=True, repr=False, kw_only=True)
class StepwiseSelection(Selection):
    """The model takes `place` in a `field` with the ordinary search's, and may be the `same_as` one of those."""

    method: str
    path: StepwisePath
    place: int | None
    field: int
    same_as: str | None


@dataclass(frozen=True)
class Stepwise(Procedure):
    """`method` is forward, backward or stepwise."""

    method: str

    def run(self, sample: Sample, workers: Workers) -> StepwiseSelection:
        task, path = sample.task, follow_path(sample.task, self.method, self.kernels)
        ordinary = search_parents(task, workers)
        ranking, models = Ranking.of(ordinary), ordinary.models
        sizes, sse, winner, place, same_as = models.sizes, models.sse, None, None, None
        if not path.failure:
            alike = np.flatnonzero((sizes == len(path.terms)) & np.isclose(sse, path.sse, rtol=1e-6, atol=0))
            number = next((n for n in alike.tolist() if models.terms_of(n) == path.terms), len(models))
            if number == len(models):
                sizes, sse = np.append(sizes, len(path.terms)), np.append(sse, path.sse)
            else:
                same_as = ordinary.model_name(number)
            order, wins = rank(task.problem.rows, sizes, sse)
            winner = Candidate.of(task, path.terms, path.sse, self.method, int(wins[number]))
            place = int(np.argmax(order == number)) + 1
        return StepwiseSelection(
            winner=winner,
            ranking=ranking,
            ordinary=ordinary,
            method=self.method,
            path=path,
            place=place,
            field=len(sse),
            same_as=same_as,
        )

    def winner(self, task: Task, bar: float = np.inf) -> Candidate | None:
        path = follow_path(task, self.method, self.kernels)
        return None if path.failure else Candidate.of(task, path.terms, path.sse)
