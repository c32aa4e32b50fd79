"""The method's own procedure: all possible models, each taken through the steps, then the vote."""

from modelsearch.engine.family_search import search_parents
from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers
from modelsearch.procedures.procedure import Procedure, Sample
from modelsearch.procedures.selection import Candidate, Ranking, Selection


class AllPossibleModels(Procedure):
    def run(self, sample: Sample, workers: Workers) -> Selection:
        search = search_parents(sample.task, workers)
        ranking = Ranking.of(search)
        return Selection(winner=ranking.best, ranking=ranking, ordinary=search)

    def winner(self, task: Task) -> Candidate | None:
        return Candidate.best_of(task, search_parents(task, Workers()).models)
