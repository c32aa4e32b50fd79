"""What a term must earn, in n ln SSE."""

from math import log

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.procedures.predictive.constants import CURVE_COST, LOG_COST, STRAIGHT_COST
from modelsearch.procedures.predictive.dictionary import Dictionary
from modelsearch.procedures.predictive.forms import Kind

FORCED = -1e9
# Rewards that bring in every predictor: in its natural form if it has one, or else straight.
EVEN, PLAIN = {Kind.STRAIGHT: -50.0, Kind.NATURAL: -500.0}, {Kind.STRAIGHT: -50.0}


def term_costs(dictionary: Dictionary, screened_from: int = 0, inflation: Floats | float = 1.0) -> Floats:
    """Straight is cheapest, then a logarithm, then other monotone shapes, and then those that can turn back.

    A predictor of a very wide table also pays for being picked from many. `inflation` is the factor by which
    dependent rows raise each term's gain from noise.
    """
    own = {
        Kind.STRAIGHT: STRAIGHT_COST,
        Kind.NATURAL: LOG_COST,
        Kind.LOG: LOG_COST,
        Kind.CARRIED_CURVE: CURVE_COST + LOG_COST - STRAIGHT_COST,
    }
    kinds = dictionary.kinds
    costs = np.array([own.get(kind, CURVE_COST) for kind in Kind])[kinds]
    costs += (kinds >= Kind.POWER) * np.log(np.bincount(kinds)[kinds])
    return np.asarray(
        (costs + STRAIGHT_COST * (dictionary.widths - 1 + log(max(screened_from, 1)))) * inflation
    )


def rewarding(dictionary: Dictionary, penalties: Floats, rewards: dict[Kind, float]) -> Floats:
    """Penalties under which a descent takes every predictor that `penalties` do not bar."""
    costs = np.array([rewards.get(kind, np.inf) for kind in Kind])[dictionary.kinds]
    return np.where(dictionary.forced | np.isinf(penalties), penalties, costs)
