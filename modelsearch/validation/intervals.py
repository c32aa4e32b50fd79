"""Intervals that allow for the search, for uneven spread and for dependent rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modelsearch.glm.distributions import NORMAL
from modelsearch.model.allowance import Allowance, comparisons_for
from modelsearch.model.equation import Equation
from modelsearch.model.held_out import FEWEST_ERRORS, HeldOutErrors
from modelsearch.model.inputs import used_columns
from modelsearch.model.reruns import Reruns
from modelsearch.model.residuals import Residuals
from modelsearch.model.study import Study
from modelsearch.procedures.predictive.rerunning import rerun_search, simulated_t
from modelsearch.procedures.predictive.search import Exploration
from modelsearch.validation.resampling import SIMULATION
from modelsearch.validation.verdict import Validation

_LEVEL = 0.95


@dataclass(frozen=True, repr=False)
class Intervals:
    """The reruns are of the second search, and serve the method's winner too."""

    study: Study
    validation: Validation
    second: Exploration

    def allowance(self, residuals: Residuals, comparisons: float, label: str) -> Allowance:
        """For the model with these residuals, whose held-out predictions are under `label`."""
        solution, rows, resampling = residuals.solution, self.study.rows, self.validation.resampling
        if not solution.sse:
            return Allowance(comparisons, solution.df_residual)
        influence = solution.equation.printed_contrasts().T @ solution.inverse_root @ residuals.basis
        influence *= residuals.weighted / np.maximum(1 - residuals.term_leverage, 0.1)
        errors = tuple(
            solution.equation.in_printed_units(np.sqrt(resampling.variance_of_sum(rows, influence))).tolist()
        )
        freedom = resampling.freedom(rows, solution.df_residual)
        return Allowance(comparisons, freedom, errors, self._reruns, self._errors(solution.equation, label))

    @cached_property
    def second_comparisons(self) -> float:
        """As many as give the multiplier that 95% of the simulated errors stay within."""
        sizes = simulated_t(self.second, self.validation.resampling.generator(SIMULATION))
        multiplier = float(np.quantile(sizes, _LEVEL)) if len(sizes) else 1.0
        return comparisons_for(multiplier, self.second.fit.solution.df_residual, _LEVEL)

    @cached_property
    def _reruns(self) -> Reruns:
        study, resampling = self.study, self.validation.resampling
        freedom = resampling.freedom(study.rows, self.second.fit.solution.df_residual)
        return rerun_search(self.second, study.rows, study.design, resampling, study.inputs, freedom)

    def _errors(self, equation: Equation, label: str) -> HeldOutErrors | None:
        rows, encoding = self.validation.scores.rows, equation.encoding
        if len(rows) < FEWEST_ERRORS or encoding.distribution != NORMAL:
            return None
        observed, predicted = rows.columns[self.study.dataset.target], self.validation.predictions[label]
        # A fold that chose another scale may predict what this one cannot take.
        if encoding.response.transform:
            predicted = np.maximum(predicted, observed.min())
        predicted = equation.on_fitted_scale(predicted)
        errors = equation.on_fitted_scale(observed) - predicted
        errors *= np.sqrt(rows.columns[encoding.weights]) if encoding.weights else 1.0
        numeric = {
            name: rows.columns[name] for name in used_columns(encoding) if not rows.is_categorical(name)
        }
        return (
            HeldOutErrors.of(errors, predicted, numeric)
            if np.isfinite(errors).all() and errors.any()
            else None
        )
