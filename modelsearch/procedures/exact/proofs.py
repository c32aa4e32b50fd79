"""What branch and bound is asked to prove: all that a report lists, or only the winner."""

import sys
from dataclasses import dataclass, replace
from math import inf

from modelsearch.engine.family_search import FamilySearch
from modelsearch.engine.models import Models
from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers
from modelsearch.method.criteria import mean_multiplier
from modelsearch.method.rules import TIE
from modelsearch.options import SearchOptions, opt
from modelsearch.procedures.exact.branch_and_bound import BranchAndBound, Stop
from modelsearch.procedures.exact.incumbents import Goal
from modelsearch.procedures.exact.rounds import work_of
from modelsearch.procedures.procedure import RerunError
from modelsearch.procedures.selection import Candidate

# An ordinary search of a few milliseconds is always worth having, for comparison.
CHEAP_WORK = 5e6
NODES_PER_RERUN = 3_000_000


@dataclass(frozen=True)
class SubsetSearch:
    """`models` are ordered by size, then terms. `best_by_size` numbers some of them, smallest first.

    `proved` covers the winner of each criterion and the top of the ranking, and `sizes_proved` covers
    `best_by_size`. No unexplored subset has a geometric mean more than the share `gap` below the best
    found. The gap can be 0 without a proof, while a single criterion or a lower place is still open.
    """

    models: Models
    best_by_size: tuple[int, ...]
    proved: bool
    gap: float
    nodes: int
    stopped: Stop | None
    ordinary: FamilySearch | None

    @property
    def sizes_proved(self) -> bool:
        return self.stopped is None


def search_subsets(
    task: Task, options: SearchOptions, workers: Workers, node_limit: int = sys.maxsize
) -> SubsetSearch:
    """Prove the ranking, then the best subset of each size."""
    run, proved = BranchAndBound(task, options, workers, node_limit, CHEAP_WORK), False
    try:
        stage = f"Searching every subset of {len(task.pool.products)} terms (Ctrl-C gives the best so far)"
        stopped = run.prove(Goal(), stage)
        proved = stopped is None
        if proved and (sizes := run.incumbents.unsettled_sizes()):
            stopped = run.prove(Goal(sizes), "Proving the best subset of each size")
    except KeyboardInterrupt:
        stopped = "interrupt"
    best = run.incumbents
    by_size, gap = best.best_by_size(best.listed_sizes()), 0.0 if proved else run.gap()
    return SubsetSearch(best.models(), by_size, proved, gap, run.nodes, stopped, run.ordinary)


def search_winner(task: Task, options: SearchOptions, bar: float = inf) -> tuple[Candidate | None, float]:
    """The best of all subsets, or None if its score is above `bar`, and the work that this took.

    If no subset scores within the bar the winner does not either, and is not sought.
    """
    run = BranchAndBound(task, replace(options, top=1, time_limit=None), Workers(), NODES_PER_RERUN)
    highest_mean = bar * float(mean_multiplier(task.problem.rows, 1)) * (1 + TIE)
    stopped = run.prove(Goal(bar=highest_mean)) if bar < inf else None
    if not stopped and run.incumbents.means().min(initial=inf) <= highest_mean:
        stopped = run.prove(Goal())
    if stopped:
        raise RerunError(
            f"a rerun of the exact search needed over {NODES_PER_RERUN:,} nodes; search fewer terms, "
            f"or validate the ordinary search by leaving out {opt.exact}"
        )
    winner = Candidate.best_of(task, run.incumbents.models())
    return winner if winner and winner.score <= bar else None, work_of(len(task.pool.products), run.nodes)
