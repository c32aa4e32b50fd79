"""Resampling rows that come in groups, or in panels: groups over time."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.membership import Groups, groups_in
from modelsearch.data.rows import Rows
from modelsearch.model.grouping import Grouping
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.validation.autoregression import (
    random_signs,
    serial_covariance,
    serial_reordering,
)
from modelsearch.validation.design_effects import design_effects
from modelsearch.validation.resampling import (
    BOOTSTRAP,
    FOLDS,
    PARTITIONS,
    SHUFFLES,
    SUBSAMPLE,
    Resampling,
    Serial,
)

Redraw = Callable[[np.random.Generator], Floats]


@dataclass(frozen=True)
class Absorbed(Resampling):
    """For rows that are independent but for their group's intercept. Subclasses keep `whole` groups together."""

    grouping: Grouping = field(default_factory=Grouping)
    weights: str | None = None
    whole: str | None = None
    name = "absorbed"

    @property
    def description(self) -> str:
        return self._meaning.strip()

    @property
    def caution(self) -> str | None:
        return self.grouping.caution

    def shuffler(self, rows: Rows, response: Floats, weights: Floats | None) -> Callable[[int], Floats]:
        level, roots = float(np.average(response, weights=weights)), self._roots(rows)
        redraw = self._inside_intercepts(rows, (response - level) * roots)
        return lambda draw: level + redraw(self.generator(SHUFFLES, draw)) / roots

    def subsample(self, rows: Rows, most: int) -> Rows:
        column = self.grouping.absorbed or self.whole
        if len(rows) <= most or column is None:
            return super().subsample(rows, most)
        return rows.take(groups_in(rows, column).sample(most, self.generator(SUBSAMPLE)))

    def covariance(self, rows: Rows, scores: Floats) -> Floats:
        sums = groups_in(rows, self.whole).sums(scores) if self.whole else scores
        return sums @ sums.T * self._shrinkage(rows)

    def freedom(self, rows: Rows, df_residual: int) -> int:
        return min(df_residual, groups_in(rows, self.whole).count - 1) if self.whole else df_residual

    def inflation(self, rows: Rows, regression: Regression, response: Floats) -> Floats | float:
        ways = [groups_in(rows, name) for name in self._ways]
        return design_effects(regression, response, ways) * self._absorbed_share(rows)

    @property
    def _ways(self) -> list[str]:
        return [self.grouping.unit] if self.grouping.unit else []

    @property
    def _meaning(self) -> str:
        if absorbed := self.grouping.absorbed:
            return (
                f" Held-out errors are for a new row of a known {absorbed}: its intercept comes from that "
                f"{absorbed}'s other rows, and the mean alone is their mean."
            )
        return ""

    def _absorbed_share(self, rows: Rows) -> float:
        """The rows, over those that the intercepts leave."""
        spent = groups_in(rows, self.grouping.absorbed).count - 1 if self.grouping.absorbed else 0
        return len(rows) / (len(rows) - spent)

    def _shrinkage(self, rows: Rows) -> float:
        """By this factor, fitting leaves a variance too small."""
        if self.whole is None:
            return self._absorbed_share(rows)
        count = groups_in(rows, self.whole).count
        return count / max(count - 1, 1)

    def _roots(self, rows: Rows) -> Floats | float:
        return np.sqrt(rows.columns[self.weights]) if self.weights else 1.0

    def _inside_intercepts(self, rows: Rows, values: Floats) -> Redraw:
        if self.grouping.absorbed is None:
            return self._redraw(rows, values)
        groups, roots = groups_in(rows, self.grouping.absorbed, self.weights), self._roots(rows)
        redraw = self._redraw(rows, groups.within(values / roots) * roots)
        return lambda random: groups.within(redraw(random) / roots) * roots

    def _redraw(self, rows: Rows, values: Floats) -> Redraw:
        groups = groups_in(rows, self.whole) if self.whole else Groups(np.arange(len(rows)))
        return lambda random: values * random_signs(random, groups.count)[groups.codes]


