"""The exact search as a procedure."""

from dataclasses import dataclass

import numpy as np

from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers
from modelsearch.method.ranking import rank
from modelsearch.options import SearchOptions
from modelsearch.procedures.exact.proofs import SubsetSearch, search_subsets, search_winner
from modelsearch.procedures.procedure import Procedure, Sample
from modelsearch.procedures.selection import Candidate, Ranking, Selection

_SMALL_POOL = 12


@dataclass(frozen=True, repr=False, kw_only=True)
class SubsetSelection(Selection):
    proof: SubsetSearch


@dataclass(frozen=True)
class BestSubsets(Procedure):
    """Branch and bound over every subset of the family's terms."""

    options: SearchOptions
    interruptible = True

    def run(self, sample: Sample, workers: Workers) -> SubsetSelection:
        task = sample.task
        found = search_subsets(task, self.options, workers)
        order, wins = rank(task.problem.rows, found.models.sizes, found.models.sse)
        # Past the top, a place among the models that happen to be kept is no rank, so those go by size.
        names = {number: f"S{len(found.models.terms_of(number))}" for number in found.best_by_size}
        names |= {number: f"E{place}" for place, number in enumerate(order[: self.options.top].tolist(), 1)}
        ranking = Ranking(task, found.models, order[np.isin(order, list(names))], wins, names.__getitem__)
        return SubsetSelection(
            winner=ranking.best,
            ranking=ranking,
            ordinary=found.ordinary,
            best_by_size=found.best_by_size,
            proved=found.proved,
            stopped=found.stopped,
            proof=found,
        )

    def winner(self, task: Task, bar: float = np.inf) -> Candidate | None:
        return search_winner(task, self.options, bar)[0]

    def score(self, task: Task, bar: float) -> tuple[float, float]:
        winner, work = search_winner(task, self.options, bar)
        return winner.score if winner else np.inf, work

    def is_quick(self, task: Task) -> bool:
        return len(task.pool.products) <= _SMALL_POOL
