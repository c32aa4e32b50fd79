"""Counts, on the log link."""

from dataclasses import dataclass
from math import log

import numpy as np
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.families.distributions import LARGEST_LOG, Distribution, KernelForm

# Beyond this, a negative binomial is a Poisson for every practical purpose.
LARGEST_THETA = 1e6
_LARGEST_MEAN, _LARGEST_LOG_VARIANCE = 1e12, 4.0


@dataclass(frozen=True)
class Counts(Distribution):
    link_name, possible_values = "log", "whole numbers from 0 up"
    checks = (
        *("separation", "overdispersion", "zeros", "link", "randomness", "durbin_watson"),
        *("cooks_distance", "leverage", "inflation", "sample_size"),
    )
    multiplies = True

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, linear: Floats) -> Floats:
        return np.exp(np.clip(linear, -LARGEST_LOG, LARGEST_LOG))

    def slope(self, linear: Floats) -> Floats:
        return self.mean(linear)

    def allows(self, response: Floats) -> bool:
        return bool(((response >= 0) & (response == np.floor(response))).all())

    def starting_mean(self, response: Floats) -> Floats:
        return response + 0.1

    def effective_rows(self, response: Floats) -> int:
        """Rare counts say no more than their events do."""
        return int(min(len(response), response.sum()))

    def observation_limits(self, mean: Floats, error: Floats, dispersion: Floats, level: float) -> Floats:
        """A count is taken as negative binomial, with the variance of its own distribution plus that of its mean."""
        from scipy.stats import nbinom

        tail, known = (1 - level) / 2, np.isfinite(mean)
        centre = np.clip(np.where(known, mean, 1.0), 1e-12, _LARGEST_MEAN)
        of_mean = centre**2 * np.expm1(np.fmin(error**2, _LARGEST_LOG_VARIANCE))
        ratio = np.maximum((dispersion * self.variance(centre) + of_mean) / centre, 1 + 1e-6)
        ends = nbinom.ppf([[tail], [1 - tail]], centre / (ratio - 1), 1 / ratio)
        return np.where(known, np.round(ends * np.fmax(mean / _LARGEST_MEAN, 1.0)), np.nan)


@dataclass(frozen=True)
class Poisson(Counts):
    name, quasi = "poisson", True

    def variance(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, response: Floats, linear: Floats) -> Floats:
        return np.asarray(2 * special.kl_div(response, self.mean(linear)))

    def log_likelihoods(self, response: Floats, linear: Floats) -> Floats:
        return np.asarray(response * linear - self.mean(linear) - special.gammaln(response + 1))

    def cdf(self, values: Floats, mean: Floats) -> Floats:
        return np.where(values < 0, 0.0, special.pdtr(np.maximum(values, 0), mean))

    def kernel_form(self, response: Floats) -> KernelForm:
        return KernelForm(False, special.xlogy(response, response) - response)


@dataclass(frozen=True)
class NegativeBinomial(Counts):
    """The variance is mean + mean^2 / `theta`."""

    theta: float = 1.0
    name = "negative-binomial"

    def draw(self, random: np.random.Generator, mean: Floats) -> Floats:
        return random.poisson(random.gamma(self.theta, mean / self.theta)).astype(float)

    def quantiles(self, shares: Floats, mean: Floats) -> Floats:
        from scipy.stats import nbinom

        return np.asarray(nbinom.ppf(shares, self.theta, self.theta / (self.theta + mean)))

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 + mean / self.theta)

    def deviances(self, response: Floats, linear: Floats) -> Floats:
        mean, theta = self.mean(linear), self.theta
        spread = (response + theta) * (np.log1p(response / theta) - np.log1p(mean / theta))
        return np.asarray(2 * np.maximum(special.rel_entr(response, mean) - spread, 0))

    def log_likelihoods(self, response: Floats, linear: Floats) -> Floats:
        theta = self.theta
        ways = -special.betaln(theta, response + 1) - np.log(theta + response)
        odds = response * (linear - np.log(theta))
        return np.asarray(ways + odds - (response + theta) * np.log1p(self.mean(linear) / theta))

    def cdf(self, values: Floats, mean: Floats) -> Floats:
        below = special.betainc(self.theta, np.floor(np.maximum(values, 0)) + 1, 1 / (1 + mean / self.theta))
        return np.where(values < 0, 0.0, below)

    def kernel_form(self, response: Floats) -> KernelForm:
        trials = response + self.theta
        saturated = special.xlogy(response, response / trials) - self.theta * np.log1p(response / self.theta)
        return KernelForm(True, saturated, trials, -log(self.theta))
