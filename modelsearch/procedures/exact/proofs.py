"""What branch and bound is asked to prove: all that a report lists, or only the winner."""

import sys
from dataclasses import dataclass, replace
from math import inf

from modelsearch.engine.family_search import FamilySearch
from modelsearch.engine.models import Models
from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers
from modelsearch.options import SearchOptions
from modelsearch.procedures.exact.branch_and_bound import BranchAndBound, Stop
from modelsearch.procedures.exact.incumbents import Goal

# An ordinary search of a few milliseconds is always worth having, for comparison.
CHEAP_WORK = 5e6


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


def search_winner(task: Task, options: SearchOptions, node_limit: int, bar: float = inf) -> Models | None:
    """Models whose vote the best of all subsets wins, or None if `node_limit` is too low to tell.

    If no subset has a geometric mean within `bar` the winner has not either, and is not sought.
    """
    run = BranchAndBound(task, replace(options, top=1, time_limit=None), Workers(), node_limit)
    stopped = run.prove(Goal(bar=bar)) if bar < inf else None
    if not stopped and run.incumbents.means().min(initial=inf) <= bar:
        stopped = run.prove(Goal())
    return None if stopped else run.incumbents.models()
