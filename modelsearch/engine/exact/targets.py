"""How low the SSE of a subset of each size must be for it to matter."""

from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.engine.exact.space import Search

# Room for ties (1e-9 in the ranking) and for rounding, relative and absolute, in the root of SSE / SST.
_RELATIVE_SLACK = 1e-8
_ABSOLUTE_SLACK = 1e-11


class Targets(NamedTuple):
    """What is known so far: the `lowest` SSE of each size, and up to `top` geometric `means`, rising.

    The search is for the ranking if `sizes` is 0, and otherwise for the best of each size up to it.
    Exact fits all tie, so above `tied_size` terms no further one is sought.
    """

    sizes: int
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
        if self.sizes:
            sse = self.lowest
        else:
            records = (self.lowest[:, None] * search.multipliers).min(axis=0)
            last_place = self.means[-1] if len(self.means) == self.top else np.inf
            sse = np.maximum(
                (records / search.multipliers).max(axis=1), last_place / search.space.mean_multipliers
            )
        root = np.sqrt(np.maximum(np.minimum(sse, search.passing_sse), search.space.exact_limit))
        reach: Floats = (root * (1 + _RELATIVE_SLACK) + _ABSOLUTE_SLACK) ** 2
        reach[self.tied_size + 1 :][sse[self.tied_size + 1 :] == 0] = -1.0
        if self.sizes:
            reach[self.sizes + 1 :] = -1.0
        return reach
