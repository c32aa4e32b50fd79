"""A response with two values, or a share of some trials, on the logit link."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.families.distributions import LARGEST_LOG, Distribution, KernelForm

_LEAST_CHANCE = 1e-15


@dataclass(frozen=True)
class Binomial(Distribution):
    name, link_name, possible_values = "binomial", "logit", "0 or 1"
    checks = (
        *("separation", "link", "randomness", "durbin_watson"),
        *("cooks_distance", "leverage", "inflation", "events_per_term"),
    )
    binary, limits = True, (0.0, 1.0)

    def link(self, mean: Floats) -> Floats:
        return np.asarray(special.logit(mean))

    def mean(self, linear: Floats) -> Floats:
        return np.asarray(special.expit(linear))

    def slope(self, linear: Floats) -> Floats:
        odds = np.exp(-np.minimum(abs(linear), LARGEST_LOG))
        return np.asarray(odds / (1 + odds) ** 2)

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 - mean)

    def deviances(self, response: Floats, linear: Floats) -> Floats:
        against = (1 - 2 * response) * linear  # np.logaddexp takes five times as long.
        return np.asarray(2 * (np.maximum(against, 0.0) + np.log1p(np.exp(-np.abs(against)))))

    def log_likelihoods(self, response: Floats, linear: Floats) -> Floats:
        return -self.deviances(response, linear) / 2

    def cdf(self, values: Floats, mean: Floats) -> Floats:
        return np.where(values < 0, 0.0, np.where(values < 1, 1 - mean, 1.0))

    def allows(self, response: Floats) -> bool:
        return bool(((response == 0) | (response == 1)).all())

    def working(self, response: Floats, linear: Floats) -> tuple[Floats, Floats]:
        # A probability near 1 has lost the digits of its complement.
        sign = 2 * response - 1
        return self.slope(linear), sign * (1 + np.exp(np.minimum(-sign * linear, LARGEST_LOG)))

    def starting_mean(self, response: Floats) -> Floats:
        return (response + 0.5) / 2

    def effective_rows(self, response: Floats) -> int:
        events = int(np.count_nonzero(response))
        return min(events, len(response) - events)

    def is_one_sided(self, events: Ints, rows: Ints) -> Flags:
        return np.asarray((events == 0) | (events == rows))

    def losses(self, response: Floats, mean: Floats) -> Floats:
        return np.asarray(-np.log(np.maximum(np.where(response, mean, 1 - mean), _LEAST_CHANCE)))

    def kernel_form(self, response: Floats) -> KernelForm:
        return KernelForm(True, np.zeros(len(response)), least_miss=2 * np.log(2))

    def pilot_dispersion(self, pearson: float) -> float:
        return 1.0

    def observation_limits(self, mean: Floats, error: Floats, dispersion: Floats, level: float) -> Floats:
        tail = (1 - level) / 2
        return np.where(np.isfinite(mean), np.array([1 - mean < tail, mean > tail]), np.nan)


@dataclass(frozen=True)
class Proportion(Binomial):
    """As in R, the prior weights are the trials."""

    possible_values, binary, of_trials, quasi = "shares from 0 to 1", False, True, True
    checks = (
        *("separation", "overdispersion", "link", "randomness", "durbin_watson"),
        *("cooks_distance", "leverage", "inflation"),
    )
    effective_rows, losses = Distribution.effective_rows, Distribution.losses
    pilot_dispersion = Distribution.pilot_dispersion

    def deviances(self, response: Floats, linear: Floats) -> Floats:
        return np.asarray(2 * np.maximum(_saturated(response) - self.log_likelihoods(response, linear), 0))

    def log_likelihoods(self, response: Floats, linear: Floats) -> Floats:
        return np.asarray(-response * np.logaddexp(0, -linear) - (1 - response) * np.logaddexp(0, linear))

    def constant(self, response: Floats, weights: Floats | None) -> Floats | float:
        trials = np.ones(1) if weights is None else weights
        return np.asarray(
            -np.log1p(trials) - special.betaln(trials * response + 1, trials * (1 - response) + 1)
        )

    def allows(self, response: Floats) -> bool:
        return bool(((response >= 0) & (response <= 1)).all())

    def working(self, response: Floats, linear: Floats) -> tuple[Floats, Floats]:
        odds = np.exp(np.clip(linear, -LARGEST_LOG, LARGEST_LOG))
        return self.slope(linear), response * (1 + 1 / odds) - (1 - response) * (1 + odds)

    def is_one_sided(self, events: Ints, rows: Ints) -> Flags:
        return np.asarray(events == 0)

    def kernel_form(self, response: Floats) -> KernelForm:
        return KernelForm(True, _saturated(response))

    def observation_limits(self, mean: Floats, error: Floats, dispersion: Floats, level: float) -> Floats:
        """As Clopper and Pearson's, at the number of trials that has the variance of the share and of its mean."""
        variance = np.minimum(dispersion + self.variance(mean) * error**2, 0.99)
        size, tail = 1 / variance - 1, (1 - level) / 2
        return np.asarray(
            special.betaincinv(mean * size + [[0], [1]], (1 - mean) * size + [[1], [0]], [[tail], [1 - tail]])
        )


def _saturated(shares: Floats) -> Floats:
    return np.asarray(special.xlogy(shares, shares) + special.xlogy(1 - shares, 1 - shares))
