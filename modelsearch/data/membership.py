"""Rows in groups: sums, means and deviations by group."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows

# With fewer, groups are too few to be a sample of their kind, and are better taken as a category.
FEWEST_GROUPS = 8
_FEWEST_SAMPLED = 200


@dataclass(frozen=True, repr=False)
class Groups:
    """`codes` number the groups from 0, in order of first appearance. Values have the rows along their last axis."""

    codes: Ints
    weights: Floats | None = None

    @classmethod
    def of(cls, cells: Any, weights: Floats | None = None) -> "Groups":
        return cls(pd.factorize(cells, use_na_sentinel=False)[0], weights)

    @cached_property
    def sizes(self) -> Ints:
        return np.bincount(self.codes)

    @property
    def count(self) -> int:
        return len(self.sizes)

    @cached_property
    def totals(self) -> Floats:
        """Each group's weight."""
        return self.sizes.astype(np.float64) if self.weights is None else self.sums(self.weights)

    @cached_property
    def order(self) -> Ints:
        """The positions of the rows, group by group."""
        return np.argsort(self.codes.astype(np.min_scalar_type(self.count)), stable=True)

    def take(self, positions: Ints | slice) -> "Groups":
        return Groups.of(self.codes[positions], None if self.weights is None else self.weights[positions])

    def crossed(self, other: "Groups") -> "Groups":
        return Groups.of(self.codes * other.count + other.codes, self.weights)

    def sums(self, values: Floats) -> Floats:
        sums = [np.bincount(self.codes, row) for row in values.reshape(-1, len(self.codes))]
        return np.array(sums, np.float64).reshape(*values.shape[:-1], self.count)

    def means(self, values: Floats) -> Floats:
        return self.sums(values if self.weights is None else values * self.weights) / self.totals

    def within(self, values: Floats) -> Floats:
        """Each value less its group's mean."""
        return np.asarray(values - self.means(values).take(self.codes, axis=-1))

    def between(self, values: Floats) -> Floats:
        """Each group's mean less that of all the rows."""
        means = self.means(values)
        return np.asarray(means - (means @ self.totals / self.totals.sum())[..., None])

    def within_share(self, values: Floats) -> Floats:
        """The share of the variance that lies within groups."""
        centred = values - values.mean(axis=-1, keepdims=True)
        squares = np.square(centred).sum(axis=-1)
        return np.asarray(np.square(self.within(centred)).sum(axis=-1) / np.where(squares > 0, squares, 1.0))

    def sample(self, most: int, random: np.random.Generator) -> Ints:
        """The sorted positions of about `most` rows: whole groups, thinned if so few groups would fill them."""
        if len(self.codes) <= most:
            return np.arange(len(self.codes))
        order = random.permutation(self.count)
        wanted = max(int(np.cumsum(self.sizes[order]).searchsorted(most, "right")), _FEWEST_SAMPLED)
        chosen = np.zeros(self.count, np.bool_)
        chosen[order[:wanted]] = True
        positions = np.flatnonzero(chosen[self.codes])
        return positions if len(positions) <= most else np.sort(random.choice(positions, most, replace=False))


def groups_in(rows: Rows, column: str, weights: str | None = None) -> Groups:
    return Groups.of(rows.columns[column], rows.columns[weights] if weights else None)
