"""A fitted model: its coefficients, its fit and its predictions."""

from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite, sqrt
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.glm.distributions import Distribution, NegativeBinomial
from modelsearch.method.criteria import CRITERIA, mean_multiplier, multipliers
from modelsearch.method.ftest import FTest
from modelsearch.model.allowance import Allowance
from modelsearch.model.carry_over import Rate
from modelsearch.model.clustering import Clusters, joint_test
from modelsearch.model.coefficients import Coefficient, Ratio, coefficients_of, ratios_of
from modelsearch.model.equation import Equation
from modelsearch.model.information import Information
from modelsearch.model.inputs import DataSummary
from modelsearch.model.likelihood import Likelihood
from modelsearch.model.origin import Origin
from modelsearch.model.prediction import predict_rows
from modelsearch.model.uncertainty import Uncertainty, critical_t
from modelsearch.options import ReadingOptions
from modelsearch.reading import Data, read_table
from modelsearch.reading.table import Table


@dataclass(frozen=True)
class Verdict:
    """What validation made of a model. A poor verdict is repeated wherever the model is used."""

    poor: bool
    text: str


@dataclass(frozen=True, repr=False)
class Model:
    """`sse` is 0 for an exact fit. Without an intercept, `total_squares` is taken about 0.

    With a `likelihood`, `sse` is the deviance and `total_squares` the null deviance.
    """

    id: str
    equation: Equation
    inputs: DataSummary
    rows: int
    df_residual: int
    sse: float
    total_squares: float
    standardised: tuple[float, ...]
    confidence: float = 0.95
    errors: str = "classical"
    wins: int | None = None
    wald: FTest | None = None
    verdict: Verdict | None = None
    options: dict[str, Any] = field(default_factory=dict)
    allowance: Allowance | None = None
    clusters: Clusters | None = None
    likelihood: Likelihood | None = None
    origin: Origin | None = field(default=None, compare=False)

    @cached_property
    def terms(self) -> list[str]:
        return [str(self.equation.encoding.term(product)) for product in self.equation.products]

    @property
    def response(self) -> str:
        """The response as fitted, such as `log(sales)`."""
        return self.equation.encoding.response.name

    @property
    def target(self) -> str:
        return self.equation.encoding.response.columns[0]

    @property
    def distribution(self) -> Distribution:
        return self.equation.encoding.distribution

    @property
    def classes(self) -> tuple[str, ...]:
        """Of a response with two values: the other one, then the event."""
        return self.inputs.column(self.target).classes

    @property
    def exact(self) -> bool:
        return self.sse == 0

    @property
    def parameters(self) -> int:
        return len(self.equation.products) + (self.equation.intercept is not None)

    @property
    def freedom(self) -> int | None:
        """The degrees of freedom of the standard errors; None where t is z."""
        if self.clusters:
            return min(self.clusters.freedom, self.df_residual)
        return None if self.likelihood else self.df_residual

    @property
    def separated(self) -> bool:
        return bool(self.likelihood and self.likelihood.separated_rows)

    @property
    def compared_sse(self) -> float:
        """What the eight criteria are of."""
        return self.likelihood.compared_deviance if self.likelihood else self.sse

    @property
    def information(self) -> Information:
        """AIC and BIC of a model fitted by likelihood. Theta counts as a parameter."""
        assert self.likelihood is not None
        parameters = self.parameters + isinstance(self.distribution, NegativeBinomial)
        return Information.of(self.likelihood.log_likelihood, parameters, self.rows)

    @property
    def residual_se(self) -> float:
        return sqrt(self.sse / self.df_residual)

    @property
    def r2(self) -> float:
        return max(1 - self.sse / self.total_squares, 0.0)

    @property
    def adj_r2(self) -> float:
        return 1 - (1 - self.r2) * (self.df_residual + len(self.terms)) / self.df_residual

    @property
    def global_test(self) -> FTest | None:
        if self.exact or not self.terms:
            return None
        if self.clusters:
            return joint_test(
                self.equation, range(len(self.terms)), self.freedom, self.options.get("alpha", 0.05)
            )
        if self.likelihood:
            statistic = (self.total_squares - self.sse) / self.likelihood.dispersion
            return FTest.of(
                statistic / len(self.terms), len(self.terms), None, self.options.get("alpha", 0.05)
            )
        f = (self.total_squares / self.sse - 1) * self.df_residual / len(self.terms)
        return FTest.of(f, len(self.terms), self.df_residual, self.options.get("alpha", 0.05))

    @cached_property
    def criteria(self) -> dict[str, float | None]:
        values = (
            multipliers(self.df_residual + self.parameters, self.parameters) * self.compared_sse
        ).tolist()
        return {
            name: value if isfinite(value) else None for name, value in zip(CRITERIA, values, strict=True)
        }

    @property
    def mean_criterion(self) -> float:
        """The geometric mean of the eight."""
        return float(mean_multiplier(self.df_residual + self.parameters, self.parameters) * self.compared_sse)

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(self.equation, self.allowance, self.freedom)

    @cached_property
    def all_inputs(self) -> DataSummary:
        """With the columns that only the intervals use."""
        return (
            self.origin.inputs.narrowed(self.allowance.refit.encoding)
            if self.origin and self.allowance
            else self.inputs
        )

    @property
    def searched(self) -> bool:
        return bool(self.allowance and self.allowance.searched)

    @property
    def carry_over(self) -> tuple[Rate, ...]:
        """Each rate of carry-over that was found in the data."""
        errors = {one.column: one for one in self.allowance.rates} if self.allowance else {}
        critical = critical_t(self.uncertainty.freedom, self.confidence)
        return tuple(
            Rate.of(one, errors.get(one.source), critical)
            for one in self.inputs.features
            if one.is_estimated(searched=self.searched)
        )

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return tuple(coefficients_of(self))

    @property
    def term_table(self) -> pd.DataFrame:
        """One row per coefficient."""
        table = pd.DataFrame(self.coefficients)
        if self.likelihood:
            table = table.merge(pd.DataFrame(self.ratios, columns=list(Ratio._fields)), on="term", how="left")
        return table.astype(dict.fromkeys(table.columns[1:], np.float64))

    @property
    def ratios(self) -> tuple[Ratio, ...]:
        """Each term's odds ratio or rate ratio, in a model fitted by likelihood."""
        return ratios_of(self.coefficients[self.equation.intercept is not None :] if self.likelihood else ())

    def read(self, data: Data, **reading: Any) -> Table:
        """New rows, read with the marks for missing values and the order of dates that the fit was given."""
        earlier = {name: self.options[name] for name in ("missing", "date_order") if name in self.options}
        options = ReadingOptions.of(
            earlier | {name: value for name, value in reading.items() if value is not None}
        )
        return read_table(data, options)

    def predict(
        self, data: Data, *, level: float | None = None, average: bool = False, **reading: Any
    ) -> pd.DataFrame:
        """For each row: prediction, ci_low, ci_high, pi_low, pi_high and a note, on the original scale."""
        table = self.read(data, **reading)
        return predict_rows(self, table, data, self.confidence if level is None else level, average=average)

    def __repr__(self) -> str:
        fit = f"{self.distribution.name}, deviance {self.sse:.6g}" if self.likelihood else f"R² {self.r2:.4f}"
        return f"<Model {self.id}: {self.response} on {', '.join(self.terms) or 'its mean'}; {fit}>"

    def _repr_html_(self) -> str:
        return str(self.term_table.to_html(index=False, na_rep=""))
