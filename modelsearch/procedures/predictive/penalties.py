"""What a term must earn, in n ln SSE, at each of four levels of richness."""

from math import inf, log

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.procedures.predictive.dictionary import Dictionary
from modelsearch.procedures.predictive.forms import Kind

NEARLY_PLAIN, SMOOTH, SPARING, RICH = range(4)
AKAIKE = 2.0
FORCED = -1e9
# However many the rows, a term that takes less than this share off SSE is not worth reading.
_LEAST_GAIN, _LEAST_STRAIGHT_GAIN = 0.01, 0.005

# Rewards that bring in every predictor: in its natural form if it has one, or else straight.
EVEN, PLAIN = {Kind.STRAIGHT: -50.0, Kind.NATURAL: -500.0}, {Kind.STRAIGHT: -50.0}


def ladder(
    dictionary: Dictionary,
    rows: int,
    screened_from: int = 0,
    *,
    short: bool = True,
    inflation: Floats | float = 1.0,
) -> Floats:
    """One row for each level. Straight terms that were picked from many pay for that too.

    `inflation` is the factor by which dependent rows raise each term's gain from noise.
    """
    n, kinds = log(rows), dictionary.kinds
    pairs, triples = (log(max(int((kinds == kind).sum()), 1)) for kind in (Kind.PAIR, Kind.TRIPLE))
    by_kind = np.array(
        [  # In the order of `Kind`.
            [0.5, 0.5, 3.0, 4.0, inf, inf, inf, inf, inf],
            [2.5, 2.5, 4.0, 4.5, max(n, 4.0), inf, inf, inf, inf],
            [3.0, 3.0, 5.0, 6.0, n + 1, n + 2, n + 4, n + 2 * pairs, n + 2 * triples + 4],
            [AKAIKE, AKAIKE, 4.0, 4.5, n, n, n + 2, n + pairs, n + triples + 2],
        ]
    )
    first, further = (by_kind[:, kinds] + 2 * log(max(screened_from, 1))) * inflation, AKAIKE * inflation
    if short:
        first = np.maximum(first, rows * np.where(kinds <= Kind.NATURAL, _LEAST_STRAIGHT_GAIN, _LEAST_GAIN))
        further = np.maximum(further, rows * _LEAST_STRAIGHT_GAIN / 2)
    return np.asarray(first + (dictionary.widths - 1) * further)


def rewarding(dictionary: Dictionary, penalties: Floats, rewards: dict[Kind, float]) -> Floats:
    """Penalties under which a descent takes every predictor that `penalties` do not bar."""
    costs = np.array([rewards.get(kind, np.inf) for kind in Kind])[dictionary.kinds]
    return np.where(dictionary.forced | np.isinf(penalties), penalties, costs)
