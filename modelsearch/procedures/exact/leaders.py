"""The admissible subsets that may yet be in the answer."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.engine.models import Models
from modelsearch.method import ranking
from modelsearch.method.rules import TIE
from modelsearch.procedures.exact.space import Search
from modelsearch.procedures.exact.targets import Targets


@dataclass(frozen=True)
class Leaders:
    """Distinct subsets, one to a row, ordered by size and then by terms."""

    search: Search
    top: int
    subsets: Flags
    sizes: Ints
    sse: Floats

    @classmethod
    def none(cls, search: Search, top: int) -> "Leaders":
        return cls(
            search, top, np.empty((0, len(search.space.forced)), np.bool_), np.empty(0, int), np.empty(0)
        )

    def joined_by(self, subsets: Flags, sse: Floats) -> "Leaders":
        if not len(sse):
            return self
        subsets, sse = np.concatenate([self.subsets, subsets]), np.concatenate([self.sse, sse])
        sizes, absent = subsets.sum(axis=1), np.packbits(~subsets, axis=1)
        order = np.lexsort((*absent.T[::-1], sizes))
        order = order[np.append(True, (absent[order[1:]] != absent[order[:-1]]).any(axis=1))]
        everyone = Leaders(self.search, self.top, subsets[order], sizes[order], sse[order])
        kept = order[everyone._contenders()]
        return Leaders(self.search, self.top, subsets[kept], sizes[kept], sse[kept])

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

    def winning_size(self) -> int:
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

    def targets(self, sizes: tuple[int, ...] = ()) -> Targets:
        exact_sizes = self.sizes[self.sse == 0]
        tied_size = exact_sizes[self.top - 1] if len(exact_sizes) >= self.top else self.search.space.largest
        return Targets(
            sizes, self.top, 0 if sizes else int(tied_size), self._lowest(), np.sort(self.means())[: self.top]
        )

    def models(self) -> Models:
        starts = np.append(0, np.cumsum(self.sizes))
        return Models(starts, np.nonzero(self.subsets)[1].astype(np.uint16), self.sse)
