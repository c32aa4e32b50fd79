"""A measure, fitted by least squares."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.families.distributions import Distribution


@dataclass(frozen=True)
class Normal(Distribution):
    name, link_name, possible_values = "normal", "identity", "numbers"
    checks = (
        *("randomness", "runs", "durbin_watson", "normality", "outliers", "breusch_pagan", "reset"),
        *("cooks_distance", "leverage", "mahalanobis", "inflation", "sample_size"),
    )
    iterative, limits = False, (-np.inf, np.inf)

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

    def allows(self, response: Floats) -> bool:
        return True

    def dispersion(self, pearson: float, df_residual: int) -> float:
        return pearson / max(df_residual, 1)

    def test_df(self, df_residual: int) -> int | None:
        return df_residual

    def test_of_gain(
        self, gain: float, df: int, deviance: float, dispersion: float, df_residual: int
    ) -> tuple[float, float] | None:
        """The partial F test."""
        if df_residual <= df or gain >= deviance:
            return None
        f = gain / df / ((deviance - gain) / (df_residual - df))
        return f, float(special.fdtrc(df, df_residual - df, f))

    def is_one_sided(self, events: Ints, rows: Ints) -> Flags:
        return np.zeros(len(events), np.bool_)

    def evidence(self, deviances: Floats) -> Floats:
        return np.log(deviances)


NORMAL = Normal()
