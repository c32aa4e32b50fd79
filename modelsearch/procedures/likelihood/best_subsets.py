"""The exact search for a likelihood, without the rules."""

import time
from dataclasses import dataclass
from math import inf

import numpy as np

from modelsearch.arrays import Arrays, Floats
from modelsearch.engine.models import Models
from modelsearch.engine.problem import Task
from modelsearch.engine.workers import Workers
from modelsearch.errors import ModelSearchError
from modelsearch.method.costs import likelihood_step_work
from modelsearch.method.criteria import mean_multiplier, multipliers
from modelsearch.method.ranking import rank
from modelsearch.method.state import kernel_constraints, new_workspace
from modelsearch.options import SearchOptions, opt
from modelsearch.procedures.best_subsets import SubsetSelection
from modelsearch.procedures.exact.branch_and_bound import Stop
from modelsearch.procedures.exact.proofs import SubsetSearch
from modelsearch.procedures.likelihood.kernels.state import new_fit
from modelsearch.procedures.likelihood.kernels.subsets import ABSENT, FIXED, FREE, Finds, Goals, Tree, explore
from modelsearch.procedures.likelihood.tasks import LikelihoodTask
from modelsearch.procedures.procedure import Procedure, RerunError, Sample
from modelsearch.procedures.selection import Candidate, Ranking

MAX_POOL = 100
_SMALL_POOL = 8
_STEPS_PER_NODE = 4
_ROUND_WORK, _RERUN_WORK = 1e8, 3e9


@dataclass(frozen=True)
class BestLikelihoodSubsets(Procedure):
    """Proves the top of the vote's ranking, named E1, E2, ..., and the top by the usual AIC, named A1, A2, ..."""

    options: SearchOptions
    interruptible = True

    def run(self, sample: Sample, workers: Workers) -> SubsetSelection:
        task, top = sample.task, self.options.top
        search = _Search(task, self.options, top)
        stopped = search.run(workers, inf, self.options.time_limit or inf)
        models = search.models()
        order, wins = rank(task.problem.rows, models.sizes, models.sse)
        by_aic = np.argsort(task.misfit(models.sse) + 2 * models.sizes, kind="stable")
        names = {number: f"A{place}" for place, number in enumerate(by_aic[:top].tolist(), 1)}
        names |= {number: f"E{place}" for place, number in enumerate(order[:top].tolist(), 1)}
        ranking = Ranking(task, models, order[np.isin(order, list(names))], wins, names.__getitem__)
        proof = SubsetSearch(models, (), not stopped, search.gap(), search.nodes, stopped, None)
        return SubsetSelection(
            winner=ranking.best, ranking=ranking, proved=not stopped, stopped=stopped, proof=proof
        )

    def winner(self, task: Task, bar: float = inf) -> Candidate | None:
        return self._winner(task, bar)[0]

    def score(self, task: Task, bar: float) -> tuple[float, float]:
        winner, work = self._winner(task, bar)
        return winner.score if winner else inf, work

    def is_quick(self, task: Task) -> bool:
        return len(task.pool.products) <= _SMALL_POOL

    def _winner(self, task: Task, bar: float) -> tuple[Candidate | None, float]:
        """If no subset scores within the bar the winner does not either, and is not sought."""
        work = 0.0
        for each in dict.fromkeys([bar, inf]):
            search = _Search(task, self.options, 0, each)
            if search.run(Workers(), _RERUN_WORK, inf):
                raise RerunError(
                    f"a rerun of the exact search needed over {search.nodes:,} fits; search fewer terms, "
                    f"or validate the ordinary search by leaving out {opt.exact}"
                )
            winner, work = Candidate.best_of(task, search.models()), work + search.work
            if winner is None:
                break
        return winner, work


