"""The chance test of the second search, and whether the two searches together show a signal."""

from collections.abc import Callable

import numpy as np
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.data.membership import Groups
from modelsearch.data.time.cycles import SEASONS, cycles_in, seasons
from modelsearch.procedures.predictive.constants import PAIRED
from modelsearch.procedures.predictive.design_effects import design_effects
from modelsearch.procedures.predictive.dictionary import signature
from modelsearch.procedures.predictive.forms import skewness
from modelsearch.procedures.predictive.moves.descent import descend
from modelsearch.procedures.predictive.penalties import term_costs
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.procedures.predictive.search import PredictiveSearch, Prepared
from modelsearch.resampling.responses import shuffler_for
from modelsearch.study.study import Study
from modelsearch.validation.textbook import plain_scores

SHUFFLES = 199
_AT_ONCE, _TIE = 50, 1e-6
_CLEAR_SEASON = 1e-6
# Two searches get two tries, so they share the 5%. The second is the one that usually leads.
_SECOND_SHARE = 0.8


def second_chance_p(search: PredictiveSearch, found: Prepared, shuffles: int) -> float:
    """The predictors must not help to choose what is tested, so it takes the least skewed scale and no screening."""
    rows, design, regression, resampling = found.rows, found.design, found.regression, search.resampling
    predictors = design.encoding.predictors
    if len(predictors) > min(PAIRED, search.max_predictors):
        by_name = sorted(range(len(predictors)), key=lambda at: signature(predictors[at], rows))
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

    inflation = design_effects(
        resampling.dependence, rows, regression, scores, sampled=design.encoding.sampled
    )
    penalties = 1.5 * term_costs(regression.dictionary, found.screened_from, inflation)[None]

    def score(responses: list[Floats]) -> Floats:
        products, grammar = regression.products(np.array(responses)), regression.dictionary.grammar
        descent = descend(grammar, regression.gram, products, penalties, len(rows)).scores
        return np.array([descent, plain_scores(regression, np.array(responses), serial=serial)])

    serial = resampling.dependence.kind == "serial"
    batches = (range(start, min(start + _AT_ONCE, shuffles)) for start in range(0, shuffles, _AT_ONCE))
    return min_p(np.hstack([score([scores]), *(score([*map(shuffle, draws)]) for draws in batches)]))


def min_p(scores: Floats) -> float:
    """Westfall and Young's p of the first column, from two rows of scores in which lower is better.

    Each column goes by the better of its two ranks, and then by the other.
    """
    better, other = np.sort([np.searchsorted(np.sort(row), row + _TIE, "right") for row in scores], axis=0)
    return float(np.mean((better < better[0]) | ((better == better[0]) & (other <= other[0]))))


def season_p(study: Study) -> float:
    """Shuffles can imitate a season, so each cycle also has an F test on the series' changes from step to step."""
    time, rows = study.inputs.time, study.rows
    if time is None or time.panel or not time.timeline.dated:
        return 1.0
    times, found = rows.columns[time.column], [1.0]
    follows = np.diff(time.timeline.positions(times)) == 1
    changes = np.diff(np.argsort(np.argsort(study.design.response, stable=True)))[follows]
    for cycle in cycles_in(np.unique(times), 2.0):
        groups = Groups.of(np.asarray(seasons(times[1:][follows], len(SEASONS[cycle])).codes))
        if 1 < groups.count < len(changes) / 1.5:
            left = groups.within_share(changes.astype(np.float64))
            found.append(
                special.betainc((len(changes) - groups.count) / 2, (groups.count - 1) / 2, min(left, 1.0))
            )
    return float(min(found))


def combined_p(method: float | None, second: float, season: float = 1.0) -> float:
    """Bonferroni's rule, with weights. An overwhelming season counts as beating every shuffle."""
    second = min(second, 1 / (SHUFFLES + 1)) if season < _CLEAR_SEASON else second
    return min((method or 1.0) / (1 - _SECOND_SHARE), second / _SECOND_SHARE, 1.0)
