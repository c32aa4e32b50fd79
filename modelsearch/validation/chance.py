"""The chance test: how often the whole search does this well on a response without a signal."""

from dataclasses import dataclass

import numpy as np

from modelsearch.engine.workers import Workers
from modelsearch.method.costs import budget_of
from modelsearch.method.rules import FEWEST_SHUFFLES
from modelsearch.procedures.procedure import Procedure, Sample
from modelsearch.resampling.responses import shuffler_for
from modelsearch.resampling.rows import Resampling

USUAL_SHUFFLES = 199
CHANCE_LEVEL = 0.05
_TIE = 1e-9
_MOST_AT_ONCE, _MOST_CELLS_AT_ONCE = 200, 1e7
# The work that all shuffles together may take, a start and more for each cell, and the rows that they may have.
_BASE_WORK, _CELL_WORK, _MOST_WORK, _MOST_ROWS = 2e8, 1e4, 1e9, 100_000


@dataclass(frozen=True)
class ChanceTest:
    """`as_good` counts the shuffles whose winner had this `score` or a better one.

    A score is the winner's geometric mean of the criteria over the intercept-only model's.
    """

    score: float
    shuffles: int
    as_good: int

    @property
    def p(self) -> float:
        return (self.as_good + 1) / (self.shuffles + 1)

    @property
    def passed(self) -> bool:
        return self.p <= CHANCE_LEVEL


def run_chance_test(
    procedure: Procedure,
    sample: Sample,
    score: float,
    most: int | None,
    resampling: Resampling,
    workers: Workers,
) -> ChanceTest:
    """Shuffle in stages, and stop once the rest could not bring p down to 0.05.

    How many shuffles are planned must not depend on the score, or p would be too low. So a costly search is
    planned with the fewest, and gets the rest only after passing with those, if the bounds made them cheap.
    """
    rows, bar = len(sample.rows), score * (1 + _TIE)
    quick = rows <= _MOST_ROWS and not sample.screened and procedure.is_quick(sample.task)
    planned = most or (USUAL_SHUFFLES if quick else FEWEST_SHUFFLES)
    budget = (
        min(_BASE_WORK + _CELL_WORK * sample.rows.cells, _MOST_WORK)
        * budget_of(sample.pool.dimensions).allowance
    )
    shuffle = shuffler_for(sample.design, sample.rows, resampling)
    done, as_good, work = 0, 0, 0.0
    while done < planned and (done < FEWEST_SHUFFLES or as_good + 1 <= CHANCE_LEVEL * (planned + 1)):
        stage = FEWEST_SHUFFLES - done if done < FEWEST_SHUFFLES else 2 * done if as_good else _MOST_AT_ONCE
        count = min(stage, planned - done, _MOST_AT_ONCE, int(_MOST_CELLS_AT_ONCE / rows))
        responses = np.fromiter(map(shuffle, range(done, done + count)), (np.float64, (rows,)), count)
        workers.report("Chance test", done, planned)
        for scores, spent in procedure.kernels.shuffled_scores(procedure, sample, responses, bar, workers):
            done, as_good, work = done + len(scores), as_good + int((scores <= bar).sum()), work + spent
            workers.report("Chance test", done, planned)
        cheap = rows <= _MOST_ROWS and work / done * USUAL_SHUFFLES <= budget
        if most is None and done == FEWEST_SHUFFLES and not as_good and cheap:
            planned = USUAL_SHUFFLES
    workers.report("Chance test", planned, planned)
    return ChanceTest(score, done, as_good)
