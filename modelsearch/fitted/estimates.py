"""What fitting a model found, and the figures that follow from it."""

from dataclasses import dataclass, field
from functools import cached_property
from math import isfinite, sqrt
from typing import Any

import numpy as np

from modelsearch.data.time.replay import Derived
from modelsearch.families.distributions import Distribution
from modelsearch.fitting.solution import Goodness
from modelsearch.inference.adjustment import Adjustment, RateError
from modelsearch.inference.covariance import joint_test
from modelsearch.inference.pooling import Pooling
from modelsearch.inference.uncertainty import Margins, Uncertainty, critical_value
from modelsearch.method.criteria import CRITERIA, mean_multiplier, multipliers
from modelsearch.method.ftest import FTest
from modelsearch.model.equation import Equation
from modelsearch.model.information import Information
from modelsearch.model.inputs import DataSummary
from modelsearch.model.origin import Origin
from modelsearch.study.dependence import Clusters


@dataclass(frozen=True)
class Rate:
    """The share of a column's effect that lasts into each next step."""

    column: str
    estimate: float
    ci_low: float | None = None
    ci_high: float | None = None

    @classmethod
    def of(cls, feature: Derived, error: RateError | None, critical: float) -> "Rate":
        if error is None or not error.std_error:
            return cls(feature.source, feature.amount)
        margins = Margins(*np.array([error.std_error, error.shift, 0.0, 0.0]))
        return cls(
            feature.source, feature.amount, *np.clip(feature.amount + margins.ends(critical), 0, 1).tolist()
        )


@dataclass(frozen=True)
class Verdict:
    """What validation made of a model. A poor verdict is repeated wherever the model is used."""

    poor: bool
    text: str


@dataclass(frozen=True, repr=False)
class Estimates:
    """Without an intercept, the null deviance is taken about 0."""

    id: str
    equation: Equation
    inputs: DataSummary
    rows: int
    goodness: Goodness
    standardised: tuple[float, ...]
    confidence: float = 0.95
    errors: str = "classical"
    wins: int | None = None
    wald: FTest | None = None
    verdict: Verdict | None = None
    options: dict[str, Any] = field(default_factory=dict)
    adjustment: Adjustment | None = None
    clusters: Clusters | None = None
    pooling: Pooling | None = None
    failed_checks: tuple[str, ...] = ()  # The verdicts of those that bear on predictions and effects.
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
    def sse(self) -> float:
        """The deviance, under the name that it has in least squares."""
        return self.goodness.deviance

    @property
    def df_residual(self) -> int:
        return self.goodness.df_residual

    @property
    def exact(self) -> bool:
        return self.sse == 0

    @property
    def parameters(self) -> int:
        return len(self.equation.products) + (self.equation.intercept is not None)

    @property
    def df(self) -> int | None:
        """The degrees of freedom of the standard errors; None where t is z."""
        if self.pooling:
            return self.pooling.df
        if self.clusters:
            return min(self.clusters.df, self.df_residual)
        return self.distribution.test_df(self.df_residual)

    @property
    def warnings(self) -> list[str]:
        """What is repeated wherever the model is used."""
        return [*([self.verdict.text] if self.verdict and self.verdict.poor else []), *self.failed_checks]

    @property
    def has_classical_tests(self) -> bool:
        """Whether its sums of squares or deviances may be compared as the textbooks do."""
        return not (self.pooling or self.equation.encoding.sampled or self.goodness.estimator == "robust")

    @property
    def separated(self) -> bool:
        return bool(self.goodness.separated_rows)

    @property
    def information(self) -> Information:
        """AIC and BIC of a model fitted by likelihood. Theta counts as a parameter."""
        parameters = self.parameters + bool(self.distribution.theta)
        return Information.of(-self.goodness.misfit / 2, parameters, self.rows)

    @property
    def residual_se(self) -> float:
        return sqrt(self.sse / self.df_residual)

    @property
    def r2(self) -> float:
        return max(1 - self.sse / self.goodness.null_deviance, 0.0)

    @property
    def adj_r2(self) -> float:
        return 1 - (1 - self.r2) * (self.df_residual + len(self.terms)) / self.df_residual

    @property
    def global_test(self) -> FTest | None:
        if self.exact or not self.terms:
            return None
        fit, count, alpha = self.goodness, len(self.terms), self.options.get("alpha", 0.05)
        if self.clusters or fit.estimator or not self.has_classical_tests:
            return joint_test(self.equation, range(count), self.df, alpha)
        return FTest.of((fit.null_deviance - fit.deviance) / fit.dispersion / count, count, self.df, alpha)

    @cached_property
    def criteria(self) -> dict[str, float | None]:
        values = (
            multipliers(self.df_residual + self.parameters, self.parameters) * self.goodness.compared_deviance
        ).tolist()
        return {
            name: value if isfinite(value) else None for name, value in zip(CRITERIA, values, strict=True)
        }

    @property
    def mean_criterion(self) -> float:
        """The geometric mean of the eight."""
        return float(
            mean_multiplier(self.df_residual + self.parameters, self.parameters)
            * self.goodness.compared_deviance
        )

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return Uncertainty(
            self.equation, self.adjustment, self.df, self.clusters.dfs if self.clusters else ()
        )

    @cached_property
    def all_inputs(self) -> DataSummary:
        """With the columns that only the intervals use."""
        return (
            self.origin.inputs.narrowed(self.adjustment.refit.encoding)
            if self.origin and self.adjustment
            else self.inputs
        )

    @property
    def searched(self) -> bool:
        return bool(self.adjustment and self.adjustment.searched)

    @property
    def carry_over(self) -> tuple[Rate, ...]:
        """Each rate of carry-over that was found in the data."""
        errors = {one.column: one for one in self.adjustment.rates} if self.adjustment else {}
        critical = critical_value(self.uncertainty.df, self.confidence)
        return tuple(
            Rate.of(one, errors.get(one.source), critical)
            for one in self.inputs.features
            if one.is_estimated(searched=self.searched)
        )
