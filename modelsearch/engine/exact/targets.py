"""How low the SSE of a subset of each size must be for it to matter."""

from math import inf, sqrt
from typing import NamedTuple

from modelsearch.arrays import Floats
from modelsearch.engine.exact.space import Space
from modelsearch.method.compiling import kernel

# Room for ties (1e-9 in the ranking) and for rounding, relative and absolute, in the root of SSE / SST.
_RELATIVE_SLACK = 1e-8
_ABSOLUTE_SLACK = 1e-11


class Targets(NamedTuple):
    """What is known so far: the `lowest` SSE of each size, and the top geometric `means`, rising.

    The search is for the ranking if `sizes` is 0, and otherwise for the best of each size up to it.
    Exact fits all tie, so above `tied_size` terms no further one is sought. `reach` is the result.
    """

    sizes: int
    tied_size: int
    exact_limit: float
    lowest: Floats
    means: Floats
    reach: Floats


@kernel
def aim(space: Space, targets: Targets) -> None:
    reach, lowest = targets.reach, targets.lowest
    for size in range(len(reach)):
        reach[size] = lowest[size] if targets.sizes else targets.means[-1] / space.mean_multipliers[size]
    for criterion in range(0 if targets.sizes else space.multipliers.shape[1]):
        best = inf
        for size in range(len(reach)):
            best = min(best, lowest[size] * space.multipliers[size, criterion])
        for size in range(len(reach)):
            reach[size] = max(reach[size], best / space.multipliers[size, criterion])
    for size in range(len(reach)):
        if 0 < targets.sizes < size or (size > targets.tied_size and reach[size] == 0):
            reach[size] = -1.0
        else:
            sse = max(min(reach[size], space.passing_sse[size]), targets.exact_limit)
            reach[size] = (sqrt(sse) * (1 + _RELATIVE_SLACK) + _ABSOLUTE_SLACK) ** 2


@kernel
def tighten(space: Space, targets: Targets, size: int, sse: float) -> None:
    """Take account of an admissible subset."""
    means, mean = targets.means, sse * space.mean_multipliers[size]
    targets.lowest[size] = min(targets.lowest[size], sse)
    place = len(means)
    while place > 0 and means[place - 1] > mean:
        place -= 1
    # An equal mean may be a first guess found again, which must not fill two places.
    if place < len(means) and (place == 0 or means[place - 1] < mean):
        for later in range(len(means) - 1, place, -1):
            means[later] = means[later - 1]
        means[place] = mean
    aim(space, targets)
