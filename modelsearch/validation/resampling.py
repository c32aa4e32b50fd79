"""How the rows depend on each other, and so how they are shuffled, split and drawn again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.model.checks.order import durbin_watson_score, is_sorted
from modelsearch.model.residuals import Residuals, long_run_covariance, newey_west_lags
from modelsearch.validation.autoregression import serial_reordering

SHUFFLES, FOLDS, BOOTSTRAP = range(3)
# Durbin-Watson this far below its mean: autocorrelated, one-sided at 1%.
_AUTOCORRELATED_Z = -2.326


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

    def shuffler(self, response: Floats, weights: Floats | None) -> Callable[[int], Floats]:
        """From the number of a draw to a response with the same values and no signal.

        Under weights it is the scaled deviations that are alike in spread, so those are what move.
        """
        level = float(np.average(response, weights=weights))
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

    def variance_of_sum(self, deviations: Floats) -> float:
        """Of one figure for each row, given as its distance from their mean."""
        return float(deviations @ deviations)

    def _reordering(self, values: Floats) -> Callable[[np.random.Generator], Floats]:
        return lambda random: random.permutation(values)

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
            "stricter. If the file is only sorted by group, add the group as a predictor, or add --no-series."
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

    def variance_of_sum(self, deviations: Floats) -> float:
        return max(
            float(long_run_covariance(deviations[None, :], newey_west_lags(len(deviations)))[0, 0]), 0.0
        )

    def _reordering(self, values: Floats) -> Callable[[np.random.Generator], Floats]:
        return serial_reordering(values)

    def _block_length(self, rows: int) -> int:
        return round(float(np.sqrt(rows)))


def choose_resampling(
    seed: int, time: str | None, response: Floats, residuals: Iterable[Residuals], *, series: bool
) -> Resampling:
    """Rows without a `time` are a series only if every model's `residuals` are autocorrelated."""
    if series and (time or (not is_sorted(response) and all(map(_autocorrelated, residuals)))):
        return Serial(seed, time)
    return Resampling(seed)


def _autocorrelated(residuals: Residuals) -> bool:
    return (
        bool(residuals.solution.sse)
        and residuals.freedom > 2
        and durbin_watson_score(residuals)[1] < _AUTOCORRELATED_Z
    )


def _blocks(rows: int, count: int, share: float | None) -> Ints:
    """The last `share` of the rows, or all of them, numbered in at most `count` runs. The rest get -1."""
    held = rows if share is None else min(max(round(rows * share), 1), rows - 2)
    return np.concatenate([np.full(rows - held, -1), np.arange(held) * min(count, held) // held])
