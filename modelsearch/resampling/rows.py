"""Resampling rows that are independent, or one series."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.membership import groups_in
from modelsearch.data.rows import Rows
from modelsearch.resampling.autoregression import (
    random_signs,
    serial_reordering,
)
from modelsearch.study.dependence import Dependence

SHUFFLES, FOLDS, BOOTSTRAP, PARTITIONS, SUBSAMPLE = 0, 1, 2, 3, 5


@dataclass(frozen=True)
class Resampling:
    """For independent rows. A subclass overrides what dependence changes."""

    seed: int
    dependence: Dependence = field(default_factory=Dependence)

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

    def permuter(self, rows: Rows, values: Floats) -> Callable[[int], Floats]:
        """From the number of a draw to the same values in other places, with whole groups kept together."""
        whole = self.dependence.whole
        codes = groups_in(rows, whole).codes if whole else np.arange(len(rows))
        places = np.argsort(np.argsort(codes, stable=True))

        def permute(draw: int) -> Floats:
            order = self.generator(SHUFFLES, draw).permutation(codes.max() + 1)
            return values[np.argsort(order[codes], stable=True)[places]]

        return permute

    def _reordering(self, values: Floats) -> Callable[[np.random.Generator], Floats]:
        return lambda random: values * random_signs(random, len(values))

    def _block_length(self, rows: int) -> int:
        return 1


@dataclass(frozen=True)
class Serial(Resampling):
    """For a series, in order of its time or else as the rows came."""

    def permuter(self, rows: Rows, values: Floats) -> Callable[[int], Floats]:
        """In the rank order of a shuffle."""
        ranked, ascending = self.shuffler(rows, values, None), np.sort(values)
        return lambda draw: ascending[np.argsort(np.argsort(ranked(draw), stable=True))]

    def folds(self, rows: Rows, count: int, holdout: float | None) -> Ints:
        folds = _blocks(len(rows), 1 if holdout else count, holdout or 0.5)
        if (time := self.dependence.time) is None:
            return folds
        # Rows of one date stay together, or a fold would learn from the date that it predicts.
        whole = folds[np.searchsorted(rows.columns[time], rows.columns[time])]
        return np.unique(whole, return_inverse=True)[1] - 1 if whole.max() >= 0 else folds

    def training(self, folds: Ints, number: int) -> Flags:
        return np.asarray(folds < number)

    def partitions(self, rows: Rows, count: int, repeats: int) -> Ints:
        """Runs of neighbours, shifted in each repeat, and two to a fold so that no fold is all at one end."""
        runs = _blocks(len(rows), 2 * count, None) % count
        return np.array(
            [np.roll(runs, repeat * len(rows) // (2 * count * repeats)) for repeat in range(repeats)]
        )

    def _reordering(self, values: Floats) -> Callable[[np.random.Generator], Floats]:
        return serial_reordering(values)

    def _block_length(self, rows: int) -> int:
        return round(float(np.sqrt(rows)))


def _blocks(rows: int, count: int, share: float | None) -> Ints:
    """The last `share` of the rows, or all of them, numbered in at most `count` runs. The rest get -1."""
    held = rows if share is None else min(max(round(rows * share), 1), rows - 2)
    return np.concatenate([np.full(rows - held, -1), np.arange(held) * min(count, held) // held])
