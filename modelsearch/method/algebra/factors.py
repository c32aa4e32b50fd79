"""Fitting a model in the workspace, from cross-products or by QR.

Both routes leave a lower-triangular C in `matrix`, with C'C the cross-products of the response
(position 0) and the terms, and SSE in the corner. `invert` turns that into swept form: SSE in the
corner, the coefficients below it, and minus the inverse of X'X in the rest of the lower triangle.
"""

from math import copysign, sqrt

from modelsearch.arrays import Floats
from modelsearch.method.algebra.lanes import (
    LANES,
    add_product,
    store,
    subtract_product,
    total,
)
from modelsearch.method.algebra.tiles import WIDE, clear_wide, subtract_tile
from modelsearch.method.algebra.wide_lanes import WIDE_LANES, load, load_repeated, repeat
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.state import Problem, Workspace

# Below this, QR takes over at once. Above it, the error bounds from `invert` say when it must.
SMALLEST_PIVOT = 1e-9
# Eight units of rounding: a generous figure for the error in one correlation.
ROUNDING = 8 * 1.1e-16
# A dependent term that rounding has hidden grows to about 1 / ROUNDING.
_MOST_GROWTH = 1e10


@inlined
def _finish_row(out: Floats, factor: Floats, row: int, start: int, stop: int, scale: float) -> None:
    """Scale a row, and take it out of the rows above it in its tile."""
    column = start
    while column < stop:
        store(out, row, column, load(out, row, column) * repeat(scale))
        column += WIDE_LANES
    for above in range(row & -LANES, row):
        multiplier = load_repeated(factor, row, above)
        column = start
        while column < stop:
            left = subtract_product(load(out, above, column), multiplier, load(out, row, column))
            store(out, above, column, left)
            column += WIDE_LANES


@kernel
def factorise(problem: Problem, work: Workspace, k: int) -> bool:
    """Cholesky factor of the correlations. False if a pivot is too small to trust."""
    matrix, terms = work.matrix, work.terms
    clear_wide(matrix, 0, 0)
    matrix[0, 0] = 1.0
    for row in range(1, k + 1):
        term = terms[row]
        clear_wide(matrix, row, row & -WIDE)
        matrix[row, 0] = problem.response_correlations[term]
        for column in range(1, row + 1):
            matrix[row, column] = problem.correlations[term, terms[column]]
    for row in range(k, -1, -1):
        base = row & -LANES
        if row == base + 3:
            for column in range(0, row, WIDE):
                subtract_tile(matrix, matrix, matrix, base, column, row + 1, k + 1)
        if not matrix[row, row] > SMALLEST_PIVOT:
            return False
        if row:
            _finish_row(matrix, matrix, row, 0, row + 1, 1.0 / sqrt(matrix[row, row]))
    return True


@kernel
def is_well_conditioned(work: Workspace, k: int) -> bool:
    """Judge the factor without inverting it, by one solve whose signs are chosen to make it grow.

    The pivots alone cannot tell: after two small ones, rounding can make a zero pivot look sound.
    """
    matrix, sums = work.matrix, work.edges
    for column in range(0, k + 1, WIDE_LANES):
        store(sums, 0, column, repeat(0.0))
    growth = 0.0
    for row in range(k, 0, -1):
        # Unequal pushes, so that symmetric terms do not cancel.
        value = (sums[0, row] + copysign(1 + 1 / row, sums[0, row])) / matrix[row, row]
        growth += value**2
        for column in range(0, row, WIDE_LANES):
            left = subtract_product(load(sums, 0, column), repeat(value), load(matrix, row, column))
            store(sums, 0, column, left)
    return growth < _MOST_GROWTH


