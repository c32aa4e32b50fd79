"""What fitting some terms gives, by least squares or by maximum likelihood."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.glm.irls import LikelihoodFit
from modelsearch.method.dependence import inflation_factors
from modelsearch.model.equation import Equation


@dataclass(frozen=True)
class Solution:
    """`inverse_root` turns the weighted regressors into orthonormal columns. `sse` is 0 for an exact fit.

    With a `likelihood`, `sse` is the deviance and `total_squares` the null deviance.
    """

    equation: Equation
    sse: float
    total_squares: float
    inverse_root: Floats
    standardised: tuple[float, ...]
    df_residual: int
    likelihood: LikelihoodFit | None = None

    @property
    def dispersion(self) -> float:
        return self.likelihood.dispersion if self.likelihood else self.sse / self.df_residual

    @property
    def separated(self) -> bool:
        return self.likelihood is not None and self.likelihood.separated

    @property
    def inflation_factors(self) -> Floats:
        return inflation_factors(np.asarray(np.linalg.inv(self.inverse_root[1:, 1:]).T, dtype=float))