class _Search:
    """Rounds of the kernel, each an item of work so that a checkpoint can replay it."""

    def __init__(self, task: Task, options: SearchOptions, top: int, bar: float = inf) -> None:
        assert isinstance(task, LikelihoodTask)
        count = len(task.pool.products)
        if count > MAX_POOL:
            raise ModelSearchError(
                f"{opt.exact} takes up to {MAX_POOL} terms for a {task.distribution.name} response, and this family "
                f"has {count:,}. Lower {opt.degree} or {opt.interactions}, or name fewer {opt.predictors}."
            )
        self._task, self.nodes = task, 0
        self._node_work = _STEPS_PER_NODE * float(likelihood_step_work(task.data.rows, np.array(count)))
        self._goals = _goals(task, min(task.problem.most_terms, options.max_terms or count, count), top, bar)
        forced = kernel_constraints(task.constraints, task.problem).forced
        roles = np.where(task.problem.constant, ABSENT, np.where(forced, FIXED, FREE)).astype(np.uint8)
        self._waiting: Arrays = (
            roles[None],
            np.append(np.zeros(count), task.data.null_intercept)[None],
            np.zeros(1),
        )
        self._finds = [Finds(roles[None][:0], np.zeros(0))]

    @property
    def work(self) -> float:
        return self.nodes * self._node_work

    def run(self, workers: Workers, most_work: float, seconds: float) -> Stop | None:
        deadline, room = time.monotonic() + seconds, int(_ROUND_WORK / self._node_work) + 1
        try:
            while len(self._waiting[0]):
                if self.nodes and time.monotonic() > deadline:
                    return "time"
                if self.work > most_work:
                    return "nodes"
                ((roles, starts, bounds, leaders, limits, found, deviances, nodes),) = workers.map(
                    _run_round, self._task, [(self._waiting, self._goals, room)]
                )
                self._finds.append(Finds(found, deviances))
                self._waiting, self.nodes = (roles, starts, bounds), self.nodes + int(nodes)
                self._goals = self._goals._replace(leaders=leaders, limits=limits)
        except KeyboardInterrupt:
            if most_work < inf:
                raise
            return "interrupt"
        return None

    def models(self) -> Models:
        """Those that still serve a goal, by size and then terms."""
        held, deviances = (np.concatenate(part) for part in zip(*self._finds, strict=True))
        held = held != ABSENT
        sizes = held.sum(axis=1)
        order = np.lexsort((*~held.T[::-1], sizes))
        order = order[deviances[order] <= self._goals.limits[sizes[order]]]
        starts = np.concatenate([[0], np.cumsum(sizes[order])])
        return Models(starts, np.nonzero(held[order])[1], deviances[order] / self._task.total_squares)

    def gap(self) -> float:
        """How far below the best found an unexplored subset's geometric mean may be, as a share."""
        roles, _, bounds = self._waiting
        scales = self._goals.scales[0]
        lowest = bounds * scales[np.minimum((roles == FIXED).sum(axis=1), len(scales) - 1)]
        return float(max(1 - lowest.min() / self._goals.leaders[0, 0], 0.0)) if len(lowest) else 0.0


def _goals(task: LikelihoodTask, largest: int, top: int, bar: float) -> Goals:
    """The geometric mean, within any `bar`. Without one, also the eight criteria and the `top` by AIC."""
    rows, parameters = task.problem.rows, np.arange(largest + 1) + 1
    scales, places = [mean_multiplier(rows, parameters)], [max(top, 1)]
    if bar == inf:
        scales, places = [*scales, *multipliers(rows, parameters).T], places + [1] * 8
    shifts = np.zeros((len(scales), largest + 1))
    if top:
        scales, places = [*scales, np.ones(largest + 1)], [*places, top]
        shifts = np.vstack([shifts, 2.0 * parameters])
    highest = bar * task.total_squares * scales[0][0]
    limits: Floats = np.full(len(task.pool.products) + 1, -inf)
    limits[: largest + 1] = highest / scales[0]
    return Goals(
        np.array(scales), shifts, np.array(places), np.full((len(places), max(places)), highest), limits
    )


def _run_round(task: LikelihoodTask, item: tuple[Arrays, Goals, int]) -> Arrays:
    waiting, goals, room = item
    count, problem = len(task.pool.products), task.problem
    capacity = count * (count + 1) // 2 + 2
    tree = Tree(
        np.array([len(waiting[0])]),
        np.empty((capacity, count), np.uint8),
        np.zeros((capacity, count + 1)),
        np.empty(capacity),
    )
    for array, part in zip(tree[1:], waiting, strict=True):
        array[: len(part)] = part
    goals = goals._replace(leaders=goals.leaders.copy(), limits=goals.limits.copy())
    finds = Finds(np.empty((room, count), np.uint8), np.empty(room))
    work = new_workspace(problem._replace(most_terms=count), count)
    work.counts[:] = ~problem.constant  # The terms that can be needed.
    fit, constraints = new_fit(task.data, work.terms, count), kernel_constraints(task.constraints, problem)
    nodes, found = explore(constraints, work, task.data, fit, tree, goals, finds)
    left = (array[: tree.size[0]].copy() for array in tree[1:])
    return *left, goals.leaders, goals.limits, *(array[:found].copy() for array in finds), np.array(nodes)
