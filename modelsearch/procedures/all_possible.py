"""The method's own procedure: all possible models, each taken through the steps, then the vote."""

from math import inf

from modelsearch.engine.family_search import search_parents
from modelsearch.engine.problem import Task
from modelsearch.engine.winner_search import find_contenders
from modelsearch.engine.workers import Workers
from modelsearch.method.costs import SHUFFLE_SHARE
from modelsearch.method.criteria import highest_sse, relative_multiplier
from modelsearch.procedures.procedure import Procedure, Sample
from modelsearch.procedures.selection import Candidate, Ranking, Selection


class AllPossibleModels(Procedure):
    def run(self, sample: Sample, workers: Workers) -> Selection:
        search = search_parents(sample.task, workers)
        ranking = Ranking.of(search)
        return Selection(winner=ranking.best, ranking=ranking, ordinary=search)

    def winner(self, task: Task, bar: float = inf) -> Candidate | None:
        return _pruned_winner(task, bar)[0]

    def score(self, task: Task, bar: float) -> tuple[float, float]:
        winner, work = _pruned_winner(task, bar)
        return winner.score if winner else inf, SHUFFLE_SHARE * work


def _pruned_winner(task: Task, bar: float) -> tuple[Candidate | None, float]:
    rows, work = task.problem.rows, 0.0
    if bar < inf:
        models, work = find_contenders(task, highest_sse(rows, bar))
        if all(
            sse * relative_multiplier(rows, k) > bar
            for k, sse in zip(models.sizes.tolist(), models.sse.tolist(), strict=True)
        ):
            return None, work
    # Some model reaches the bar, but the vote may yet go to one that does not.
    models, more = find_contenders(task)
    return Candidate.best_of(task, models), work + more
