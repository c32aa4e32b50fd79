"""Cross-validation of the whole search: each fold starts again from its training rows."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Arrays, Flags, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.engine.workers import Workers
from modelsearch.errors import ModelSearchError
from modelsearch.procedures.procedure import Procedure
from modelsearch.validation.choices import CENTRED, Choice, Chooser
from modelsearch.validation.resampling import FOLDS, generator


@dataclass(frozen=True)
class Folds:
    """`fold` numbers the fold in which each row is held out, or is -1. Forward folds learn from the past only."""

    fold: Ints
    forward: bool

    @property
    def count(self) -> int:
        return int(self.fold.max()) + 1

    def training(self, number: int) -> Flags:
        return np.asarray(self.fold < number if self.forward else self.fold != number)


def make_folds(
    rows: Rows, count: int, holdout: float | None, seed: int, time: str | None, *, forward: bool
) -> Folds:
    total = len(rows)
    held = (
        total if holdout is None and not forward else min(max(round(total * (holdout or 0.5)), 1), total - 2)
    )
    count = 1 if holdout else min(count, held)
    fold = np.concatenate([np.full(total - held, -1), np.arange(held) * count // held])
    if not forward:
        return Folds(generator(seed, FOLDS).permutation(fold), forward)
    if time is not None:
        # Rows of one date stay together, or a fold would learn from the date that it predicts.
        whole = fold[np.searchsorted(rows.columns[time], rows.columns[time])]
        fold = np.unique(whole, return_inverse=True)[1] - 1 if whole.max() >= 0 else fold
    return Folds(fold, forward)


def held_out_predictions(
    procedure: Procedure, rows: Rows, folds: Folds, choices: tuple[Choice, ...], workers: Workers
) -> Floats:
    """One row per choice, on the response's original scale. NaN for a row that is never held out."""
    groups = [tuple(choice for choice in choices if choice != CENTRED), *[(CENTRED,)] * (CENTRED in choices)]
    items = [(number, group) for group in groups[::-1] for number in range(folds.count)]
    predictions = np.full((len(choices), len(rows)), np.nan)
    results = workers.map(
        _predict_fold, (procedure, rows, folds), items, "Cross-validation", cells=rows.cells
    )
    for (found,), (number, group) in zip(results, items, strict=True):
        predictions[np.ix_([choices.index(choice) for choice in group], folds.fold == number)] = found
    return predictions


def _predict_fold(shared: tuple[Procedure, Rows, Folds], item: tuple[int, tuple[Choice, ...]]) -> Arrays:
    (procedure, rows, folds), (number, choices) = shared, item
    training, held_out = (
        rows.take(np.flatnonzero(part)) for part in (folds.training(number), folds.fold == number)
    )
    chooser = Chooser(procedure.centred() if CENTRED in choices else procedure, training, Workers())
    recipe = procedure.plan.recipe
    weights = training.columns[recipe.weights] if recipe.weights else None
    mean = np.average(training.columns[recipe.response.columns[0]], weights=weights)
    chosen = [chooser.choose(choice) for choice in choices]
    by_terms: dict[object, Floats | float] = {(): mean, None: np.nan}
    for products in chosen:
        if products and products not in by_terms:
            try:
                equation = chooser.fitter.solve(products).equation
            except ModelSearchError:  # Out of range in these rows alone, which is as good as no model.
                by_terms[products] = mean
                continue
            with np.errstate(over="ignore", invalid="ignore"):
                values = equation.mean_response(equation.linear(held_out))
            by_terms[products] = np.clip(
                np.where(np.isfinite(values), values, equation.ceiling), -1e150, 1e150
            )
    return (np.array([np.broadcast_to(by_terms[products], len(held_out)) for products in chosen]),)
