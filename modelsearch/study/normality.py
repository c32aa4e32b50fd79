"""The test of normality, for variables and residuals alike."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial.polynomial import polyval
from scipy import special

from modelsearch.arrays import Floats

SHAPIRO_ROWS = 5_000
# Royston's corrections to the two largest weights, as polynomials in 1 / sqrt(n).
_CORRECTIONS = (
    (0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    (0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
)


class Normality(NamedTuple):
    """Shapiro and Wilk's test or, above `SHAPIRO_ROWS`, Jarque and Bera's. The kurtosis is the excess."""

    statistic: float
    p: float
    skewness: float
    kurtosis: float

    @classmethod
    def of(cls, values: Floats) -> "Normality":
        scores = (values - values.mean()) / values.std()
        squares = scores * scores
        skewness, kurtosis = float(np.mean(squares * scores)), float(np.mean(squares * squares) - 3)
        if len(values) <= SHAPIRO_ROWS:
            statistic, p = _shapiro_wilk(scores)
        else:
            statistic = len(values) * (skewness**2 / 6 + kurtosis**2 / 24)
            p = special.chdtrc(2, statistic)
        return cls(float(statistic), float(p), skewness, kurtosis)


def _shapiro_wilk(scores: Floats) -> tuple[float, float]:
    """By Royston's approximation, as in scipy.stats, whose import takes longer than a small search."""
    n = len(scores)
    if n < 3:
        return np.nan, np.nan
    w = min(float((_weights(n) @ np.sort(scores)) ** 2 / (scores @ scores)), 1.0)
    if n == 3:
        return w, max(1 - 6 / np.pi * np.arccos(np.sqrt(w)), 0.0)
    with np.errstate(divide="ignore"):
        distance = np.log1p(-w)
        if n <= 11:
            distance = -np.log(max(0.459 * n - 2.273 - distance, 0.0))
            mean = polyval(n, (0.544, -0.39978, 0.025054, -6.714e-4))
            log_sd = polyval(n, (1.3822, -0.77857, 0.062767, -0.0020322))
        else:
            mean = polyval(np.log(n), (-1.5861, -0.31082, -0.083751, 0.0038915))
            log_sd = polyval(np.log(n), (-0.4803, -0.082676, 0.0030302))
    return w, special.ndtr((mean - distance) / np.exp(log_sd))


def _weights(n: int) -> Floats:
    """Of the ordered values. They have unit length."""
    weights: Floats = special.ndtri((np.arange(1, n + 1) - 0.375) / (n + 0.25))
    weights /= np.linalg.norm(weights)
    if n > 3:
        ends = 2 if n > 5 else 1
        outer = np.array([polyval(n**-0.5, one) for one in _CORRECTIONS[:ends]]) - weights[:ends]
        weights *= np.sqrt(1 - 2 * outer @ outer) / np.linalg.norm(weights[ends:-ends])
        weights[:ends], weights[-ends:] = -outer, outer[::-1]
    return weights
