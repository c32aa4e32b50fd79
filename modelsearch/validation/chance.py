"""The chance test: how often the whole search does this well on a response without a signal."""

from dataclasses import dataclass

import numpy as np

from modelsearch.engine.workers import Workers
from modelsearch.procedures.procedure import Procedure, Sample
from modelsearch.validation.resampling import Resampling

FEWEST_SHUFFLES, USUAL_SHUFFLES = 19, 199
CHANCE_LEVEL = 0.05
_MOST_CELLS_AT_ONCE = 1e7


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


def run_chance_test(
    procedure: Procedure,
    sample: Sample,
    score: float,
    most: int | None,
    resampling: Resampling,
    workers: Workers,
) -> ChanceTest:
    """Shuffle in growing stages, and stop once the rest could not bring p down to 0.05."""
    design, rows = sample.design, len(sample.rows)
    most = most or (USUAL_SHUFFLES if procedure.is_quick(sample.task) else FEWEST_SHUFFLES)
    shuffle = resampling.shuffler(design.response, design.weights)
    test = ChanceTest(score, ())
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
            responses[index] = shuffle(test.shuffles + index)
        scores = list(test.shuffled_scores)
        workers.report("Chance test", len(scores), most)
        for found in procedure.scores(design, responses, workers):
            scores += found.tolist()
            workers.report("Chance test", len(scores), most)
        test = ChanceTest(test.score, tuple(scores))
    workers.report("Chance test", most, most)
    return test
