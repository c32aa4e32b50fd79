"""The chance test of the second search, and whether the two searches together show a signal."""

from collections.abc import Callable

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.procedures.predictive.design_effects import design_effects
from modelsearch.procedures.predictive.dictionary import PAIRED
from modelsearch.procedures.predictive.forms import skewness
from modelsearch.procedures.predictive.moves.descent import descend
from modelsearch.procedures.predictive.penalties import SPARING, ladder
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.procedures.predictive.search import Exploration, PredictiveSearch
from modelsearch.resampling.responses import shuffler_for

SHUFFLES = 199
_AT_ONCE, _TIE = 50, 1e-6
# Two searches get two tries, so they share the 5%. The second is the one that usually leads.
_SECOND_SHARE = 0.8


def second_chance_p(search: PredictiveSearch, found: Exploration, shuffles: int) -> float:
    """The predictors must not help to choose what is tested, so it takes the least skewed scale and no screening."""
    rows, design, regression, resampling = found.rows, found.design, found.regression, search.resampling
    predictors = design.encoding.predictors
    if len(predictors) > min(PAIRED, search.max_predictors):
        by_name = sorted(range(len(predictors)), key=lambda at: predictors[at].name)
        regression = search.regression(rows, design, by_name, by_name)
    shuffle: Callable[[int], Floats]
    if plain := [scale.scores for scale in found.scales if not scale.distribution.iterative]:
        scores = min(plain, key=lambda values: abs(skewness(values)))
        shuffle = resampling.shuffler(rows, scores, regression.weights)
    else:  # Least squares on the rates is then the score test.
        exposure = (
            np.ones(len(rows)) if design.offset is None else np.exp(design.offset - design.offset.max())
        )
        regression = Regression.of(regression.dictionary, regression.weights * exposure)
        scores, counts = design.response / exposure, shuffler_for(design, rows, resampling)

        def shuffle(draw: int) -> Floats:
            return counts(draw) / exposure

    inflation = design_effects(resampling.dependence, rows, regression, scores)
    ladders = ladder(regression.dictionary, len(rows), found.screened_from, short=False, inflation=inflation)

    def score(responses: list[Floats]) -> Floats:
        products, grammar = regression.products(np.array(responses)), regression.dictionary.grammar
        return descend(grammar, regression.gram, products, ladders[[SPARING]], len(rows)).scores

    bar, as_good = score([scores])[0] + _TIE, 0
    for start in range(0, shuffles, _AT_ONCE):
        draws = range(start, min(start + _AT_ONCE, shuffles))
        as_good += int(np.sum(score([shuffle(draw) for draw in draws]) <= bar))
    return (as_good + 1) / (shuffles + 1)


def combined_p(method: float | None, second: float) -> float:
    """Bonferroni's rule, with weights."""
    return min((method or 1.0) / (1 - _SECOND_SHARE), second / _SECOND_SHARE, 1.0)
