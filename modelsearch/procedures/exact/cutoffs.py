"""How low the SSE of a subset of each size must be for it to matter."""

from math import inf, sqrt
from typing import NamedTuple

from modelsearch.arrays import Flags, Floats
from modelsearch.method.compiling import entry_point, kernel
from modelsearch.method.references import by_reference
from modelsearch.procedures.exact.subsets import Space

# Room for ties (1e-9 in the ranking) and for rounding, relative and absolute, in the root of SSE / SST.
_RELATIVE_SLACK = 1e-8
_ABSOLUTE_SLACK = 1e-11


class Cutoffs(NamedTuple):
    """A subset matters if it is the best of one of the `sizes`, enters the rising list of geometric
    `means`, or, with `voting`, wins a criterion.

    `lowest` is the best SSE so far of each size, `highest` the worst that matters, and `reach` the same
    with slack, or -1. Exact fits all tie, so above `tied_size` terms no further one is sought.
    """

    voting: bool
    tied_size: int
    sizes: Flags
    means: Floats
    lowest: Floats
    highest: Floats
    reach: Floats

    def copy(self) -> "Cutoffs":
        return Cutoffs(self.voting, self.tied_size, self.sizes, *(values.copy() for values in self[3:]))


@entry_point
def set_reach(space: Space, cutoffs: Cutoffs) -> None:
    _update_reach(by_reference(space), by_reference(cutoffs))


@kernel
def tighten(space: Space, cutoffs: Cutoffs, k: int, sse: float) -> None:
    """Allow for an admissible subset."""
    cutoffs.lowest[k] = min(cutoffs.lowest[k], sse)
    means, mean = cutoffs.means, sse * space.mean_multipliers[k]
    for place in range(len(means)):
        if means[place] == mean:  # It may be the same subset again, which must not fill two places.
            break
        means[place], mean = min(means[place], mean), max(means[place], mean)
    _update_reach(space, cutoffs)


@kernel
def _update_reach(space: Space, cutoffs: Cutoffs) -> None:
    lowest, highest, sizes = cutoffs.lowest, cutoffs.highest, range(space.largest + 1)
    for k in sizes:
        highest[k] = max(
            cutoffs.means[-1] / space.mean_multipliers[k], lowest[k] if cutoffs.sizes[k] else -1.0
        )
    for criterion in range(space.multipliers.shape[1] if cutoffs.voting else 0):
        record = inf
        for k in sizes:
            record = min(record, lowest[k] * space.multipliers[k, criterion])
        for k in sizes:
            highest[k] = max(highest[k], record / space.multipliers[k, criterion])
    for k in sizes:
        settled = highest[k] < 0 or (highest[k] == 0 and k > cutoffs.tied_size)
        root = sqrt(max(min(highest[k], space.passing_sse[k]), space.exact_limit))
        cutoffs.reach[k] = -1.0 if settled else (root * (1 + _RELATIVE_SLACK) + _ABSOLUTE_SLACK) ** 2
