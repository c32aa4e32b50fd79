"""How the rows depend on each other, and so how they are shuffled, split and drawn again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.model.residuals import newey_west_lags
from modelsearch.options import opt
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.validation.autoregression import (
    random_signs,
    serial_covariance,
    serial_reordering,
)

SHUFFLES, FOLDS, BOOTSTRAP, PARTITIONS, SUBSAMPLE = 0, 1, 2, 3, 5


@dataclass(frozen=True)
class Resampling:
    """For independent rows. A subclass overrides what dependence changes, and says so in its own words."""

    seed: int
    name: ClassVar[str] = "independent"
    folds_phrase: ClassVar[str] = "{} folds"
    holdout_phrase: ClassVar[str] = "a holdout of {} of the rows"
    bootstrap_phrase: ClassVar[str] = "{} of the rows"

    @property
    def description(self) -> str | None:
        """How and why it departs from independent rows."""
        return None

    @property
    def caution(self) -> str | None:
        """What the first screen must say, because the user did not ask for it."""
        return None

    def generator(self, purpose: int, draw: int = 0) -> np.random.Generator:
        """Each draw has its own seed, so that the number of workers does not matter."""
        return np.random.default_rng([self.seed, purpose, draw])

    def shuffler(self, rows: Rows, response: Floats, weights: Floats | None) -> Callable[[int], Floats]:
        """From the number of a draw to a response that has no signal.

        Each deviation from the median keeps its row and gets a random sign, so uneven spread is kept too.
        The mean would carry the wildest rows' errors into all the others.
        """
        level = float(np.median(response))
        root_weights = 1.0 if weights is None else np.sqrt(weights)
        reorder = self._reordering((response - level) * root_weights)
        return lambda draw: level + reorder(self.generator(SHUFFLES, draw)) / root_weights

    def folds(self, rows: Rows, count: int, holdout: float | None) -> Ints:
        """The number of the fold in which each row is held out, or -1."""
        return self.generator(FOLDS).permutation(_blocks(len(rows), 1 if holdout else count, holdout))

    def training(self, folds: Ints, number: int) -> Flags:
        """The rows from which a fold may learn."""
        return np.asarray(folds != number)

    def bootstrap(self, rows: Rows, draw: int) -> Ints:
        """Positions of rows drawn with replacement, in circular blocks."""
        count, length = len(rows), self._block_length(len(rows))
        starts = self.generator(BOOTSTRAP, draw).integers(count, size=-(-count // length))
        return np.sort((starts[:, None] + np.arange(length)).ravel()[:count] % count)

    def partitions(self, rows: Rows, count: int, repeats: int) -> Ints:
        """For each repeat, a split of all the rows into folds. They serve a choice, not a claim."""
        folds = _blocks(len(rows), count, None)
        return np.array([self.generator(PARTITIONS, repeat).permutation(folds) for repeat in range(repeats)])

    def subsample(self, rows: Rows, most: int) -> Rows:
        """The rows themselves, or about `most` of them in their order."""
        if len(rows) <= most:
            return rows
        return rows.take(np.sort(self.generator(SUBSAMPLE).choice(len(rows), most, replace=False)))

    def covariance(self, rows: Rows, scores: Floats) -> Floats:
        """Of the sum of each row of `scores`, which are distances from their mean."""
        return scores @ scores.T

    def freedom(self, rows: Rows, df_residual: int) -> int:
        """The degrees of freedom on which such a variance rests."""
        return df_residual

    def inflation(self, rows: Rows, regression: Regression, response: Floats) -> Floats | float:
        """For each term of the second search, the factor by which its gain from noise exceeds that in free rows."""
        return 1.0

    def _reordering(self, values: Floats) -> Callable[[np.random.Generator], Floats]:
        return lambda random: values * random_signs(random, len(values))

    def _block_length(self, rows: int) -> int:
        return 1


@dataclass(frozen=True)
class Serial(Resampling):
    """For a series, in order of the column `time` or else as the rows came."""

    time: str | None = None
    name = "serial"
    folds_phrase = "{} forward folds"
    holdout_phrase = "a holdout of the last {} of the rows"
    bootstrap_phrase = "{} of the rows, drawn in blocks"

    @property
    def description(self) -> str:
        reason = f"the rows are in order of {self.time}" if self.time else "neighbouring residuals are alike"
        return (
            f"The rows are treated as a series, since {reason}: shuffles keep the serial dependence, and "
            "each fold predicts later rows from earlier ones."
        )

    @property
    def caution(self) -> str | None:
        if self.time:
            return None
        return (
            "Validation treats the rows as a series, since neighbouring residuals are alike, which makes it "
            f"stricter. If the file is only sorted by group, add the group as a predictor, or add {opt.series(False)}."
        )

    def folds(self, rows: Rows, count: int, holdout: float | None) -> Ints:
        folds = _blocks(len(rows), 1 if holdout else count, holdout or 0.5)
        if self.time is None:
            return folds
        # Rows of one date stay together, or a fold would learn from the date that it predicts.
        whole = folds[np.searchsorted(rows.columns[self.time], rows.columns[self.time])]
        return np.unique(whole, return_inverse=True)[1] - 1 if whole.max() >= 0 else folds

    def training(self, folds: Ints, number: int) -> Flags:
        return np.asarray(folds < number)

    def partitions(self, rows: Rows, count: int, repeats: int) -> Ints:
        """Runs of neighbours, shifted in each repeat, and two to a fold so that no fold is all at one end."""
        runs = _blocks(len(rows), 2 * count, None) % count
        return np.array(
            [np.roll(runs, repeat * len(rows) // (2 * count * repeats)) for repeat in range(repeats)]
        )

    def covariance(self, rows: Rows, scores: Floats) -> Floats:
        return serial_covariance(scores)

    def freedom(self, rows: Rows, df_residual: int) -> int:
        return min(df_residual, max(len(rows) // (newey_west_lags(len(rows)) + 1), 2))

    def _reordering(self, values: Floats) -> Callable[[np.random.Generator], Floats]:
        return serial_reordering(values)

    def _block_length(self, rows: int) -> int:
        return round(float(np.sqrt(rows)))


def _blocks(rows: int, count: int, share: float | None) -> Ints:
    """The last `share` of the rows, or all of them, numbered in at most `count` runs. The rest get -1."""
    held = rows if share is None else min(max(round(rows * share), 1), rows - 2)
    return np.concatenate([np.full(rows - held, -1), np.arange(held) * min(count, held) // held])
