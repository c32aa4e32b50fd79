"""What fitting some terms gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design
from modelsearch.families.distributions import Distribution
from modelsearch.method.dependence import inflation_factors
from modelsearch.model.equation import Equation


@dataclass(frozen=True)
class Goodness:
    """By least squares the deviance is SSE, which is 0 for an exact fit. `dispersion` multiplies the covariance.

    `misfit` is minus twice the log-likelihood, or else SSE. `compared_deviance` is at a shared theta.
    The `separating` terms foretell `separated_rows` without error, so the `unbounded` coefficients have no estimate.
    """

    deviance: float
    null_deviance: float
    df_residual: int
    dispersion: float
    pearson: float
    misfit: float
    compared_deviance: float
    separating: tuple[str, ...] = ()
    separated_rows: int = 0
    unbounded: tuple[str, ...] = ()


@dataclass(frozen=True)
class Solution:
    """A fit by least squares. `inverse_root` turns the weighted regressors into orthonormal columns."""

    equation: Equation
    deviance: float
    null_deviance: float
    inverse_root: Floats
    standardised: tuple[float, ...]
    df_residual: int

    @property
    def dispersion(self) -> float:
        return self.deviance / self.df_residual

    @property
    def separated(self) -> bool:
        return False

    @property
    def inflation_factors(self) -> Floats:
        return inflation_factors(np.asarray(np.linalg.inv(self.inverse_root[1:, 1:]).T, dtype=float))

    def goodness(self, rows: Rows, shared: Distribution | None = None) -> Goodness:
        """Models that are ranked by their deviances have a `shared` distribution."""
        sse = self.deviance
        return Goodness(sse, self.null_deviance, self.df_residual, self.dispersion, sse, sse, sse)

    def working(self, design: Design, linear: Floats) -> tuple[Floats, Floats | None, Floats]:
        """Each row's fitted value, weight and residual, given what its terms add up to."""
        if groups := design.absorbed:
            linear = linear + groups.means(design.response - linear)[groups.codes]
        fitted = linear if self.deviance else design.response
        return fitted, design.weights, design.response - fitted


class Factored(NamedTuple):
    """Independent terms about their `means`, with the QR `factor` of their columns and the response's.

    `norms` are of those columns, and `centred_norms` the same about the true means if there is no intercept.
    The response has the mean `level`, and the sum of squares `raw_squares` about 0.
    """

    design: Design
    products: Sequence[Product]
    means: Floats
    origins: Floats
    intercept: bool
    factor: Floats
    df_residual: int
    centred_norms: Floats
    norms: Floats
    raw_squares: float
    level: float
    root_weight: float
