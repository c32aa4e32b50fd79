"""Resampling rows that come in groups, or in panels: groups over time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.membership import Groups, groups_in
from modelsearch.data.rows import Rows
from modelsearch.resampling.autoregression import (
    serial_reordering,
)
from modelsearch.resampling.rows import (
    SHUFFLES,
    Redraw,
    Resampling,
    Serial,
)
from modelsearch.study.dependence import Dependence


@dataclass(frozen=True)
class Grouped(Resampling):
    """Shuffles are about the mean, and inside any absorbed intercepts."""

    def shuffler(self, rows: Rows, response: Floats, weights: Floats | None) -> Callable[[int], Floats]:
        level, roots = float(np.average(response, weights=weights)), self._roots(rows)
        redraw = self._inside_intercepts(rows, (response - level) * roots)
        return lambda draw: level + redraw(self.generator(SHUFFLES, draw)) / roots

    def _roots(self, rows: Rows) -> Floats | float:
        return np.sqrt(rows.columns[self.dependence.weights]) if self.dependence.weights else 1.0

    def _inside_intercepts(self, rows: Rows, values: Floats) -> Redraw:
        if self.dependence.absorbed is None:
            return self._redraw(rows, values)
        groups, roots = groups_in(rows, self.dependence.absorbed, self.dependence.weights), self._roots(rows)
        redraw = self._redraw(rows, groups.within(values / roots) * roots)
        return lambda random: groups.within(redraw(random) / roots) * roots


@dataclass(frozen=True)
class SerialPanel(Grouped, Serial):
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
            return Resampling._redraw(self, rows, values)
        order = np.argsort(
            groups_in(rows, self.dependence.series or self.dependence.time or "").codes, stable=True
        )
        redraw, places = serial_reordering(values[order]), np.argsort(order)
        return lambda random: redraw(random)[places]


def resampling_for(dependence: Dependence, seed: int) -> Resampling:
    kinds = {"serial": Serial, "absorbed": Grouped, "grouped": Grouped, "panel": SerialPanel}
    return kinds.get(dependence.kind, Resampling)(seed, dependence)
