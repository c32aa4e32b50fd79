"""The eight selection criteria, in Ramanathan's forms. Lower is better."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from modelsearch.arrays import Floats

CRITERIA = ("AIC", "FPE", "GCV", "HQ", "RICE", "SCHWARZ", "SGMASQ", "SHIBATA")


def multipliers(rows: int, parameters: ArrayLike) -> Floats:
    """What each criterion multiplies SSE by, along a new last axis; NaN where it is not defined."""
    share = np.asarray(parameters, dtype=float) / rows
    free = np.where(share < 1, 1 - share, np.nan)
    twice_free = np.where(2 * share < 1, 1 - 2 * share, np.nan)
    penalties = [
        np.exp(2 * share),
        (1 + share) / free,
        free**-2,
        np.log(rows) ** (2 * share),
        1 / twice_free,
        float(rows) ** share,
        1 / free,
        1 + 2 * share,
    ]
    return np.stack(penalties, axis=-1) / rows


def mean_multiplier(rows: int, parameters: ArrayLike) -> Floats:
    """What the geometric mean of the eight multiplies SSE by."""
    return np.asarray(np.exp(np.log(multipliers(rows, parameters)).mean(axis=-1)))


@lru_cache(maxsize=1024)
def relative_multiplier(rows: int, terms: int) -> float:
    """What turns SSE / SST into a score: the geometric mean of the eight, over the intercept-only model's."""
    alone, with_terms = mean_multiplier(rows, [1, terms + 1])
    return float(with_terms / alone)


def highest_sse(rows: int, score: float) -> float:
    """The SSE / SST above which no model has this score or a better one."""
    return score / relative_multiplier(rows, 1)
