"""Turning terms into the fitted models that users get."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from modelsearch.design.encoding import Product
from modelsearch.glm.distributions import Distribution
from modelsearch.method.ftest import FTest
from modelsearch.model.allowance import Allowance
from modelsearch.model.doubt import Choices, doubts
from modelsearch.model.extension import Dependence
from modelsearch.model.fitted import Model, Verdict
from modelsearch.model.least_squares import Fitter
from modelsearch.model.likelihood import Likelihood
from modelsearch.model.origin import Origin
from modelsearch.model.refitting import allowance_for
from modelsearch.model.residuals import Residuals, with_clustered_errors, with_robust_errors
from modelsearch.model.solution import Solution
from modelsearch.model.study import Study


class ModelBuilder:
    def __init__(
        self,
        study: Study,
        fitter: Fitter,
        choices: Choices | None = None,
        shared: Distribution | None = None,
    ) -> None:
        """Searched models have `choices`. Models that are ranked by their deviances have a `shared` distribution."""
        self.shared = shared
        self._study, self._fitter = study, fitter
        self.choices = choices
        self._options = study.options.given()
        file = None if study.source in (None, "-") else os.path.realpath(str(study.source))
        self._origin = Origin(file, study.dataset.predictors, study.inputs, rows=study.rows)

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
        self,
        name: str,
        products: Sequence[Product],
        wins: int | None = None,
        wald: FTest | None = None,
        *,
        intercept: bool = True,
        dependence: Dependence | None = None,
    ) -> tuple[Model, Residuals]:
        """The model at full accuracy, with the standard errors that the user asked for."""
        solution, errors = (
            self._fitter.solve(products, intercept=intercept, polish=True),
            self._study.options.errors,
        )
        model = self._model(name, solution, wins, wald)
        residuals = Residuals.of(solution, self._fitter.design, self._study.rows)
        if solution.separated:  # Its separated rows have residuals of 0, which would pass for certainty.
            return model, residuals
        if errors != "classical":
            model = replace(model, equation=with_robust_errors(residuals, errors), errors=errors)
        elif (clusters := self._study.grouping.clusters) and solution.sse:
            equation = with_clustered_errors(residuals, clusters)
            model = replace(model, equation=equation, errors="clustered", clusters=clusters)
        rated = any(one.fitted for one in model.inputs.features)
        if dependence and solution.sse and (self.choices or rated):
            model = replace(model, allowance=allowance_for(self._study, residuals, dependence, self.choices))
        return model, residuals

    def _model(self, name: str, solution: Solution, wins: int | None, wald: FTest | None) -> Model:
        likelihood = Likelihood.of(solution, self._study.rows, self.shared)
        warning = likelihood and likelihood.warning(self._study.dataset.target, len(self._study.rows))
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
            origin=self._origin,
            likelihood=likelihood,
            verdict=Verdict(True, warning) if warning else None,
            allowance=self._allowance(solution),
        )

    def _allowance(self, solution: Solution) -> Allowance | None:
        """Without a pass over the rows, it allows only for doubt about the model's own terms."""
        if self.choices is None:
            return None
        covariance = solution.dispersion * np.eye(len(solution.inverse_root))
        moves = doubts(solution, self.choices, covariance) if solution.sse and not solution.separated else []
        return Allowance(
            solution.equation, solution.df_residual, departures=tuple(tuple(move.tolist()) for move in moves)
        )
