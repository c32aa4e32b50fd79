"""The distribution of a response, with its link. Every method works row by row on arrays."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy import special

from modelsearch.arrays import Flags, Floats, Ints

LARGEST_LOG = 300.0


class KernelForm(NamedTuple):
    """A likelihood as the kernels take it: that of events in `trials` on the logit link, or else Poisson's.

    `saturated` is each row's highest log-likelihood, and `least_miss` the deviance of one on the wrong side.
    """

    logistic: bool
    saturated: Floats
    trials: Floats | float = 1.0
    offset: float = 0.0
    least_miss: float = -np.inf


@dataclass(frozen=True)
class Distribution(ABC):
    """`linear` is always the linear predictor, with any offset, and `mean` its inverse link."""

    name: ClassVar[str]
    link_name: ClassVar[str]
    possible_values: ClassVar[str]
    checks: ClassVar[tuple[str, ...]]  # By their names in `diagnostics`.
    iterative: ClassVar[bool] = True  # Whether it is fitted by maximum likelihood, and not by least squares.
    multiplies: ClassVar[bool] = False  # Whether terms multiply the mean, as an exposure does.
    binary: ClassVar[bool] = False
    of_trials: ClassVar[bool] = False  # Whether it is a share, whose weights are its trials.
    quasi: ClassVar[bool] = False  # Whether its variance is scaled to the residuals.
    limits: ClassVar[tuple[float, float]] = (0.0, np.inf)

    theta: float | None = None  # The one shape parameter, if it has one.

    @property
    def key(self) -> str:
        """Unlike `name`, it tells a share of trials from a yes/no response."""
        return "proportion" if self.of_trials else self.name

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
    def allows(self, response: Floats) -> bool:
        """Whether every value is one of the `possible_values`."""

    def working(self, response: Floats, linear: Floats) -> tuple[Floats, Floats]:
        """The working weights and residuals. The working response is `linear` plus the latter."""
        mean, slope = self.mean(linear), self.slope(linear)
        return slope * (slope / self.variance(mean)), (response - mean) / slope

    def constant(self, response: Floats, weights: Floats | None) -> Floats | float:
        """The part of each row's log-likelihood that is not proportional to its weight."""
        return 0.0

    def starting_mean(self, response: Floats) -> Floats:
        return response

    def dispersion(self, pearson: float, df_residual: int) -> float:
        """What variances are multiplied by, and likelihood-ratio statistics divided by. Never below 1."""
        return max(pearson / max(df_residual, 1), 1.0) if self.quasi else 1.0

    def pilot_dispersion(self, pearson: float) -> float:
        """What the second search takes the variance to be multiplied by, from Pearson's statistic over its df."""
        return pearson

    def effective_rows(self, response: Floats) -> int:
        """What "rows per term" counts."""
        return len(response)

    def test_df(self, df_residual: int) -> int | None:
        """The degrees of freedom of its dispersion in a test; None where t is z, and F a chi-squared."""
        return None

    def test_of_gain(
        self, gain: float, df: int, deviance: float, dispersion: float, df_residual: int
    ) -> tuple[float, float] | None:
        """F and p for columns that would take about `gain` off the deviance: Rao's score test."""
        return gain / dispersion / df, float(special.chdtrc(df, gain / dispersion))

    def quantile_residuals(self, response: Floats, mean: Floats, seed: int) -> Floats:
        """Dunn and Smyth's (1996): normal if the model is right, as each row is spread over its value's probability."""
        below, up_to = self.cdf(response - 1, mean), self.cdf(response, mean)
        shares = below + np.random.default_rng(seed).random(len(response)) * (up_to - below)
        return np.asarray(special.ndtri(np.clip(shares, 1e-15, 1 - 1e-15)))

    def is_one_sided(self, events: Ints, rows: Ints) -> Flags:
        """Whether rows with this many events above 0 would have an infinite coefficient to themselves."""
        return np.asarray(events == 0)

    def inside(self, mean: Floats) -> Floats:
        """Far enough from its limits for a finite loss."""
        return np.asarray(np.clip(mean, self.limits[0] + 1e-4, self.limits[1] - 1e-4))

    def losses(self, response: Floats, mean: Floats) -> Floats:
        """What held-out predictions are judged by."""
        return (response - mean) ** 2

    def evidence(self, deviances: Floats) -> Floats:
        """From mean deviances to minus twice a log-likelihood, for each row."""
        return deviances

    def kernel_form(self, response: Floats) -> KernelForm:
        raise NotImplementedError(f"The likelihood kernels do not fit a {self.name} response.")

    def observation_limits(
        self, mean: Floats, error: Floats, dispersion: Floats, level: float
    ) -> Floats | None:
        """Two rows that hold a new value, given the linear predictor's `error`. None if only the residuals can say."""
        return None

    def noise_of_sums(self, mean: Floats, dispersion: Floats, level: float) -> Floats:
        """Two rows: Cornish and Fisher's limits about the mean, which keep the variance and skew that a sum needs."""
        z, variance, step = -special.ndtri((1 - level) / 2), self.variance, 1e-6 * np.maximum(mean, 1e-6)
        # The third cumulant is the variance times its own derivative.
        skew = dispersion * (variance(mean + step) - variance(mean)) / step
        return np.asarray(
            np.array([[-z], [z]]) * np.sqrt(dispersion * variance(mean)) + (z**2 - 1) / 6 * skew
        )


@dataclass(frozen=True)
class Outcome:
    """A response with its distribution, prior weights and offset (the log of an exposure)."""

    distribution: Distribution
    response: Floats
    weights: Floats | None = None
    offset: Floats | None = None
    firth: bool = False  # Whether its likelihood is penalised by Jeffreys's prior.
    shares: Floats | None = None  # How much of a case each row is, where imputations are stacked.

    @property
    def cases(self) -> int:
        return len(self.response) if self.shares is None else round(self.shares.sum())

    @property
    def effective_rows(self) -> int:
        return round(self.distribution.effective_rows(self.response) * self.cases / len(self.response))

    def total(self, values: Floats) -> float:
        return float(values.sum() if self.weights is None else values @ self.weights)

    def deviance(self, linear: Floats) -> float:
        return self.total(self.distribution.deviances(self.response, linear))
