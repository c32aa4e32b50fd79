"""The distribution of a response, with its link. Every method works row by row on arrays."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy import special

from modelsearch.arrays import Floats

# Beyond this, a negative binomial is a Poisson for every practical purpose.
LARGEST_THETA = 1e6
_LARGEST_LOG = 300.0


@dataclass(frozen=True)
class Distribution(ABC):
    """`linear` is always the linear predictor, with any offset, and `mean` its inverse link."""

    name: ClassVar[str]
    link_name: ClassVar[str]
    possible_values: ClassVar[str]

    @abstractmethod
    def link(self, mean: Floats) -> Floats: ...

    @abstractmethod
    def mean(self, linear: Floats) -> Floats: ...

    @abstractmethod
    def slope(self, linear: Floats) -> Floats:
        """The derivative of the mean."""

    @abstractmethod
    def variance(self, mean: Floats) -> Floats:
        """At a dispersion of 1."""

    @abstractmethod
    def deviances(self, response: Floats, linear: Floats) -> Floats: ...

    @abstractmethod
    def log_likelihoods(self, response: Floats, linear: Floats) -> Floats:
        """At a dispersion of 1."""

    @abstractmethod
    def cdf(self, values: Floats, mean: Floats) -> Floats: ...

    @abstractmethod
    def draw(self, random: np.random.Generator, mean: Floats) -> Floats: ...

    @abstractmethod
    def allows(self, response: Floats) -> bool:
        """Whether every value is one of the `possible_values`."""

    def working(self, response: Floats, linear: Floats) -> tuple[Floats, Floats]:
        """The working weights and residuals. The working response is `linear` plus the latter."""
        mean, slope = self.mean(linear), self.slope(linear)
        return slope * (slope / self.variance(mean)), (response - mean) / slope

    def starting_mean(self, response: Floats) -> Floats:
        return response

    def dispersion(self, pearson: float, df_residual: int) -> float:
        """What variances are multiplied by, and likelihood-ratio statistics divided by."""
        return 1.0

    def effective_rows(self, response: Floats) -> int:
        """What "rows per term" counts."""
        return len(response)


@dataclass(frozen=True)
class Normal(Distribution):
    name, link_name, possible_values = "normal", "identity", "numbers"

    def link(self, mean: Floats) -> Floats:
        return mean

    def mean(self, linear: Floats) -> Floats:
        return linear

    def slope(self, linear: Floats) -> Floats:
        return np.ones_like(linear)

    def variance(self, mean: Floats) -> Floats:
        return np.ones_like(mean)

    def deviances(self, response: Floats, linear: Floats) -> Floats:
        return (response - linear) ** 2

    def log_likelihoods(self, response: Floats, linear: Floats) -> Floats:
        return np.asarray(-(self.deviances(response, linear) + np.log(2 * np.pi)) / 2)

    def cdf(self, values: Floats, mean: Floats) -> Floats:
        return np.asarray(special.ndtr(values - mean))

    def draw(self, random: np.random.Generator, mean: Floats) -> Floats:
        return random.normal(mean)

    def allows(self, response: Floats) -> bool:
        return True

    def dispersion(self, pearson: float, df_residual: int) -> float:
        return pearson / max(df_residual, 1)


@dataclass(frozen=True)
class Binomial(Distribution):
    name, link_name, possible_values = "binomial", "logit", "0 or 1"

    def link(self, mean: Floats) -> Floats:
        return np.asarray(special.logit(mean))

    def mean(self, linear: Floats) -> Floats:
        return np.asarray(special.expit(linear))

    def slope(self, linear: Floats) -> Floats:
        odds = np.exp(-np.minimum(abs(linear), _LARGEST_LOG))
        return np.asarray(odds / (1 + odds) ** 2)

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def deviances(self, response: Floats, linear: Floats) -> Floats:
        return np.asarray(2 * np.logaddexp(0, (1 - 2 * response) * linear))

    def log_likelihoods(self, response: Floats, linear: Floats) -> Floats:
        return -self.deviances(response, linear) / 2

    def cdf(self, values: Floats, mean: Floats) -> Floats:
        return np.where(values < 0, 0.0, np.where(values < 1, 1 - mean, 1.0))

    def draw(self, random: np.random.Generator, mean: Floats) -> Floats:
        return (random.random(mean.shape) < mean).astype(float)

    def allows(self, response: Floats) -> bool:
        return bool(((response == 0) | (response == 1)).all())

    def working(self, response: Floats, linear: Floats) -> tuple[Floats, Floats]:
        # A probability near 1 has lost the digits of its complement.
        sign = 2 * response - 1
        return self.slope(linear), sign * (1 + np.exp(np.minimum(-sign * linear, _LARGEST_LOG)))

    def starting_mean(self, response: Floats) -> Floats:
        return (response + 0.5) / 2

    def effective_rows(self, response: Floats) -> int:
        events = int(np.count_nonzero(response))
        return min(events, len(response) - events)


@dataclass(frozen=True)
class Counts(Distribution):
    link_name, possible_values = "log", "whole numbers from 0 up"

    def link(self, mean: Floats) -> Floats:
        return np.log(mean)

    def mean(self, linear: Floats) -> Floats:
        return np.exp(np.clip(linear, -_LARGEST_LOG, _LARGEST_LOG))

    def slope(self, linear: Floats) -> Floats:
        return self.mean(linear)

    def allows(self, response: Floats) -> bool:
        return bool(((response >= 0) & (response == np.floor(response))).all())

    def starting_mean(self, response: Floats) -> Floats:
        return response + 0.1

    def effective_rows(self, response: Floats) -> int:
        """Rare counts say no more than their events do."""
        return int(min(len(response), response.sum()))


@dataclass(frozen=True)
class Poisson(Counts):
    name = "poisson"

    def variance(self, mean: Floats) -> Floats:
        return mean

    def deviances(self, response: Floats, linear: Floats) -> Floats:
        return np.asarray(2 * special.kl_div(response, self.mean(linear)))

    def log_likelihoods(self, response: Floats, linear: Floats) -> Floats:
        return np.asarray(response * linear - self.mean(linear) - special.gammaln(response + 1))

    def cdf(self, values: Floats, mean: Floats) -> Floats:
        return np.where(values < 0, 0.0, special.pdtr(np.maximum(values, 0), mean))

    def draw(self, random: np.random.Generator, mean: Floats) -> Floats:
        return random.poisson(mean).astype(float)

    def dispersion(self, pearson: float, df_residual: int) -> float:
        """As in a quasi-Poisson model, but never below 1."""
        return max(pearson / max(df_residual, 1), 1.0)


@dataclass(frozen=True)
class NegativeBinomial(Counts):
    """The variance is mean + mean^2 / `theta`."""

    theta: float = 1.0
    name = "negative-binomial"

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

    def draw(self, random: np.random.Generator, mean: Floats) -> Floats:
        return random.poisson(random.gamma(self.theta, mean / self.theta)).astype(float)


NORMAL = Normal()
DISTRIBUTIONS: dict[str, Distribution] = {
    distribution.name: distribution for distribution in (NORMAL, Binomial(), Poisson(), NegativeBinomial())
}
