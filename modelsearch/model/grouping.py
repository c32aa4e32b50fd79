"""Which rows belong together: as the user says, or as the table shows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from modelsearch.data.dataset import Dataset
from modelsearch.data.membership import FEWEST_GROUPS, groups_in
from modelsearch.data.roles import Treatment
from modelsearch.data.rows import Rows
from modelsearch.design.encoding import Product
from modelsearch.design.learning import Design
from modelsearch.glm.distributions import NORMAL
from modelsearch.model.alikeness import alikeness
from modelsearch.model.clustering import Clusters
from modelsearch.options import FamilyOptions, ModelOptions, opt

# A predictor with less of its variance within groups would be lost to their intercepts.
_LEAST_WITHIN = 0.01
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class Grouping:
    """Rows of one `unit` are not independent. Nor, with `shocks`, are those of one date.

    `found` lists the columns among these, and the one that is `absorbed`, that no option named.
    """

    unit: str | None = None
    shocks: bool = False
    clusters: Clusters | None = None
    absorbed: str | None = None
    found: tuple[str, ...] = ()

    @property
    def caution(self) -> str | None:
        """What the first screen must say, because the user did not ask for it."""
        if not self.found:
            return None
        steps = [f"each {self.absorbed} has its own intercept"] if self.absorbed in self.found else []
        steps += [f"errors are {self.clusters.phrase}"] if self.clusters else []
        outcome = f"so {', and '.join(steps)}" if steps else "which the standard errors in use ignore"
        return (
            f"Rows that share a value of {' or '.join(self.found)} are alike, {outcome}. "
            f"{opt.group(False)} treats the rows as independent."
        )

    @property
    def cautions(self) -> list[str]:
        return [self.caution] if self.caution else []

    @property
    def notes(self) -> list[str]:
        notes = []
        if self.absorbed:
            notes.append(
                f"Each {self.absorbed} has its own intercept: the one shown, which is their average, plus an offset. "
                f"R² and the sums of squares are of the variation within each {self.absorbed}."
            )
        if self.clusters and min(self.clusters.counts) < FEWEST_GROUPS:
            notes.append(
                f"With only {min(self.clusters.counts)} groups, clustered errors are unreliable and tests are "
                f"weak. So few groups are usually better as a category among the predictors, or with {opt.absorb}."
            )
        return notes

    def described(self, treatment: Treatment, series: str | None) -> Treatment:
        """With what became of a column that could have been a group."""
        if treatment.role != "group":
            return treatment
        name = treatment.column
        uses = {"absorbed": self.absorbed, "not independent": self.unit, "each a series": series}
        if used := [use for use, column in uses.items() if column == name]:
            return replace(treatment, detail=f"{treatment.detail}: {', '.join(used)}")
        return Treatment(name, "left out", "it is an identifier")


def find_grouping(
    dataset: Dataset, rows: Rows, design: Design, products: Sequence[Product], options: ModelOptions
) -> Grouping:
    """The evidence is in the residuals of these terms."""
    if options.group is False or not (dataset.group or dataset.absorb or dataset.codes or dataset.time):
        return Grouping(absorbed=dataset.absorb)
    time = dataset.time
    names = dict.fromkeys([dataset.group, dataset.absorb, *dataset.codes, time])
    groups = {name: groups_in(rows, name, dataset.weights) for name in names if name}
    repeated = {name: one for name, one in groups.items() if FEWEST_GROUPS <= one.count < len(rows)}
    tested = {name: one for name, one in repeated.items() if name == time or not dataset.group}
    searching = isinstance(options, FamilyOptions)
    evidence = {name: alikeness(design, products, one, curved=searching) for name, one in tested.items()}
    alike = {name: max(one) for name, one in evidence.items() if max(one) > 1}

    shocks = time is not None and (time in alike or time == dataset.group)
    units = [name for name in alike if name != time]
    unit = (dataset.group if dataset.group != time else None) or max(
        units, key=alike.__getitem__, default=None
    )
    absorbed = dataset.absorb
    may_absorb = searching and design.distribution == NORMAL
    if absorbed is None and unit and unit in dataset.codes and may_absorb:
        kept = groups[unit].sample(_MOST_ROWS, np.random.default_rng(0))
        varying = design.deviations[:, kept]
        keeps_all = (groups[unit].take(kept).within_share(varying) > _LEAST_WITHIN).all()
        varies = groups[unit].within_share(design.response) > 1e-12
        complete = dataset.frame[unit].notna().all() and len(rows) >= 2 * groups[unit].count
        absorbed = unit if keeps_all and varies and complete else None
    ways = [name for name in (unit, time if shocks or (dataset.group and time in repeated) else None) if name]
    found = () if dataset.group else tuple(ways)
    clustered = ways and options.errors == "classical"
    clusters = Clusters(tuple(ways), tuple(groups[name].count for name in ways)) if clustered else None
    return Grouping(unit, shocks, clusters, absorbed, found)
