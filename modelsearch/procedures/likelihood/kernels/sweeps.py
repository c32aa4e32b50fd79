"""The sweep operator on a lower triangle. The last row of a matrix is a vector that is swept with it."""

from modelsearch.arrays import Floats
from modelsearch.method.algebra.lanes import store, subtract_product
from modelsearch.method.algebra.wide_lanes import WIDE_LANES, load, repeat
from modelsearch.method.compiling import kernel

VECTOR = -1


@kernel
def sweep(matrix: Floats, k: int, position: int, scale: float) -> float:
    """`scale` is 1 over the pivot, or 0 to leave the position out. Returns what the vector's form loses."""
    vector, pivots = len(matrix) - 1, len(matrix) - 2
    for other in range(k + 1):
        matrix[pivots, other] = matrix[max(other, position), min(other, position)]
    value = matrix[vector, position]
    for row in range(k + 2):
        target = row if row <= k else vector
        share = repeat(scale * (matrix[pivots, row] if row <= k else value))
        for column in range(0, min(row, k) + 1, WIDE_LANES):
            left = subtract_product(load(matrix, target, column), share, load(matrix, pivots, column))
            store(matrix, target, column, left)
    for other in range(k + 1):
        matrix[max(other, position), min(other, position)] = scale * matrix[pivots, other]
    matrix[position, position], matrix[vector, position] = -scale, scale * value
    return float(scale * value * value)


@kernel
def take_out(matrix: Floats, k: int, position: int) -> float:
    """Hold a coefficient of the swept form at 0. Returns its squared z at a dispersion of 1."""
    pivot = matrix[position, position]
    square = -sweep(matrix, k, position, 1 / pivot if pivot < 0 else 0.0)
    matrix[VECTOR, position] = 0.0
    return square


@kernel
def move_last(matrix: Floats, k: int, position: int) -> None:
    for other in range(k):
        matrix[max(other, position), min(other, position)] = matrix[k, other]
    matrix[position, position], matrix[VECTOR, position] = matrix[k, k], matrix[VECTOR, k]
