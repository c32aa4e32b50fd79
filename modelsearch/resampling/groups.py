"""Resampling rows that come in groups, or in panels: groups over time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.membership import Groups, groups_in
from modelsearch.data.rows import Rows
from modelsearch.resampling.autoregression import (
    random_signs,
    serial_reordering,
)
from modelsearch.resampling.rows import (
    BOOTSTRAP,
    FOLDS,
    PARTITIONS,
    SHUFFLES,
    SUBSAMPLE,
    Resampling,
    Serial,
)
from modelsearch.study.dependence import Dependence

Redraw = Callable[[np.random.Generator], Floats]


@dataclass(frozen=True)
class Absorbed(Resampling):
    """For rows that are independent but for their group's intercept. Subclasses keep `whole` groups together."""

    def shuffler(self, rows: Rows, response: Floats, weights: Floats | None) -> Callable[[int], Floats]:
        level, roots = float(np.average(response, weights=weights)), self._roots(rows)
        redraw = self._inside_intercepts(rows, (response - level) * roots)
        return lambda draw: level + redraw(self.generator(SHUFFLES, draw)) / roots

    def subsample(self, rows: Rows, most: int) -> Rows:
        column = self.dependence.absorbed or self.dependence.whole
        if len(rows) <= most or column is None:
            return super().subsample(rows, most)
        return rows.take(groups_in(rows, column).sample(most, self.generator(SUBSAMPLE)))

    def _units(self, rows: Rows) -> Groups:
        return (
            groups_in(rows, self.dependence.whole) if self.dependence.whole else Groups(np.arange(len(rows)))
        )

    def _roots(self, rows: Rows) -> Floats | float:
        return np.sqrt(rows.columns[self.dependence.weights]) if self.dependence.weights else 1.0

    def _inside_intercepts(self, rows: Rows, values: Floats) -> Redraw:
        if self.dependence.absorbed is None:
            return self._redraw(rows, values)
        groups, roots = groups_in(rows, self.dependence.absorbed, self.dependence.weights), self._roots(rows)
        redraw = self._redraw(rows, groups.within(values / roots) * roots)
        return lambda random: groups.within(redraw(random) / roots) * roots

    def _redraw(self, rows: Rows, values: Floats) -> Redraw:
        groups = self._units(rows)
        return lambda random: values * random_signs(random, groups.count)[groups.codes]


@dataclass(frozen=True)
class Grouped(Absorbed):
    """Whole groups are flipped, held out and drawn."""

    def folds(self, rows: Rows, count: int, holdout: float | None) -> Ints:
        groups = self._units(rows)
        places = self.generator(FOLDS).permutation(groups.count)[groups.codes]
        if holdout:
            return np.where(places < min(max(round(groups.count * holdout), 1), groups.count - 1), 0, -1)
        return places % count

    def partitions(self, rows: Rows, count: int, repeats: int) -> Ints:
        groups = self._units(rows)
        if groups.count < 2:
            return super().partitions(rows, count, repeats)
        orders = (self.generator(PARTITIONS, repeat).permutation(groups.count) for repeat in range(repeats))
        return np.array([order[groups.codes] % count for order in orders])

    def bootstrap(self, rows: Rows, draw: int) -> Ints:
        groups = self._units(rows)
        drawn = self.generator(BOOTSTRAP, draw).integers(groups.count, size=groups.count)
        return np.repeat(np.arange(len(rows)), np.bincount(drawn, minlength=groups.count)[groups.codes])


@dataclass(frozen=True)
class SerialPanel(Absorbed, Serial):
    """In order of `time`, with several rows to a date. What a date's rows share is redrawn as one series."""

    def partitions(self, rows: Rows, count: int, repeats: int) -> Ints:
        dates, firsts = self._dates(rows)
        if dates.count < 2:
            return super().partitions(rows, count, repeats)
        return super().partitions(firsts, count, repeats)[:, dates.codes]

    def bootstrap(self, rows: Rows, draw: int) -> Ints:
        dates, firsts = self._dates(rows)
        drawn = np.bincount(super().bootstrap(firsts, draw), minlength=dates.count)
        return np.repeat(np.arange(len(rows)), drawn[dates.codes])

    def _dates(self, rows: Rows) -> tuple[Groups, Rows]:
        """The dates, and the first row of each."""
        dates = groups_in(rows, self.dependence.time or "")
        return dates, rows.take(np.flatnonzero(np.diff(dates.codes, prepend=-1)))

    def _redraw(self, rows: Rows, values: Floats) -> Redraw:
        if not self.dependence.shocks:
            return self._redraw_own(rows, values)
        dates, roots = groups_in(rows, self.dependence.time or "", self.dependence.weights), self._roots(rows)
        shared = dates.means(values / roots)
        common, own = serial_reordering(shared), self._redraw_own(rows, values - shared[dates.codes] * roots)
        return lambda random: common(random)[dates.codes] * roots + own(random)

    def _redraw_own(self, rows: Rows, values: Floats) -> Redraw:
        """Too few series to flip are laid end to end, and redrawn as one."""
        if self.dependence.whole or (self.dependence.series is None and self.dependence.shocks):
            return super()._redraw(rows, values)
        order = np.argsort(
            groups_in(rows, self.dependence.series or self.dependence.time or "").codes, stable=True
        )
        redraw, places = serial_reordering(values[order]), np.argsort(order)
        return lambda random: redraw(random)[places]


def resampling_for(dependence: Dependence, seed: int) -> Resampling:
    kinds = {"serial": Serial, "absorbed": Absorbed, "grouped": Grouped, "panel": SerialPanel}
    return kinds.get(dependence.kind, Resampling)(seed, dependence)
