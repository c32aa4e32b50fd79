"""A least-squares fit on cross-products, kept current as columns enter and leave."""

from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.method.compiling import inlined, kernel


class Sweep(NamedTuple):
    """A fit of k columns, `members[:k]`. The response is the last column, after all the candidates.

    `slopes[i, j]` is the coefficient of member i when column j is regressed on the members.
    `variances[j]` and `covariances[j]` are the products of that regression's residuals with
    themselves and with the response's, so the last entry of either is SSE.
    """

    members: Ints
    slopes: Floats
    inverse: Floats
    variances: Floats
    covariances: Floats
    block: Floats

    @classmethod
    def empty(cls, columns: int, most: int) -> "Sweep":
        side = most + 2
        return cls(
            np.empty(side, np.int64),
            np.empty((side, columns + 1)),
            np.empty((side, side)),
            np.empty(columns + 1),
            np.empty(columns + 1),
            np.empty((side, side)),
        )


@inlined
def _subtract(values: Floats, factor: float, others: Floats) -> None:
    for index in range(len(others)):
        values[index] -= factor * others[index]


@kernel
def enter(fit: Sweep, gram: Floats, k: int, column: int) -> None:
    """The column becomes member k."""
    slopes, inverse, new = fit.slopes, fit.inverse, fit.slopes[k]
    for other in range(len(gram)):
        new[other] = gram[column, other]
    for member in range(k):
        _subtract(new, gram[column, fit.members[member]], slopes[member])
    scale, with_response = 1 / new[column], fit.covariances[column]
    new[len(gram)] = with_response
    for other in range(len(new)):
        slope = new[other] * scale
        fit.variances[other] -= new[other] * slope
        fit.covariances[other] -= with_response * slope
        new[other] = slope
    for member in range(k):
        share = slopes[member, column] * scale
        for other in range(k):
            inverse[member, other] += share * slopes[other, column]
        inverse[member, k] = inverse[k, member] = -share
    for member in range(k):
        _subtract(slopes[member], slopes[member, column], new)
    inverse[k, k], fit.members[k] = scale, column


@kernel
def leave(fit: Sweep, k: int, member: int) -> None:
    """The last of the k members takes the place of the one that leaves."""
    inverse, old, last = fit.inverse, fit.slopes[member], k - 1
    scale = 1 / inverse[member, member]
    with_response = old[len(old) - 1]
    for other in range(len(old)):
        fit.variances[other] += old[other] * old[other] * scale
        fit.covariances[other] += old[other] * with_response * scale
    for other in range(k):
        if other != member:
            share = inverse[other, member] * scale
            _subtract(fit.slopes[other], share, old)
            for third in range(k):
                inverse[other, third] -= share * inverse[member, third]
    for other in range(len(old)):
        old[other] = fit.slopes[last, other]
    for other in range(k):
        inverse[member, other] = inverse[last, other]
    for other in range(k):
        inverse[other, member] = inverse[other, last]
    fit.members[member] = fit.members[last]


@inlined
def gain(fit: Sweep, gram: Floats, k: int, columns: Ints, count: int, least: float) -> tuple[float, int]:
    """The fall in SSE if these columns entered, and how many of them depend on the rest."""
    for row in range(count):
        column = np.uint64(columns[row])  # Unsigned, to spare the test for an index from the end.
        fit.block[count, row], fit.block[row, row] = fit.covariances[column], fit.variances[column]
        for other in range(row):
            earlier = np.uint64(columns[other])
            left = gram[column, earlier]
            for member in range(k):
                # The members' rows stay in the cache, and the matrix is symmetric.
                left -= gram[np.uint64(fit.members[member]), column] * fit.slopes[member, earlier]
            fit.block[row, other] = left
    return _quadratic_form(fit.block, count, least)


@inlined
def loss(fit: Sweep, members: Ints, count: int) -> float:
    """The rise in SSE if these members left."""
    for row in range(count):
        fit.block[count, row] = fit.slopes[members[row], len(fit.variances) - 1]
        for other in range(row + 1):
            fit.block[row, other] = fit.inverse[members[row], members[other]]
    return _quadratic_form(fit.block, count, 0.0)[0]


@inlined
def _quadratic_form(block: Floats, size: int, least: float) -> tuple[float, int]:
    """v' M⁻¹ v for M in the lower triangle and v in the row below it, and the pivots that were too small."""
    total, skipped = 0.0, 0
    for pivot in range(size):
        if block[pivot, pivot] <= least:
            skipped += 1
            continue
        scale = 1 / block[pivot, pivot]
        total += block[size, pivot] * block[size, pivot] * scale
        for row in range(pivot + 1, size + 1):
            share = block[row, pivot] * scale
            for column in range(pivot + 1, row + (row < size)):
                block[row, column] -= share * block[column, pivot]
    return total, skipped
