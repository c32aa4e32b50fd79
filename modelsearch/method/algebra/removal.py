"""Taking terms out of the swept form by rank-one updates.

Choosing the next term needs only the diagonal and the coefficients, so those are kept current in
`work.edges`. The updates to the rest wait, and are applied several at a time in one pass over memory.
"""

from modelsearch.method.algebra.lanes import LANES, store, subtract_product
from modelsearch.method.algebra.tiles import WIDE, clear_wide, subtract_tile
from modelsearch.method.algebra.wide_lanes import WIDE_LANES, load, load_repeated, repeat
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.state import Workspace

# The rows of `work.edges`. Position 0 of either is SSE.
DIAGONAL, COEFFICIENTS = 0, 1


@inlined
def read_edges(work: Workspace, k: int) -> None:
    for position in range(k + 1):
        work.edges[DIAGONAL, position] = work.matrix[position, position]
        work.edges[COEFFICIENTS, position] = work.matrix[position, 0]


@kernel
def remove(work: Workspace, k: int, position: int, waiting: int) -> int:
    """The last term takes the position of the one removed. Returns how many updates are now waiting."""
    matrix, edges, pivots, multipliers = work.matrix, work.edges, work.pivots, work.multipliers
    scale, coefficient = repeat(1.0 / edges[DIAGONAL, position]), load_repeated(edges, COEFFICIENTS, position)
    clear_wide(pivots, waiting, k & -WIDE)
    for column in range(0, position, WIDE_LANES):
        store(pivots, waiting, column, load(matrix, position, column))
        store(matrix, position, column, load(matrix, k, column))
    for row in range(position + 1, k):
        pivots[waiting, row] = matrix[row, position]
        matrix[row, position] = matrix[k, row]
    pivots[waiting, position], matrix[position, position] = matrix[k, position], matrix[k, k]
    edges[DIAGONAL, position], edges[COEFFICIENTS, position] = edges[DIAGONAL, k], edges[COEFFICIENTS, k]
    work.terms[position] = work.terms[k]
    for earlier in range(waiting):
        pivots[earlier, position] = pivots[earlier, k]
        multipliers[earlier, position], multipliers[earlier, k] = (
            multipliers[earlier, k],
            multipliers[earlier, position],
        )

    for column in range(0, k, WIDE_LANES):
        pivot = load(pivots, waiting, column)
        for earlier in range(waiting):
            pivot = subtract_product(
                pivot, load_repeated(multipliers, earlier, k), load(pivots, earlier, column)
            )
        multiplier = pivot * scale
        store(pivots, waiting, column, pivot)
        store(multipliers, waiting, column, multiplier)
        store(edges, DIAGONAL, column, subtract_product(load(edges, DIAGONAL, column), multiplier, pivot))
        store(
            edges,
            COEFFICIENTS,
            column,
            subtract_product(load(edges, COEFFICIENTS, column), multiplier, coefficient),
        )
    return waiting + 1 if waiting + 1 < len(pivots) else apply_waiting(work, k - 1, waiting + 1)


@kernel
def apply_waiting(work: Workspace, k: int, waiting: int) -> int:
    """Bring the whole matrix up to date. Returns how many updates wait then: none."""
    for base in range(0, k + 1, LANES):
        for column in range(0, base + 1, WIDE):
            subtract_tile(work.matrix, work.multipliers, work.pivots, base, column, 0, waiting)
    return 0
