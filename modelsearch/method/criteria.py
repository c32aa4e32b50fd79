"""The eight selection criteria, in Ramanathan's forms. Lower is better."""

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