@dataclass(frozen=True)
class Grouped(Absorbed):
    """Whole groups are flipped, held out and drawn."""

    whole: str = ""
    name = "grouped"
    folds_phrase = "{} folds of whole groups"
    holdout_phrase = "a holdout of {} of the groups"
    bootstrap_phrase = "{} of the groups"

    @property
    def description(self) -> str:
        meaning = self._meaning or f" Held-out errors are for a new {self.whole}."
        return f"Shuffles and folds keep the rows of each {self.whole} together.{meaning}"

    def folds(self, rows: Rows, count: int, holdout: float | None) -> Ints:
        groups = groups_in(rows, self.whole)
        places = self.generator(FOLDS).permutation(groups.count)[groups.codes]
        if holdout:
            return np.where(places < min(max(round(groups.count * holdout), 1), groups.count - 1), 0, -1)
        return places % count

    def partitions(self, rows: Rows, count: int, repeats: int) -> Ints:
        groups = groups_in(rows, self.whole)
        if groups.count < 2:
            return super().partitions(rows, count, repeats)
        orders = (self.generator(PARTITIONS, repeat).permutation(groups.count) for repeat in range(repeats))
        return np.array([order[groups.codes] % count for order in orders])

    def bootstrap(self, rows: Rows, draw: int) -> Ints:
        groups = groups_in(rows, self.whole)
        drawn = self.generator(BOOTSTRAP, draw).integers(groups.count, size=groups.count)
        return np.repeat(np.arange(len(rows)), np.bincount(drawn, minlength=groups.count)[groups.codes])


@dataclass(frozen=True)
class SerialPanel(Absorbed, Serial):
    """In order of `time`, with several rows to a date. What a date's rows share is redrawn as one series."""

    time: str = ""
    series: str | None = None
    name = "panel"

    @property
    def description(self) -> str:
        kept = [f"the rows of each {name} together" for name in self._ways]
        return (
            f"The rows are treated as a panel: shuffles keep {''.join(f'{one} and ' for one in kept)}"
            f"the serial dependence, and each fold predicts later dates from earlier ones.{self._meaning}"
        )

    def partitions(self, rows: Rows, count: int, repeats: int) -> Ints:
        dates, firsts = self._dates(rows)
        if dates.count < 2:
            return super().partitions(rows, count, repeats)
        return super().partitions(firsts, count, repeats)[:, dates.codes]

    def bootstrap(self, rows: Rows, draw: int) -> Ints:
        dates, firsts = self._dates(rows)
        drawn = np.bincount(super().bootstrap(firsts, draw), minlength=dates.count)
        return np.repeat(np.arange(len(rows)), drawn[dates.codes])

    def covariance(self, rows: Rows, scores: Floats) -> Floats:
        dates = groups_in(rows, self.time)
        by_date = serial_covariance(dates.sums(scores)) * dates.count / max(dates.count - 1, 1)
        if self.whole is None:
            return by_date * self._shrinkage(rows)
        # The units add only what they have beyond the rows' own variance, which the dates already hold.
        values, vectors = np.linalg.eigh(super().covariance(rows, scores) - scores @ scores.T)
        return np.asarray(by_date + vectors * np.maximum(values, 0.0) @ vectors.T)

    def freedom(self, rows: Rows, df_residual: int) -> int:
        return min(
            super().freedom(rows, df_residual), Serial.freedom(self, self._dates(rows)[1], df_residual)
        )

    @property
    def _ways(self) -> list[str]:
        return [*super()._ways, self.time] if self.grouping.shocks else super()._ways

    def _dates(self, rows: Rows) -> tuple[Groups, Rows]:
        """The dates, and the first row of each."""
        dates = groups_in(rows, self.time)
        return dates, rows.take(np.flatnonzero(np.diff(dates.codes, prepend=-1)))

    def _redraw(self, rows: Rows, values: Floats) -> Redraw:
        if not self.grouping.shocks:
            return self._redraw_own(rows, values)
        dates, roots = groups_in(rows, self.time, self.weights), self._roots(rows)
        shared = dates.means(values / roots)
        common, own = serial_reordering(shared), self._redraw_own(rows, values - shared[dates.codes] * roots)
        return lambda random: common(random)[dates.codes] * roots + own(random)

    def _redraw_own(self, rows: Rows, values: Floats) -> Redraw:
        """Too few series to flip are laid end to end, and redrawn as one."""
        if self.whole or (self.series is None and self.grouping.shocks):
            return super()._redraw(rows, values)
        order = np.argsort(groups_in(rows, self.series or self.time).codes, stable=True)
        redraw, places = serial_reordering(values[order]), np.argsort(order)
        return lambda random: redraw(random)[places]