@kernel
def orthogonalise(problem: Problem, work: Workspace, k: int, least_norm: float) -> bool:
    """The same factor by QR (modified Gram-Schmidt), from the last position to the first.

    A term with less than `least_norm` left is marked absent and skipped; the result is then False.
    """
    basis, width = work.basis, problem.columns.shape[1]
    for column in range(0, width, WIDE_LANES):
        store(basis, 0, column, load(problem.response, 0, column))
    for row in range(1, k + 1):
        for column in range(0, width, WIDE_LANES):
            store(basis, row, column, load(problem.columns, work.terms[row], column))
    complete = True
    for row in range(k, -1, -1):
        # The columns come from a triangular factor, so an early term ends in a long run of zeros.
        reach, sums = width, repeat(0.0)
        while reach and basis[row, reach - 1] == 0:
            reach -= 1
        for column in range(0, reach, WIDE_LANES):
            sums = add_product(sums, load(basis, row, column), load(basis, row, column))
        square = total(sums)
        if row and square < least_norm**2:
            work.present[work.terms[row]] = complete = False
            continue
        norm = sqrt(square)
        work.matrix[row, row] = square / norm if row else square
        for first in range(0, row, 4):
            _project_four(work, row, first, reach, square, norm)
    return complete


@inlined
def _project_four(work: Workspace, row: int, first: int, reach: int, square: float, norm: float) -> None:
    """Take this row out of four earlier ones, whose sums run side by side. The last stands in for any missing."""
    basis, factor = work.basis, work.matrix
    second, third, fourth = min(first + 1, row - 1), min(first + 2, row - 1), min(first + 3, row - 1)
    a = b = c = d = repeat(0.0)
    column = 0
    while column < reach:
        own = load(basis, row, column)
        a, b = (
            add_product(a, own, load(basis, first, column)),
            add_product(b, own, load(basis, second, column)),
        )
        c, d = (
            add_product(c, own, load(basis, third, column)),
            add_product(d, own, load(basis, fourth, column)),
        )
        column += WIDE_LANES
    p, q, r, s = total(a), total(b), total(c), total(d)
    factor[row, first], factor[row, second] = p / norm, q / norm
    factor[row, third], factor[row, fourth] = r / norm, s / norm
    column = 0
    while column < reach:
        own = load(basis, row, column)
        a = subtract_product(load(basis, first, column), repeat(p / square), own)
        b = subtract_product(load(basis, second, column), repeat(q / square), own)
        c = subtract_product(load(basis, third, column), repeat(r / square), own)
        d = subtract_product(load(basis, fourth, column), repeat(s / square), own)
        store(basis, first, column, a)
        store(basis, second, column, b)
        store(basis, third, column, c)
        store(basis, fourth, column, d)
        column += WIDE_LANES


@kernel
def invert(work: Workspace, k: int, rows: int) -> tuple[float, float]:
    """From the factor to swept form.

    Returns bounds on what cross-product arithmetic, here and in later removals, can get wrong:
    the error in a t value as a share of 1 + |t|, and the relative error in SSE.
    """
    matrix, root = work.matrix, work.root
    sse = matrix[0, 0]
    matrix[0, 0] = 1.0
    for row in range(k | 3, -1, -1):
        for column in range(row & -WIDE, k + 1, WIDE):
            clear_wide(root, row, column)
        root[row, row] = row <= k
    for row in range(k, -1, -1):
        base = row & -LANES
        if row == base + 3:
            for column in range((row + 1) & -WIDE, k + 1, WIDE):
                subtract_tile(root, matrix, root, base, column, row + 1, min(k + 1, column + WIDE))
        _finish_row(root, matrix, row, row & -WIDE_LANES, k + 1, 1.0 / matrix[row, row])
    for base in range(0, k + 1, LANES):
        for column in range(0, base + 1, WIDE):
            for row in range(base, base + LANES):
                clear_wide(matrix, row, column)
            subtract_tile(matrix, root, root, base, column, 1, min(k + 1, column + WIDE, base + LANES))
    inflation, bulk = 0.0, 1.0
    for row in range(1, k + 1):
        matrix[row, 0] = -root[0, row]
        inflation -= matrix[row, row]
        bulk += root[0, row] ** 2
    matrix[0, 0] = sse
    noise = ROUNDING * sqrt(k + 1.0)
    return noise * (inflation + bulk / sse + sqrt(inflation * bulk * rows / sse)), noise * bulk / sse
