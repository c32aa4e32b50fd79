"""How low the SSE of a subset of each size must be for it to matter."""

from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.method.rules import TIE
from modelsearch.procedures.exact.space import Search

# Room for ties (1e-9 in the ranking) and for rounding, relative and absolute, in the root of SSE / SST.
_RELATIVE_SLACK = 1e-8
_ABSOLUTE_SLACK = 1e-11


class Targets(NamedTuple):
    """What is known so far: the `lowest` SSE of each size, and up to `top` geometric `means`, rising.

    The search is for the best subset of each of `sizes` or, if there are none, for the ranking.
    Exact fits all tie, so above `tied_size` terms no further one is sought.
    """

    sizes: tuple[int, ...]
    top: int
    tied_size: int
    lowest: Floats
    means: Floats

    def tightened(self, search: Search, sizes: Ints, sse: Floats) -> "Targets":
        lowest = self.lowest.copy()
        np.minimum.at(lowest, sizes, sse)
        # An equal mean may be a known subset found again, which must not fill two places.
        fresh = sse * search.space.mean_multipliers[sizes]
        fresh = fresh[np.searchsorted(self.means, fresh) == np.searchsorted(self.means, fresh, "right")]
        return self._replace(lowest=lowest, means=np.sort(np.concatenate([self.means, fresh]))[: self.top])

    def reach(self, search: Search) -> Floats:
        """The highest SSE that matters at each size, or -1 where none does."""
        sse = self._highest_sse(search)
        root = np.sqrt(np.maximum(np.minimum(sse, search.passing_sse), search.space.exact_limit))
        settled = (sse < 0) | ((sse == 0) & (np.arange(len(sse)) > self.tied_size))
        return np.where(settled, -1.0, (root * (1 + _RELATIVE_SLACK) + _ABSOLUTE_SLACK) ** 2)

    def unsettled_sizes(self, search: Search, largest: int) -> tuple[int, ...]:
        """The sizes whose best subset the proof of this ranking may have passed over."""
        passed_over = np.minimum(self.lowest, search.passing_sse) > self._highest_sse(search) * (1 + TIE)
        return tuple(size for size in range(1, largest + 1) if passed_over[size])

    def _highest_sse(self, search: Search) -> Floats:
        if self.sizes:
            sse = np.full(len(self.lowest), -1.0)
            sse[list(self.sizes)] = self.lowest[list(self.sizes)]
            return sse
        records = (self.lowest[:, None] * search.multipliers).min(axis=0)
        last_place = self.means[-1] if len(self.means) == self.top else np.inf
        to_win = (records / search.multipliers).max(axis=1)
        return np.asarray(np.maximum(to_win, last_place / search.space.mean_multipliers))
