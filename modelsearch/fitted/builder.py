"""Turning terms into the fitted models that users get."""

import os
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from modelsearch.design.encoding import Product
from modelsearch.families.distributions import Distribution
from modelsearch.fitted.estimates import Verdict
from modelsearch.fitted.model import Model
from modelsearch.fitting.fitter import Fitter
from modelsearch.fitting.residuals import FULL_LEVERAGE, Residuals
from modelsearch.fitting.solution import Goodness, Solution
from modelsearch.inference.adjustment import Adjustment
from modelsearch.inference.akaike import Choices, doubts
from modelsearch.inference.covariance import with_errors, with_few_groups
from modelsearch.inference.refitting import adjustment_for
from modelsearch.method.ftest import FTest
from modelsearch.model.origin import Origin
from modelsearch.names import listed
from modelsearch.study.study import Study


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
        self._origin = Origin(
            file,
            study.dataset.predictors,
            study.inputs,
            filling=study.imputation.filling if study.imputation else None,
            rows=study.rows,
        )

    @classmethod
    def of(cls, study: Study, products: Sequence[Product]) -> "ModelBuilder":
        """For models made of these terms."""
        return cls(study, Fitter.of(study.stacked.design, study.stacked.rows, products))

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
        adjust: bool = False,
        robust: bool = False,
    ) -> tuple[Model, Residuals]:
        """The model at full accuracy, with the standard errors that the user asked for.

        With `adjust`, a refit allows for its search and its rates of carry-over. With `robust`, errors that
        would be classical allow for uneven spread and for a series.
        """
        solution, errors = (
            self._fitter.solve(products, intercept=intercept, polish=True),
            self._study.options.errors,
        )
        model = self._model(name, solution, wins, wald, doubted=not adjust)
        residuals = Residuals.of(solution, self._fitter.design, self._study.stacked.rows)
        if solution.separated:  # Its separated rows have residuals of 0, which would pass for certainty.
            return model, residuals
        clusters = self._study.dependence.clusters if solution.deviance else None
        if errors == "classical" and (clusters or self._study.dataset.sampled):
            errors = "clustered" if clusters else "hc1"
        if errors == "classical" and robust and self._study.dependence.serial:
            errors = "newey-west"
        elif (
            errors == "classical"
            and robust
            and not (model.distribution.iterative or model.goodness.estimator)
        ):
            errors = "hc3" if residuals.leverage.max() < FULL_LEVERAGE else errors
        if clusters and (few := with_few_groups(residuals, clusters)):
            model = replace(model, equation=few[0], errors=errors, clusters=few[1])
        elif errors != "classical" or (self._study.imputation and solution.deviance):
            equation, pooling = with_errors(residuals, errors, clusters)
            model = replace(model, equation=equation, errors=errors, clusters=clusters, pooling=pooling)
        rated = any(one.fitted for one in model.inputs.features)
        if adjust and solution.deviance and (self.choices or rated):
            model = replace(model, adjustment=adjustment_for(self._study.stacked, residuals, self.choices))
        return model, residuals

    def _model(
        self, name: str, solution: Solution, wins: int | None, wald: FTest | None, *, doubted: bool = True
    ) -> Model:
        goodness = solution.goodness(self._fitter.rows, self.shared)
        return Model(
            id=name,
            equation=solution.equation,
            inputs=self._study.inputs.narrowed(solution.equation.encoding),
            rows=len(self._study.rows),
            goodness=goodness,
            standardised=solution.standardised,
            confidence=self._study.options.level,
            wins=wins,
            wald=wald,
            options=self._options,
            origin=self._origin,
            verdict=_separation(goodness, self._study.dataset.target, len(self._study.rows)),
            adjustment=self._adjustment(solution, doubted=doubted),
        )

    def _adjustment(self, solution: Solution, *, doubted: bool) -> Adjustment | None:
        """Without a pass over the rows, it allows only for doubt about the model's own terms, if they are `doubted`."""
        if self.choices is None:
            return None
        covariance = solution.dispersion * np.eye(len(solution.inverse_root))
        doubted = doubted and bool(solution.deviance) and not solution.separated
        moves = doubts(solution, self.choices, covariance) if doubted else []
        return Adjustment(
            solution.equation, solution.df_residual, departures=tuple(tuple(move.tolist()) for move in moves)
        )


def _separation(fit: Goodness, target: str, rows: int) -> Verdict | None:
    if not fit.separated_rows:
        return None
    where = f"all {rows:,}" if fit.separated_rows == rows else f"{fit.separated_rows:,} of the {rows:,}"
    several = len(fit.separating) > 1
    subject = f"{listed(fit.separating) or 'the intercept'} {'together foretell' if several else 'foretells'}"
    return Verdict(
        True,
        f"Separation: {subject} "
        f"{target} without error in {where} rows, so there is no finite estimate for {listed(fit.unbounded)}. "
        f"Leave {'one of them' if several else 'it'} out, merge a rare level with another, or add rows. "
        "A predictor may also be derived from the response.",
    )
