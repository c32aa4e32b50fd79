"""Step 6 for a category's dummies, which go or stay together by their partial F test."""

from math import inf, sqrt

from modelsearch.method.algebra.lanes import LANES, load, repeat, store, subtract_product
from modelsearch.method.algebra.tails import log_f_tail
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.state import Constraints, Workspace, fitted_sse

# Groups of one size whose sqrt(F) is this close to the least, or closer than rounding, may tie with it.
_CLOSE = 1e-3


@kernel
def score_groups(constraints: Constraints, work: Workspace, k: int, df: int, error: float) -> None:
    """Give one term of each group the score -log p, and the others infinity.

    Of the groups of one size only the weakest can go next, so the others are spared their p-value.
    """
    scores, sizes, least_f = work.scores, work.group_sizes, work.least_f
    first, following = work.counts, work.spare
    for position in range(1, k + 1):
        first[constraints.group[work.terms[position]]] = 0
        scores[position] = least_f[position] = inf
    for position in range(k, 0, -1):
        group = constraints.group[work.terms[position]]
        following[position], first[group] = first[group], position
    precision = df / fitted_sse(work)
    for position in range(1, k + 1):
        term = work.terms[position]
        if first[constraints.group[term]] == position and not work.locked[term]:
            size, member = 0, position
            while member:
                size += 1
                work.members[size], member = member, int(following[member])
            sizes[position], scores[position] = size, precision * _extra_squares(work, size) / size
            least_f[size] = min(least_f[size], scores[position])
    for position in range(1, k + 1):
        if scores[position] < inf:
            least = sqrt(max(least_f[sizes[position]], 0.0))
            close = scores[position] <= (least + max(4 * error, _CLOSE) * (1 + least)) ** 2
            scores[position] = (
                -log_f_tail(scores[position], float(sizes[position]), float(df)) if close else inf
            )


@inlined
def _extra_squares(work: Workspace, size: int) -> float:
    """What SSE would gain without the terms at the rising positions `work.members[1 : size + 1]`."""
    members, block = work.members, work.root
    if size == 1:
        return float(-(work.matrix[members[1], 0] ** 2) / work.matrix[members[1], members[1]])
    for row in range(1, size + 1):
        for column in range(row + 1):
            block[row, column] = work.matrix[members[row], members[column]]
    gain = 0.0
    for last in range(size, 0, -1):
        scale = 1 / block[last, last]
        gain -= scale * block[last, 0] ** 2
        for row in range(1, last):
            share = repeat(scale * block[last, row])
            for column in range(0, row + 1, LANES):
                left = subtract_product(load(block, row, column), share, load(block, last, column))
                store(block, row, column, left)
    return gain
