"""One model with what is worked out from its residuals on first use."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd

from modelsearch.decisions.effects import Effects
from modelsearch.diagnostics import Check, Setting, run_checks
from modelsearch.diagnostics.calibration import Calibration, Roc
from modelsearch.diagnostics.residual_plots import ResidualPicture, picture_residuals
from modelsearch.engine.threads import one_blas_thread
from modelsearch.fitted.model import Model
from modelsearch.fitting.residuals import Residuals
from modelsearch.inference.anova import anova_by_term
from modelsearch.inference.deviance import deviance_by_term
from modelsearch.inference.fit_statistics import FitStatistics, fit_statistics
from modelsearch.inference.omitted import Omitted, omitted_predictors
from modelsearch.messages import worded
from modelsearch.procedures.predictive.search import Exploration, PredictiveSearch
from modelsearch.results.complete_rows import refitted
from modelsearch.results.outliers import Deciding, deciding_rows
from modelsearch.study.series import is_series
from modelsearch.study.study import Study

# A model carries these checks' failures with it. Those of a very large table are made only when they are asked for.
_LASTING = ("seasonality", "carry_over", "reset", "randomness", "durbin_watson", "cooks_distance", "zeros")
_MOST_ROWS_CHECKED = 100_000


@dataclass(frozen=True, repr=False)
class Examined:
    """Of least squares. If it was `validated`, the second search has tried curves, a trend and a season."""

    study: Study
    model: Model
    residuals: Residuals
    validated: bool
    second: tuple[PredictiveSearch, Exploration] | None = None

    @cached_property
    def row_table(self) -> pd.DataFrame:
        with one_blas_thread():
            return self.residuals.by_row()

    @cached_property
    def is_series(self) -> bool:
        study = self.study
        if (
            study.dependence.serial
            or self.validated
            or study.dataset.frequency
            or not getattr(study.options, "series", True)
        ):
            return study.dependence.serial
        with one_blas_thread():
            return is_series(self.residuals, study.dataset.predictors)

    @cached_property
    def deciding(self) -> Deciding | None:
        with one_blas_thread():
            return deciding_rows(self.study, self.model, self.second)

    @cached_property
    def setting(self) -> Setting:
        study, errors, adjustment = self.study, self.model.errors, self.model.adjustment
        robust = self.model.searched and not self.model.exact
        return Setting(
            alpha=study.options.alpha,
            calendar=study.calendar,
            timed=bool(study.dataset.time),
            ordered=self.is_series,
            searched=self.model.searched,
            shapes_tried=self.validated,
            trend_tried=study.options.trend or (self.validated and bool(study.dataset.time)),
            untried=() if self.validated else study.timed,
            any_spread=robust or self.model.goodness.estimator == "robust" or errors != "classical",
            any_dependence=(robust and study.dependence.serial) or errors in ("newey-west", "clustered"),
            any_distribution=bool(adjustment and adjustment.errors),
        )

    @cached_property
    def checks(self) -> dict[str, Check]:
        with one_blas_thread():
            return run_checks(
                self.residuals, replace(self.setting, deciding=self.deciding.rows if self.deciding else ())
            )

    @cached_property
    def statistics(self) -> FitStatistics:
        if not self.model.has_classical_tests:
            return FitStatistics()
        with one_blas_thread():
            return fit_statistics(self.residuals, self.study.design)

    @cached_property
    def term_tests(self) -> tuple[Any, ...]:
        with one_blas_thread():
            return anova_by_term(self.residuals.solution) if self.model.has_classical_tests else ()

    @cached_property
    def omitted(self) -> tuple[Omitted, ...]:
        with one_blas_thread():
            rows = self.residuals.rows
            return omitted_predictors(
                self.residuals,
                replace(self.study, design=self.study.design.on(rows))
                if self.study.imputation
                else self.study,
            )

    @cached_property
    def effects(self) -> Effects:
        return Effects.of(self.model, self.study.rows)

    @cached_property
    def picture(self) -> ResidualPicture:
        return picture_residuals(self.row_table)

    @cached_property
    def calibration(self) -> Calibration:
        residuals = self.residuals
        variance = residuals.solution.dispersion * self.model.distribution.variance(residuals.fitted)
        precisions = self.model.equation.encoding.precisions
        variance = variance / residuals.rows.columns[precisions] if precisions else variance
        return Calibration.of(residuals.observed, residuals.fitted, variance)

    @cached_property
    def roc(self) -> Roc:
        """Of a yes/no response, on the rows that were fitted."""
        return Roc.of(self.residuals.observed, self.residuals.fitted, self.study.design.weights)


class _ByLikelihood(Examined):
    @cached_property
    def row_table(self) -> pd.DataFrame:
        residuals, seed = self.residuals, getattr(self.study.options, "seed", 0)
        if self.model.distribution.of_trials:
            return super().row_table
        quantiles = self.model.distribution.quantile_residuals(residuals.observed, residuals.fitted, seed)
        return super().row_table.assign(quantile=quantiles)

    @cached_property
    def statistics(self) -> FitStatistics:
        return FitStatistics(
            *self.model.information, auc=self.roc.auc if self.model.distribution.binary else None
        )

    @cached_property
    def term_tests(self) -> tuple[Any, ...]:
        with one_blas_thread():
            return deviance_by_term(self.residuals) if self.model.has_classical_tests else ()


def examine(
    study: Study,
    model: Model,
    residuals: Residuals,
    second: tuple[PredictiveSearch, Exploration] | None = None,
    *,
    validated: bool = False,
) -> Examined:
    if study.imputation:  # Rows are examined one by one, so in the first completed table.
        residuals = refitted(study, model, residuals.rows.completion(0))[1]
    kind = _ByLikelihood if model.distribution.iterative else Examined
    examined = kind(study, model, residuals, validated or bool(second), second)
    if len(study.rows) > _MOST_ROWS_CHECKED or model.separated:
        return examined
    with one_blas_thread():
        checks = run_checks(residuals, examined.setting).values()
    failed = tuple(worded(one.failure) for one in checks if one.matters and one.key in _LASTING)
    return replace(examined, model=replace(model, failed_checks=failed)) if failed else examined
