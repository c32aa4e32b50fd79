"""Looking back from each row, within its own series: lags and carry-over."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints

LONGEST_GAP = 4  # In steps. After a longer one, carry-over starts again.


@dataclass(frozen=True, repr=False)
class History:
    """Rows as cells: the distinct pairs of series and step, sorted. `cells` is -1 for a row that has none.

    `firsts` and `lasts` give, for each cell, the steps at which its series began and was last observed.
    A tail has one row for each series, whose last entry is at that last step.
    """

    cells: Ints
    series: Ints
    steps: Ints
    firsts: Floats
    lasts: Floats
    breaks: Flags

    @classmethod
    def of(
        cls, positions: Floats, series: Ints, firsts: Floats, lasts: Floats, breaks: Sequence[float] = ()
    ) -> "History":
        """`firsts` and `lasts` are by series. One whose first is NaN is new, and begins with its first row."""
        placed = np.flatnonzero((series >= 0) & (positions == np.round(positions)))
        placed = placed[np.lexsort((positions[placed], series[placed]))]
        owners, steps = series[placed], positions[placed].astype(np.int64)
        fresh = (np.diff(owners, prepend=-1) != 0) | (np.diff(steps, prepend=steps[:1]) != 0)
        cells = np.full(len(positions), -1)
        cells[placed] = np.cumsum(fresh) - 1
        owners, steps = owners[fresh], steps[fresh]
        began = np.where(np.isnan(firsts[owners]), steps[owners.searchsorted(owners)], firsts[owners])
        return cls(cells, owners, steps, began, lasts[owners], np.isin(steps, breaks))

    @property
    def are_starts(self) -> Flags:
        """The rows before which a series was not observed."""
        return np.asarray(np.append((self.steps == self.firsts) | self.breaks, False)[self.cells])

    def lagged(self, values: Floats, steps: int, tail: Floats | None = None) -> Floats:
        own, disputed = self._agreed(values)
        earlier = self._earlier(steps)
        given = (earlier >= 0) & (~np.isnan(own) | disputed)[earlier]
        return self._by_row(np.where(given, own[earlier], self._stored(tail, steps)))

    def adstocked(self, values: Floats, rate: float, tail: Floats | None = None) -> Floats:
        """Each value plus `rate` times the result one step earlier. Nothing carries over into a first step."""
        own, disputed = self._agreed(values)
        gaps, same = np.diff(self.steps, prepend=0), np.diff(self.series, prepend=-1) == 0
        follows = self._follows | (self.breaks & same & (gaps <= LONGEST_GAP + 1))
        stored = np.where(
            (self.steps == self.firsts) | (self.breaks & same & ~follows), 0.0, self._stored(tail, 1)
        )
        carried = _carried(own, rate, follows, stored)
        # Where the rows' own history is incomplete, the saved one takes over.
        resumed = follows & np.isnan(carried) & ~np.isnan(stored) & ~np.roll(disputed, 1)
        if resumed.any():
            carried = _carried(own, rate, follows & ~resumed, stored)
        return values + rate * self._by_row(carried)

    def tail(self, values: Floats, length: int, count: int) -> Floats:
        """For each of `count` series, the values at its last `length` steps."""
        places = self.steps - self.lasts + length - 1
        inside = (places >= 0) & (places < length)
        tail = np.full((count, length), np.nan)
        tail[self.series[inside], places[inside].astype(np.int64)] = self._agreed(values)[0][inside]
        return tail

    @cached_property
    def _follows(self) -> Flags:
        return self._earlier(1) >= 0

    def _earlier(self, steps: int) -> Ints:
        """The cell this many steps before each, or -1."""
        distinct = np.unique(np.concatenate([self.steps, self.steps - steps]))
        keys, wanted = (
            self.series * len(distinct) + distinct.searchsorted(self.steps - back) for back in (0, steps)
        )
        found = keys.searchsorted(wanted)
        return np.where(keys[found] == wanted, found, -1)

    def _stored(self, tail: Floats | None, steps: int) -> Floats:
        stored = np.full(len(self.steps), np.nan)
        if tail is not None:
            places = self.steps - steps - self.lasts + tail.shape[1] - 1
            inside = (places >= 0) & (places < tail.shape[1])
            stored[inside] = tail[self.series[inside], places[inside].astype(np.int64)]
        return stored

    def _agreed(self, values: Floats) -> tuple[Floats, Flags]:
        """Each cell's value. Rows that disagree, as scenarios do, leave it without one, except at a fitted repeat."""
        given = (self.cells >= 0) & ~np.isnan(values)
        cells, values = self.cells[given], values[given]
        own, disputed = np.full(len(self.steps), np.nan), np.zeros(len(self.steps), np.bool_)
        own[cells] = values
        disputed[cells[own[cells] != values]] = True
        means = np.bincount(cells, values, len(own)) / np.maximum(np.bincount(cells, minlength=len(own)), 1)
        own[disputed] = np.where(self.breaks, means, np.nan)[disputed]
        disputed &= ~self.breaks
        return own, disputed

    def _by_row(self, values: Floats) -> Floats:
        return np.append(values, np.nan)[self.cells]


def _carried(values: Floats, rate: float, follows: Flags, stored: Floats) -> Floats:
    """The stock before each cell. Each pass doubles how far the sums reach, so all series move together."""
    places = np.arange(len(values))
    ages = places - np.maximum.accumulate(np.where(follows, 0, places))
    stocks = np.where(follows, np.roll(values, 1), stored)
    reach, oldest = 1, ages.max(initial=0)
    while reach <= oldest:
        stocks[reach:] += np.where(ages[reach:] >= reach, rate**reach * stocks[:-reach], 0.0)
        reach *= 2
    return stocks
