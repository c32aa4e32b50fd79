"""Cross-validation of anything that predicts: each fold starts again from its training rows."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeAlias

import numpy as np

from modelsearch.arrays import Arrays, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.engine.workers import Workers
from modelsearch.imputation.imputer import IN_A_FOLD, Imputer
from modelsearch.model.equation import Equation
from modelsearch.procedures.procedure import Procedure, Sample
from modelsearch.resampling.rows import Resampling
from modelsearch.validation.new_groups import own_intercepts

# From rows to a prediction for each, in the response's original units.
Predict: TypeAlias = Callable[[Rows], Floats]


class Learner(Protocol):
    def __call__(self, training: Sample) -> dict[str, Predict]:
        """Its models by label, learnt from these rows alone. It may have none."""


class Step(Protocol):
    def __call__(self, training: Rows) -> Callable[[Rows], Rows]:
        """What is done to any rows before the learners see them, learnt from these rows alone."""


@dataclass(frozen=True)
class CrossValidator:
    """In each fold it imputes, learns the `steps` and the `procedure`'s encoding, and then runs the `learners`."""

    procedure: Procedure
    resampling: Resampling
    learners: Sequence[Learner]
    steps: Sequence[Step] = ()
    imputer: Imputer | None = None

    def predictions(self, rows: Rows, folds: Ints, workers: Workers) -> dict[str, Floats]:
        """By label. NaN for a row that is never held out, or whose fold gave no model of that label."""
        shared, numbers = (self, rows, folds, workers.within_item(rows.cells)), range(int(folds.max()) + 1)
        results = workers.map(_predict_fold, shared, numbers, "Cross-validation", cells=rows.cells)
        predictions: dict[str, Floats] = defaultdict(lambda: np.full(len(rows), np.nan))
        for number, (labels, found) in enumerate(results):
            held = np.flatnonzero(folds == number)
            for label, values in zip(labels.tolist(), found, strict=True):
                predictions[label][held] = values
        return dict(predictions)


def _predict_fold(shared: tuple[CrossValidator, Rows, Ints, Workers], number: int) -> Arrays:
    validator, rows, folds, workers = shared
    training = rows.take(np.flatnonzero(validator.resampling.training(folds, number)))
    held_out = rows.take(np.flatnonzero(folds == number))
    if validator.imputer:
        training, filling = validator.imputer.learn(training, IN_A_FOLD)
        held_out = filling.filled(held_out)
    for step in validator.steps:
        training, held_out = map(step(training), (training, held_out))
    sample = validator.procedure.sample(training, workers)
    models = {label: predict for learner in validator.learners for label, predict in learner(sample).items()}
    return np.array(list(models), np.str_), np.array([predict(held_out) for predict in models.values()])


def predictions_of(equation: Equation, rows: Rows) -> Floats:
    """Those of `predict`, but finite even when squared."""
    with np.errstate(over="ignore", invalid="ignore"):
        linear = equation.linear(rows)
        values = equation.link.mean(
            linear + own_intercepts(equation, rows, linear) if equation.intercepts else linear
        )
    return np.asarray(np.nan_to_num(values).clip(-1e150, 1e150))
