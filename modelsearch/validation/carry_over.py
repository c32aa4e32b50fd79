"""Fitting the rates of carry-over again in each fold."""

from dataclasses import dataclass
from functools import partial

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.design.learning import Recipe, learn_design
from modelsearch.model.carry_over import RateGrid, with_steps
from modelsearch.validation.folds import Learner, Predict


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
