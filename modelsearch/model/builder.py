"""Turning terms into the fitted models that users get."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from modelsearch.design.encoding import Product
from modelsearch.method.ftest import FTest
from modelsearch.model.checks import Check, allowing_for, run_checks
from modelsearch.model.fitted import Model
from modelsearch.model.least_squares import Fitter, Solution
from modelsearch.model.residuals import Residuals, with_robust_errors
from modelsearch.model.study import Study


class ModelBuilder:
    def __init__(self, study: Study, fitter: Fitter) -> None:
        self._study, self._fitter = study, fitter
        self._options = study.options.given()

    @classmethod
    def of(cls, study: Study, products: Sequence[Product]) -> "ModelBuilder":
        """For models made of these terms."""
        return cls(study, Fitter.of(study.design, study.rows, products))

    def build(
        self, name: str, products: Sequence[Product], wins: int | None = None, wald: FTest | None = None
    ) -> Model:
        """A model for a list, with classical standard errors. It takes no pass over the rows."""
        return self._model(name, self._fitter.solve(products), wins, wald)

    def finish(
        self, name: str, products: Sequence[Product], wins: int | None = None, wald: FTest | None = None
    ) -> Model:
        """The model at full accuracy, with the standard errors that the user asked for."""
        return self._finished(name, self._fitter.solve(products, polish=True), wins, wald)[0]

    def examine(
        self,
        name: str,
        products: Sequence[Product],
        wins: int | None = None,
        wald: FTest | None = None,
        *,
        intercept: bool = True,
    ) -> tuple[Model, pd.DataFrame, dict[str, Check]]:
        """The finished model, its table of residuals and its checks."""
        study, options = self._study, self._study.options
        model, residuals = self._finished(
            name, self._fitter.solve(products, intercept=intercept, polish=True), wins, wald
        )
        checks = run_checks(residuals, options.alpha, study.calendar, timed=bool(study.dataset.time))
        return model, residuals.by_row(), allowing_for(options.errors, checks)

    def _finished(
        self, name: str, solution: Solution, wins: int | None, wald: FTest | None
    ) -> tuple[Model, Residuals]:
        model, errors = self._model(name, solution, wins, wald), self._study.options.errors
        residuals = Residuals.of(solution, self._fitter.design, self._study.rows)
        if errors != "classical":
            model = replace(model, equation=with_robust_errors(residuals, errors), errors=errors)
        return model, residuals

    def _model(self, name: str, solution: Solution, wins: int | None, wald: FTest | None) -> Model:
        return Model(
            id=name,
            equation=solution.equation,
            inputs=self._study.inputs.narrowed(solution.equation.encoding),
            rows=len(self._study.rows),
            df_residual=solution.df_residual,
            sse=solution.sse,
            total_squares=solution.total_squares,
            standardised=solution.standardised,
            confidence=self._study.options.level,
            wins=wins,
            wald=wald,
            options=self._options,
        )
