"""One model with its checks, and the results of fit, compare and explain."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from modelsearch.decisions.effects import Effects
from modelsearch.engine.threads import one_blas_thread
from modelsearch.engine.tracing import Trace
from modelsearch.glm.distributions import Binomial
from modelsearch.method.criteria import CRITERIA
from modelsearch.model.anova import TermTest, anova_by_term
from modelsearch.model.calibration import Calibration, Roc, quantile_residuals
from modelsearch.model.checks import Check, Setting, run_checks
from modelsearch.model.comparison import Nesting
from modelsearch.model.deviance import DevianceTest, deviance_by_term
from modelsearch.model.fit_statistics import FitStatistics, fit_statistics
from modelsearch.model.fitted import Model
from modelsearch.model.omitted import Omitted, omitted_predictors
from modelsearch.model.residual_plots import ResidualPicture, picture_residuals
from modelsearch.model.residuals import Residuals
from modelsearch.model.series import is_series
from modelsearch.model.study import Study
from modelsearch.validation.resampling import Resampling, Serial


@dataclass(frozen=True, repr=False)
class Examined:
    """A model with what is worked out from its residuals on first use. A validated one has its `resampling`."""

    study: Study
    model: Model
    residuals: Residuals
    resampling: Resampling | None = None

    @cached_property
    def row_table(self) -> pd.DataFrame:
        with one_blas_thread():
            table, residuals = self.residuals.by_row(), self.residuals
        if self.model.likelihood:
            seed = getattr(self.study.options, "seed", 0)
            table["quantile"] = quantile_residuals(
                self.model.distribution, residuals.observed, residuals.fitted, seed
            )
        return table

    @cached_property
    def calibration(self) -> Calibration:
        residuals = self.residuals
        variance = residuals.solution.dispersion * self.model.distribution.variance(residuals.fitted)
        return Calibration.of(residuals.observed, residuals.fitted, variance)

    @cached_property
    def roc(self) -> Roc | None:
        """On the rows that were fitted."""
        if not isinstance(self.model.distribution, Binomial):
            return None
        return Roc.of(self.residuals.observed, self.residuals.fitted, self.study.design.weights)

    @cached_property
    def is_series(self) -> bool:
        dataset = self.study.dataset
        if dataset.time or self.resampling:
            return bool(dataset.time) or isinstance(self.resampling, Serial)
        with one_blas_thread():
            return getattr(self.study.options, "series", True) and is_series(
                self.residuals, dataset.predictors
            )

    @cached_property
    def checks(self) -> dict[str, Check]:
        study, errors, allowance = self.study, self.model.errors, self.model.allowance
        robust = self.model.searched and not self.model.exact
        setting = Setting(
            alpha=study.options.alpha,
            calendar=study.calendar,
            timed=bool(study.dataset.time),
            ordered=self.is_series,
            searched=self.model.searched,
            shapes_tried=self.resampling is not None,
            trend_tried=study.options.trend or (self.resampling is not None and bool(study.dataset.time)),
            untried=() if self.resampling else study.timed,
            any_spread=robust or errors != "classical",
            any_dependence=(robust and (isinstance(self.resampling, Serial) or bool(study.dataset.time)))
            or errors in ("newey-west", "clustered"),
            any_distribution=bool(allowance and allowance.errors),
        )
        with one_blas_thread():
            return run_checks(self.residuals, setting)

    @cached_property
    def statistics(self) -> FitStatistics:
        if self.model.likelihood:
            return FitStatistics(*self.model.information, auc=self.roc.auc if self.roc else None)
        with one_blas_thread():
            return fit_statistics(self.residuals, self.study.design)

    @cached_property
    def anova(self) -> tuple[TermTest, ...]:
        with one_blas_thread():
            return () if self.model.likelihood else anova_by_term(self.residuals.solution)

    @cached_property
    def deviance_tests(self) -> tuple[DevianceTest, ...]:
        with one_blas_thread():
            return deviance_by_term(self.residuals) if self.model.likelihood else ()

    @cached_property
    def omitted(self) -> tuple[Omitted, ...]:
        with one_blas_thread():
            return omitted_predictors(self.residuals, self.study)

    @cached_property
    def effects(self) -> Effects:
        return Effects.of(self.model, self.study.rows)

    @cached_property
    def picture(self) -> ResidualPicture:
        return picture_residuals(self.row_table)


@dataclass(frozen=True, repr=False)
class Analysis:
    """A study with the model that it reports, if there is one."""

    study: Study
    examined: Examined | None

    @property
    def model(self) -> Model | None:
        """The model to use."""
        return self.examined.model if self.examined else None

    @property
    def diagnostics(self) -> dict[str, Check]:
        return self.examined.checks if self.examined else {}

    @property
    def statistics(self) -> FitStatistics | None:
        return self.examined.statistics if self.examined else None

    @property
    def anova_table(self) -> pd.DataFrame:
        """One row per term, with a category as one."""
        return pd.DataFrame([*self.examined.anova, *self.examined.deviance_tests] if self.examined else ())

    @property
    def omitted_table(self) -> pd.DataFrame:
        """One row per predictor that the model leaves out."""
        return pd.DataFrame(self.examined.omitted if self.examined else ())

    @property
    def term_table(self) -> pd.DataFrame:
        return self.model.term_table if self.model else pd.DataFrame()

    @property
    def row_table(self) -> pd.DataFrame:
        return self.examined.row_table if self.examined else pd.DataFrame()


class NamedFit(Analysis):
    examined: Examined

    @property
    def best(self) -> Model:
        return self.examined.model

    @property
    def ranking(self) -> pd.DataFrame:
        return model_table([self.best])


@dataclass(frozen=True, repr=False)
class Comparison:
    """`models` are in the order given, and `order` numbers them from best to worst."""

    study: Study
    models: tuple[Model, ...]
    order: tuple[int, ...]
    nestings: tuple[Nesting, ...]

    @property
    def best(self) -> Model:
        return self.models[self.order[0]]

    @property
    def ranking(self) -> pd.DataFrame:
        return model_table([self.models[number] for number in self.order])


@dataclass(frozen=True, repr=False)
class Explanation:
    """`model` is the parent's selected model, if it has one."""

    study: Study
    trace: Trace
    model: Model | None


def model_table(models: Sequence[Model]) -> pd.DataFrame:
    """One row per model."""
    figures = ["sse", "r2", "adj_r2", *CRITERIA]
    rows = [
        [m.id, ", ".join(m.terms), len(m.terms), m.wins, m.sse, m.r2, m.adj_r2, *m.criteria.values()]
        for m in models
    ]
    table = pd.DataFrame(rows, columns=["id", "terms", "k", "wins", *figures])
    if any(model.likelihood for model in models):
        table = table.assign(aic=[m.information.aic for m in models], bic=[m.information.bic for m in models])
    return table.astype(dict.fromkeys(figures, np.float64))
