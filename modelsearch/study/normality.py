"""The test of normality, for variables and residuals alike."""

from typing import NamedTuple

import numpy as np
from scipy import special

from modelsearch.arrays import Floats

SHAPIRO_ROWS = 5_000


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
            from scipy.stats import shapiro

            statistic, p = shapiro(scores)
        else:
            statistic = len(values) * (skewness**2 / 6 + kurtosis**2 / 24)
            p = special.chdtrc(2, statistic)
        return cls(float(statistic), float(p), skewness, kurtosis)
