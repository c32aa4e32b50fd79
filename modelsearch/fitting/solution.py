"""What fitting some terms gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.data.rows import Rows
from modelsearch.design.columns import term_columns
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
    estimator: str = ""  # "robust" or "firth", in place of the distribution's own.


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
    def kept(self) -> Flags | slice:
        """The rows that count."""
        return slice(None)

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

    def regressors(self) -> Floats:
        """One row for the intercept, whether there is one or not, and one for each term."""
        columns = np.ones((len(self.products) + 1, len(self.design.response)))
        term_columns(self.products, self.design.deviations, self.design.encoding.origins, out=columns[1:])
        columns[1:] -= self.means[:, None]
        return columns

    def equation(self, coefficients: Floats, root: Floats, whitening: Floats) -> tuple[Equation, Floats]:
        """From a fit to the regressors in use, with a root of its covariance. Also `inverse_root`, from `whitening`."""
        parameters, root, whitening = (
            one if self.intercept else np.pad(one, (1, 0)) for one in (coefficients, root, whitening)
        )
        intercept = (
            float(parameters[0] - parameters[1:] @ (self.means + self.origins)) if self.intercept else None
        )
        encoding, products = self.design.encoding.narrowed(self.products)
        numbers, means = tuple(parameters.tolist()), tuple(self.means.tolist())
        return Equation(
            encoding, products, intercept, numbers, means, tuple(map(tuple, root.tolist()))
        ), whitening
