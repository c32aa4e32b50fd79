"""Fitting the rates of carry-over again, in each fold and for the intervals of a named model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Recipe, learn_design
from modelsearch.model.allowance import Allowance
from modelsearch.model.carry_over import RateGrid, with_steps
from modelsearch.model.reruns import Rerun, Reruns
from modelsearch.model.residuals import Residuals
from modelsearch.model.study import Study
from modelsearch.validation.folds import Learner, Predict
from modelsearch.validation.resampling import Resampling

_DRAWS = 199


@dataclass(frozen=True)
class FittingRates:
    """A learner that first fits the rates to its own rows, by plain regression."""

    learner: Learner
    recipe: Recipe
    features: tuple[Derived, ...]

    def __call__(self, rows: Rows) -> dict[str, Predict]:
        design = learn_design(self.recipe, rows)
        singles = [(variable,) for variable in range(len(design.deviations))]
        steps = RateGrid(design, rows, singles, self.features).best_steps()
        models = self.learner(with_steps(rows, self.features, steps))
        return {label: partial(self._predict, predict, steps) for label, predict in models.items()}

    def _predict(self, predict: Predict, steps: list[int], rows: Rows) -> Floats:
        return predict(with_steps(rows, self.features, steps))


def allowance_for_rates(
    study: Study, products: Sequence[Product], residuals: Residuals, resampling: Resampling
) -> Allowance | None:
    """For a named model: the fit, rates and all, repeated on responses whose errors fall differently."""
    solution, rows = residuals.solution, study.rows
    equation = solution.equation
    used = [one for one in study.inputs.narrowed(equation.encoding).features if one.fitted]
    if not used or not solution.sse:
        return None
    grid = RateGrid(study.design, rows, products, used, equation.intercept is not None)
    errors = residuals.weighted / np.sqrt(np.maximum(1 - residuals.term_leverage, 0.1))
    responses = residuals.fitted + resampling.noise(rows, errors, range(_DRAWS)) / residuals.root_weights
    places: dict[Product, int] = {}
    fits, transform = [], equation.encoding.response.transform
    for steps, response in zip(grid.steps_for(responses).tolist(), responses, strict=True):
        columns = (0, *(places.setdefault(one, len(places) + 1) for one in grid.products(steps)))
        coefficients = tuple(grid.solve(steps, response[None])[0][0].tolist())
        fits.append(Rerun(transform, equation.smearing, columns, coefficients))
    basis = grid.basis(list(places)).narrowed(np.arange(1, len(places) + 1))
    freedom = resampling.freedom(rows, max(solution.df_residual - len(used), 1))
    spread = equation.in_printed_units(np.std([fit.coefficients for fit in fits], axis=0, ddof=1))
    offsets = (equation.intercepts.offsets,) if equation.intercepts else ()
    reruns = Reruns(basis, tuple(fits), None, study.inputs.narrowed(basis.encoding), freedom, offsets)
    return Allowance(
        1.0, freedom, tuple(spread[int(equation.intercept is None) :].tolist()), reruns, searched=False
    )
