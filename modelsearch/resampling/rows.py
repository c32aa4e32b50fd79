"""Resampling rows that are independent, or one series."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.membership import Groups
from modelsearch.data.rows import Rows
from modelsearch.resampling.autoregression import (
    random_signs,
    serial_reordering,
)
from modelsearch.study.dependence import Dependence

SHUFFLES, FOLDS, BOOTSTRAP, PARTITIONS, SUBSAMPLE = 0, 1, 2, 3, 5
Redraw = Callable[[np.random.Generator], Floats]


@dataclass(frozen=True)
class Resampling:
    """For independent rows or groups. A subclass overrides what other dependence changes."""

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
        redraw = self._redraw(rows, (response - level) * root_weights)
        return lambda draw: level + redraw(self.generator(SHUFFLES, draw)) / root_weights

    def folds(self, rows: Rows, count: int, holdout: float | None) -> Ints:
        """The number of the fold in which each row is held out, or -1."""
        units = self.units(rows)
        return self.generator(FOLDS).permutation(_blocks(units.count, 1 if holdout else count, holdout))[
            units.codes
        ]

    def training(self, folds: Ints, number: int) -> Flags:
        """The rows from which a fold may learn."""
        return np.asarray(folds != number)

    def bootstrap(self, rows: Rows, draw: int) -> Ints:
        """Positions of rows drawn with replacement."""
        units = self.units(rows)
        drawn = self.generator(BOOTSTRAP, draw).integers(units.count, size=units.count)
        return np.repeat(np.arange(len(rows)), np.bincount(drawn, minlength=units.count)[units.codes])

    def partitions(self, rows: Rows, count: int, repeats: int) -> Ints:
        """For each repeat, a split of all the rows into folds. They serve a choice, not a claim."""
        units = self.units(rows) if self.units(rows).count > 1 else Groups(rows.places)
        folds = _blocks(units.count, count, None)
        return np.array(
            [self.generator(PARTITIONS, one).permutation(folds)[units.codes] for one in range(repeats)]
        )

    def subsample(self, rows: Rows, most: int) -> Rows:
        """The rows themselves, or about `most` of them in their order, in whole groups."""
        if len(rows) <= most:
            return rows
        random, order = self.generator(SUBSAMPLE), rows.by_place
        if column := self.dependence.absorbed or self.dependence.whole:
            return rows.take(np.sort(order[Groups.of(rows.columns[column][order]).sample(most, random)]))
        return rows.take(np.sort(order[random.choice(len(rows), most, replace=False)]))

    def permuter(self, rows: Rows, values: Floats) -> Callable[[int], Floats]:
        """From the number of a draw to the same values in other places."""
        units = self.units(rows)
        order = np.lexsort((rows.places, units.codes))
        places, values, codes = np.argsort(order), values[order], units.codes[order]

        def permuted(draw: int) -> Floats:
            # Small whole numbers are sorted by counting.
            keys = (
                self.generator(SHUFFLES, draw)
                .permutation(units.count)
                .astype(np.min_scalar_type(units.count))
            )
            return values[np.argsort(keys[codes], stable=True)[places]]

        return permuted

    def units(self, rows: Rows) -> Groups:
        """What is moved as one: each row, or each whole group. Their numbers do not depend on the rows' order."""
        if not self.dependence.whole:
            return Groups(rows.places)
        return Groups(Groups.of(rows.columns[self.dependence.whole][rows.by_place]).codes[rows.places])

    def _redraw(self, rows: Rows, values: Floats) -> Redraw:
        units = self.units(rows)
        return lambda random: values * random_signs(random, units.count)[units.codes]


@dataclass(frozen=True)
class Serial(Resampling):
    """For a series, in order of its time or else as the rows came."""

    def permuter(self, rows: Rows, values: Floats) -> Callable[[int], Floats]:
        """In the rank order of a shuffle."""
        ranked, ascending = self.shuffler(rows, values, None), np.sort(values)
        return lambda draw: ascending[np.argsort(np.argsort(ranked(draw), stable=True))]

    def folds(self, rows: Rows, count: int, holdout: float | None) -> Ints:
        """With a time, the later half. Without, the order may be a sorting, so every run of rows has its turn."""
        if (time := self.dependence.time) is None:
            return _blocks(len(rows), 1 if holdout else count, holdout)
        folds = _blocks(len(rows), 1 if holdout else count, holdout or 0.5)
        # Rows of one date stay together, or a fold would learn from the date that it predicts.
        whole = folds[np.searchsorted(rows.columns[time], rows.columns[time])]
        return np.unique(whole, return_inverse=True)[1] - 1 if whole.max() >= 0 else folds

    def training(self, folds: Ints, number: int) -> Flags:
        return np.asarray(folds < number if self.dependence.time else folds != number)

    def partitions(self, rows: Rows, count: int, repeats: int) -> Ints:
        """Runs of neighbours, shifted in each repeat, and two to a fold so that no fold is all at one end."""
        runs = _blocks(len(rows), 2 * count, None) % count
        return np.array(
            [np.roll(runs, repeat * len(rows) // (2 * count * repeats)) for repeat in range(repeats)]
        )

    def bootstrap(self, rows: Rows, draw: int) -> Ints:
        """In circular blocks."""
        count, length = len(rows), round(float(np.sqrt(len(rows))))
        starts = self.generator(BOOTSTRAP, draw).integers(count, size=-(-count // length))
        return np.sort((starts[:, None] + np.arange(length)).ravel()[:count] % count)

    def _redraw(self, rows: Rows, values: Floats) -> Redraw:
        return serial_reordering(values)


def _blocks(rows: int, count: int, share: float | None) -> Ints:
    """The last `share` of the rows, or all of them, numbered in at most `count` runs. The rest get -1."""
    held = rows if share is None else max(min(round(rows * share), rows - 2), 1)
    return np.concatenate([np.full(rows - held, -1), np.arange(held) * min(count, held) // held])
