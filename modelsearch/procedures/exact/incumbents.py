"""The best admissible subsets so far, and the cutoffs that they set for the rest of the search."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.engine.models import Models
from modelsearch.method import ranking
from modelsearch.method.rules import TIE
from modelsearch.procedures.exact.cutoffs import Cutoffs, set_reach
from modelsearch.procedures.exact.subsets import SubsetProblem


class Goal(NamedTuple):
    """What one proof is of: the best subset of each of `sizes`, else the lowest geometric mean up to
    `bar`, else the ranking.
    """

    sizes: tuple[int, ...] = ()
    bar: float | None = None


@dataclass(frozen=True)
class Incumbents:
    """Distinct subsets, one to a row, ordered by size and then by terms."""

    search: SubsetProblem
    top: int
    subsets: Flags
    sizes: Ints
    sse: Floats

    @classmethod
    def none(cls, search: SubsetProblem, top: int) -> "Incumbents":
        return cls(
            search, top, np.empty((0, len(search.space.forced)), np.bool_), np.empty(0, int), np.empty(0)
        )

    def joined_by(self, subsets: Flags, sse: Floats) -> "Incumbents":
        if not len(sse):
            return self
        subsets, sse = np.concatenate([self.subsets, subsets]), np.concatenate([self.sse, sse])
        sizes, absent = subsets.sum(axis=1), np.packbits(~subsets, axis=1)
        order = np.lexsort((*absent.T[::-1], sizes))
        order = order[np.append(True, (absent[order[1:]] != absent[order[:-1]]).any(axis=1))]
        everyone = Incumbents(self.search, self.top, subsets[order], sizes[order], sse[order])
        kept = order[everyone._contenders()]
        return Incumbents(self.search, self.top, subsets[kept], sizes[kept], sse[kept])

    def _contenders(self) -> Flags:
        """The top of the ranking and, should today's winners be beaten, those next in line."""
        kept = np.zeros(len(self.sse), np.bool_)
        order, wins = ranking.rank(self.search.problem.rows, self.sizes, self.sse)
        kept[order[: self.top]] = kept[order[wins[order] == 0][: self.top]] = True
        tied = self._tied_for_their_size()
        place = np.arange(len(tied)) - np.searchsorted(self.sizes[tied], self.sizes[tied])
        kept[tied[place < self.top]] = True
        return kept

    def _lowest(self) -> Floats:
        lowest = np.full(self.search.space.largest + 1, np.inf)
        np.minimum.at(lowest, self.sizes, self.sse)
        return lowest

    def _tied_for_their_size(self) -> Ints:
        return np.flatnonzero(self.sse <= self._lowest()[self.sizes] * (1 + TIE))

    def best_by_size(self, largest: int) -> tuple[int, ...]:
        tied = self._tied_for_their_size()
        sizes, first = np.unique(self.sizes[tied], return_index=True)
        return tuple(tied[first[sizes <= largest]].tolist())

    def listed_sizes(self) -> int:
        """With rules, a size past the winner's may have no admissible subset and take very long to settle."""
        if not self.search.space.rules:
            return self.search.space.largest
        best = ranking.best(self.search.problem.rows, self.sizes, self.sse)
        return 0 if best is None else int(self.sizes[best])

    def centres(self, sizes: tuple[int, ...]) -> Flags:
        """The best subsets of about these sizes or, if there are none, the winners of the criteria."""
        if sizes:
            return self.subsets[list(self.best_by_size(max(sizes) + 1))]
        contenders, won = ranking.criteria_won(self.search.problem.rows, self.sizes, self.sse)
        return self.subsets[contenders[won.any(axis=1)]]

    def means(self) -> Floats:
        return np.asarray(self.sse * self.search.space.mean_multipliers[self.sizes])

    def cutoffs(self, goal: Goal) -> Cutoffs:
        space, exact_sizes = self.search.space, self.sizes[self.sse == 0]
        tied_size = int(exact_sizes[self.top - 1]) if len(exact_sizes) >= self.top else space.largest
        sizes = np.zeros(space.largest + 1, np.bool_)
        sizes[list(goal.sizes)] = True
        if goal.sizes:
            means, tied_size = np.full(1, -1.0), 0
        elif goal.bar is not None:
            means = self.means().min(initial=goal.bar, keepdims=True)
        else:
            means = np.sort(np.append(self.means(), np.full(self.top, np.inf)))[: self.top]
        cutoffs = Cutoffs(goal == Goal(), tied_size, sizes, means, self._lowest(), *np.empty((2, len(sizes))))
        set_reach(space, cutoffs)
        return cutoffs

    def unsettled_sizes(self) -> tuple[int, ...]:
        """The sizes whose best subset the proof of the ranking may have passed over."""
        cutoffs = self.cutoffs(Goal())
        passed_over = np.minimum(cutoffs.lowest, self.search.space.passing_sse) > cutoffs.highest * (1 + TIE)
        return tuple(size for size in range(1, self.listed_sizes() + 1) if passed_over[size])

    def models(self) -> Models:
        starts = np.append(0, np.cumsum(self.sizes))
        return Models(starts, np.nonzero(self.subsets)[1].astype(np.uint16), self.sse)
