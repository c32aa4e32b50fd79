"""Prediction intervals for a yes/no or count response, which hold only values that it can take."""

import numpy as np
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.glm.distributions import Binomial, Distribution

_LARGEST_MEAN, _LARGEST_LOG_VARIANCE = 1e12, 4.0


def whole_number_limits(
    distribution: Distribution, mean: Floats, error: Floats, dispersion: Floats, level: float
) -> Floats:
    """Two rows. `error` is the standard error of the linear predictor. They cover at least `level`.

    A count is taken as negative binomial, with the variance of its own distribution plus that of its mean.
    """
    tail, known = (1 - level) / 2, np.isfinite(mean)
    if isinstance(distribution, Binomial):
        return np.where(known, np.array([1 - mean < tail, mean > tail]), np.nan)
    from scipy.stats import nbinom

    centre = np.clip(np.where(known, mean, 1.0), 1e-12, _LARGEST_MEAN)
    of_mean = centre**2 * np.expm1(np.fmin(error**2, _LARGEST_LOG_VARIANCE))
    ratio = np.maximum((dispersion * distribution.variance(centre) + of_mean) / centre, 1 + 1e-6)
    ends = nbinom.ppf([[tail], [1 - tail]], centre / (ratio - 1), 1 / ratio)
    return np.where(known, np.round(ends * np.fmax(mean / _LARGEST_MEAN, 1.0)), np.nan)


def noise_of_sums(distribution: Distribution, mean: Floats, dispersion: Floats, level: float) -> Floats:
    """Two rows: Cornish and Fisher's limits about the mean, which keep the variance and skew that a sum needs."""
    z, variance = -special.ndtri((1 - level) / 2), distribution.variance
    step = 1e-6 * np.maximum(mean, 1e-6)
    # The third cumulant is the variance times its own derivative.
    skew = dispersion * (variance(mean + step) - variance(mean)) / step
    return np.asarray(np.array([[-z], [z]]) * np.sqrt(dispersion * variance(mean)) + (z**2 - 1) / 6 * skew)
