"""The chance test of the second search, and whether the two searches together show a signal."""

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.design.learning import Design
from modelsearch.procedures.predictive.dictionary import PAIRED
from modelsearch.procedures.predictive.forms import skewness
from modelsearch.procedures.predictive.moves.descent import descend
from modelsearch.procedures.predictive.penalties import SPARING, ladder
from modelsearch.procedures.predictive.search import Exploration, PredictiveSearch
from modelsearch.validation.resampling import Resampling

SHUFFLES = 199
_AT_ONCE = 50
# Two searches get two tries, so they share the 5%. The second is the one that usually leads.
_SECOND_SHARE = 0.8


def second_chance_p(
    search: PredictiveSearch, found: Exploration, design: Design, resampling: Resampling, shuffles: int
) -> float:
    """The predictors must not help to choose what is tested, so it takes the least skewed scale and no screening."""
    rows, regression, predictors = found.rows, found.regression, design.encoding.predictors
    if len(predictors) > min(PAIRED, search.max_predictors):
        design = found.design
        by_name = sorted(
            range(len(design.encoding.predictors)), key=lambda at: design.encoding.predictors[at].name
        )
        regression = search.regression(rows, design, by_name, by_name)
    scores = min((scale.scores for scale in found.scales), key=lambda values: abs(skewness(values)))
    inflation = resampling.inflation(rows, regression, scores)
    penalties = ladder(
        regression.dictionary, len(rows), found.screened_from, short=False, inflation=inflation
    )[[SPARING]]
    shuffle = resampling.shuffler(rows, scores, regression.weights)

    def score(responses: list[Floats]) -> Floats:
        products = regression.products(np.array(responses))
        return descend(regression.dictionary.grammar, regression.gram, products, penalties, len(rows)).scores

    own = score([scores])[0]
    as_good = sum(
        int(
            np.sum(
                score([shuffle(draw) for draw in range(start, min(start + _AT_ONCE, shuffles))]) <= own + 1e-6
            )
        )
        for start in range(0, shuffles, _AT_ONCE)
    )
    return (as_good + 1) / (shuffles + 1)


def combined_p(method: float | None, second: float) -> float:
    """Bonferroni's rule, with weights."""
    return min((method or 1.0) / (1 - _SECOND_SHARE), second / _SECOND_SHARE, 1.0)
