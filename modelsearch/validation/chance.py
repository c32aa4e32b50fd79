"""The chance test: how often the whole search does this well on a response without a signal."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Arrays
from modelsearch.design.learning import Design
from modelsearch.engine.problem import Task, prepare
from modelsearch.engine.workers import Workers
from modelsearch.method.budget import parents_work
from modelsearch.method.criteria import mean_multiplier
from modelsearch.procedures.procedure import Procedure, Winner
from modelsearch.validation.resampling import SHUFFLES, Shuffler, generator

FEWEST_SHUFFLES, USUAL_SHUFFLES = 19, 199
CHANCE_LEVEL = 0.05
_SMALL_FAMILY_PARENTS, _SMALL_FAMILY_WORK, _SMALL_ROWS = 1_000, 3e7, 100_000
_SMALL_EXACT_POOL = 12
_MOST_CELLS_AT_ONCE = 1e7
_LEAST_ITEM_WORK = 2e7


@dataclass(frozen=True)
class ChanceTest:
    """A score is the winner's geometric mean of the criteria over the intercept-only model's."""

    score: float
    shuffled_scores: tuple[float, ...]  # Infinity where the search found no model.

    @property
    def shuffles(self) -> int:
        return len(self.shuffled_scores)

    @property
    def as_good(self) -> int:
        return sum(score <= self.score * (1 + 1e-9) for score in self.shuffled_scores)

    @property
    def p(self) -> float:
        return (self.as_good + 1) / (self.shuffles + 1)

    @property
    def passed(self) -> bool:
        return self.p <= CHANCE_LEVEL


def default_shuffles(procedure: Procedure, task: Task) -> int:
    rows = task.problem.rows
    small = (
        task.family.parents <= _SMALL_FAMILY_PARENTS
        and rows <= _SMALL_ROWS
        and parents_work(task.pool.dimensions, rows, task.family) <= _SMALL_FAMILY_WORK
        and (procedure.exact is None or len(task.pool.products) <= _SMALL_EXACT_POOL)
    )
    return USUAL_SHUFFLES if small else FEWEST_SHUFFLES


def run_chance_test(
    procedure: Procedure,
    design: Design,
    winner: Winner,
    most: int,
    seed: int,
    workers: Workers,
    *,
    serial: bool,
) -> ChanceTest:
    """Shuffle in growing stages, and stop once the rest could not bring p down to 0.05."""
    rows = len(design.response)
    shuffler = Shuffler.of(design.response, design.weights, serial=serial)
    test = ChanceTest(_score(winner, rows), ())
    while test.shuffles < most and (
        test.shuffles < FEWEST_SHUFFLES or test.as_good + 1 <= CHANCE_LEVEL * (most + 1)
    ):
        count = min(
            max(FEWEST_SHUFFLES, 3 * test.shuffles),
            most - test.shuffles,
            200,
            int(_MOST_CELLS_AT_ONCE / rows),
        )
        responses = np.empty((count, rows))
        for index in range(count):
            responses[index] = shuffler.draw(generator(seed, SHUFFLES, test.shuffles + index))
        tasks = prepare(procedure.plan, design, responses, workers.local)
        step = int(_LEAST_ITEM_WORK / parents_work(tasks[0].pool.dimensions, rows, tasks[0].family)) + 1
        scores = list(test.shuffled_scores)
        spans = [slice(start, start + step) for start in range(0, count, step)]
        workers.report("Chance test", len(scores), most)
        for (found,) in workers.map(_score_span, (procedure, tasks), spans):
            scores += found.tolist()
            workers.report("Chance test", len(scores), most)
        test = ChanceTest(test.score, tuple(scores))
    workers.report("Chance test", most, most)
    return test


def _score_span(shared: tuple[Procedure, list[Task]], span: slice) -> Arrays:
    procedure, tasks = shared
    return (np.array([_score(procedure.winner(task), task.problem.rows) for task in tasks[span]]),)


def _score(winner: Winner | None, rows: int) -> float:
    if winner is None:
        return np.inf
    alone, with_terms = mean_multiplier(rows, [1, len(winner.products) + 1])
    return float(winner.sse * with_terms / alone)
