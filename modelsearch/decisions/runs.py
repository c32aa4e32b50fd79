"""The rows to average over, laid out so that a change can be played through time."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg.lapack import dtbtrs

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.data.time.replay import Derived
from modelsearch.decisions.focal import Columns, Focals, Move, gain
from modelsearch.model.forecast import earlier_rows

_SAMPLED_RUN = 1_000


@dataclass(frozen=True)
class Runs:
    """Runs of consecutive rows, each followed by invented ones, in which the last of a change can land.

    `steps` counts from the start of each run. The `real` rows are a sample if they stand for a larger `count`.
    """

    rows: Rows
    real: Flags
    steps: Ints
    count: int

    @classmethod
    def unordered(cls, rows: Rows, most: int) -> "Runs":
        part = rows.take(sample(len(rows), most)) if len(rows) > most else rows
        return cls(part, np.ones(len(part), np.bool_), np.zeros(len(part), np.int64), len(rows))

    @classmethod
    def of(cls, rows: Rows, focals: Focals, tail: int, most: int) -> "Runs":
        order, starts = _runs(rows, focals)
        if len(rows) + tail * starts.sum() > most:
            starts[::_SAMPLED_RUN] = True
        firsts = np.flatnonzero(starts)
        lengths = np.diff(firsts, append=len(rows))
        shuffled = np.random.default_rng(0).permutation(len(firsts))
        kept = np.sort(shuffled[: max(np.cumsum(lengths[shuffled] + tail).searchsorted(most, "right"), 10)])
        sizes = lengths[kept] + tail
        steps = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        last = np.repeat(lengths[kept] - 1, sizes)
        laid_out = rows.take(order[np.repeat(firsts[kept], sizes) + np.minimum(steps, last)])
        return cls(laid_out, steps <= last, steps, len(rows))._continued(focals)

    @cached_property
    def owners(self) -> Ints:
        return np.asarray(np.cumsum(self.steps == 0) - 1)

    @cached_property
    def size(self) -> int:
        return int(self.real.sum())

    def changed(self, moves: list[Move], focals: Focals, *, at_once: bool = False) -> Columns:
        """The columns that differ after these moves in the real rows. `at_once` leaves out what is carried."""
        columns, old = {}, self.rows.columns
        for move in moves:
            name = move.column
            columns[name] = new = move.applied(old[name])
            if self.size < len(new):
                new[~self.real] = old[name][~self.real]
            for feature in focals.fed(name):
                step, before = np.nan_to_num(new - old[name]), old[feature.name]
                after = before + (step * (feature.kind != "lag") if at_once else self.carried(feature, step))
                # Taking all the spend away must leave 0, whose root exists, and not a rounding error.
                columns[feature.name] = np.where(np.abs(after) < 1e-12 * np.abs(before), 0.0, after)
        return columns

    def carried(self, feature: Derived, change: Floats) -> Floats:
        """The change in a lag or an adstock that follows from one in its source."""
        if feature.kind == "adstock":
            return self.accumulated({1: feature.amount}, change)
        return np.where(self.steps >= feature.amount, np.roll(change, int(feature.amount)), 0.0)

    def accumulated(
        self, rates: Mapping[int, Floats | float], own: Floats, *, backward: bool = False
    ) -> Floats:
        """Solves x[t] = own[t] + the sum of rates[k][t] x[t - k] within each run, or the transposed system."""
        bands = np.zeros((max(rates) + 1, len(own)), order="F")
        for lag, rate in rates.items():
            bands[lag] = np.roll(np.where(self.steps >= lag, -rate, 0.0), -lag)
        return np.asarray(dtbtrs(bands, own, uplo="L", trans="T" if backward else "N", diag="U")[0])

    def _continued(self, focals: Focals) -> "Runs":
        """After its last row, a run goes on like that row, with whatever is carried at the run's mean."""
        columns = dict(self.rows.columns)
        for feature in (*focals.carried.values(), *focals.feedback):
            source = self.rows.columns[feature.source]
            known = self.real & ~np.isnan(source)
            sums = np.bincount(self.owners, np.where(known, source, 0.0))
            mean = (sums / np.maximum(np.bincount(self.owners, known), 1))[self.owners]
            later = gain(feature) * mean + self.carried(feature, np.where(known, source - mean, 0.0))
            columns[feature.name] = np.where(self.real, columns[feature.name], later)
        return Runs(Rows(columns, self.rows.numbers), self.real, self.steps, self.count)


def sample(count: int, most: int) -> Ints:
    """At most this many of the positions, in order, and the same each time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def _runs(rows: Rows, focals: Focals) -> tuple[Ints, Flags]:
    """An order in which each row follows the one a step before it in its series, and where that fails."""
    own = np.arange(len(rows))
    previous = earlier_rows(focals.time, rows, 1) if focals.time and len(rows) > 1 else np.full(len(rows), -1)
    first, depth = np.where(previous < 0, own, previous), (previous >= 0).astype(np.int64)
    while (first != first[first]).any():
        first, depth = first[first], depth + depth[first]
    order = np.lexsort((depth, first))
    return order, np.append(True, previous[order[1:]] != order[:-1])
