"""The best admissible subsets so far, and the cutoffs that they set for the rest of the search."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.engine.models import Models
from modelsearch.method import ranking
from modelsearch.method.rules import TIE
from modelsearch.procedures.exact.subsets import SubsetProblem

# Room for ties (1e-9 in the ranking) and for rounding, relative and absolute, in the root of SSE / SST.
_RELATIVE_SLACK = 1e-8
_ABSOLUTE_SLACK = 1e-11


class Cutoffs(NamedTuple):
    """What is known so far: the `lowest` SSE of each size, and up to `top` geometric `means`, rising.

    The search is for the best subset of each of `sizes` or, if there are none, for the ranking.
    Exact fits all tie, so above `tied_size` terms no further one is sought.
    """

    sizes: tuple[int, ...]
    top: int
    tied_size: int
    lowest: Floats
    means: Floats

    def tightened(self, search: SubsetProblem, sizes: Ints, sse: Floats) -> "Cutoffs":
        lowest = self.lowest.copy()
        np.minimum.at(lowest, sizes, sse)
        # An equal mean may be a known subset found again, which must not fill two places.
        fresh = sse * search.space.mean_multipliers[sizes]
        fresh = fresh[np.searchsorted(self.means, fresh) == np.searchsorted(self.means, fresh, "right")]
        return self._replace(lowest=lowest, means=np.sort(np.concatenate([self.means, fresh]))[: self.top])

    def reach(self, search: SubsetProblem) -> Floats:
        """The highest SSE that matters at each size, or -1 where none does."""
        sse = self._highest_sse(search)
        root = np.sqrt(np.maximum(np.minimum(sse, search.passing_sse), search.space.exact_limit))
        settled = (sse < 0) | ((sse == 0) & (np.arange(len(sse)) > self.tied_size))
        return np.where(settled, -1.0, (root * (1 + _RELATIVE_SLACK) + _ABSOLUTE_SLACK) ** 2)

    def unsettled_sizes(self, search: SubsetProblem, largest: int) -> tuple[int, ...]:
        """The sizes whose best subset the proof of this ranking may have passed over."""
        passed_over = np.minimum(self.lowest, search.passing_sse) > self._highest_sse(search) * (1 + TIE)
        return tuple(size for size in range(1, largest + 1) if passed_over[size])

    def _highest_sse(self, search: SubsetProblem) -> Floats:
        if self.sizes:
            sse = np.full(len(self.lowest), -1.0)
            sse[list(self.sizes)] = self.lowest[list(self.sizes)]
            return sse
        records = (self.lowest[:, None] * search.multipliers).min(axis=0)
        last_place = self.means[-1] if len(self.means) == self.top else np.inf
        to_win = (records / search.multipliers).max(axis=1)
        return np.asarray(np.maximum(to_win, last_place / search.space.mean_multipliers))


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

    def cutoffs(self, sizes: tuple[int, ...] = ()) -> Cutoffs:
        exact_sizes = self.sizes[self.sse == 0]
        tied_size = exact_sizes[self.top - 1] if len(exact_sizes) >= self.top else self.search.space.largest
        return Cutoffs(
            sizes, self.top, 0 if sizes else int(tied_size), self._lowest(), np.sort(self.means())[: self.top]
        )

    def models(self) -> Models:
        starts = np.append(0, np.cumsum(self.sizes))
        return Models(starts, np.nonzero(self.subsets)[1].astype(np.uint16), self.sse)
