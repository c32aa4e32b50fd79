"""Arithmetic on whole rows, which have one entry for each term of the pool."""

from modelsearch.arrays import Floats
from modelsearch.method.algebra.lanes import (
    aligned_zeros,
    load,
    load_repeated,
    multiply,
    repeat,
    store,
    subtract_product,
)
from modelsearch.method.compiling import inlined

BLOCK = 16


def row_buffer(rows: int, terms: int) -> Floats:
    return aligned_zeros(rows, -(-terms // BLOCK) * BLOCK)


@inlined
def combine(
    out: Floats,
    row: int,
    base: Floats,
    base_row: int,
    factor: Floats,
    start: int,
    stop: int,
    term: int,
    scale: float,
) -> None:
    """out[row] = scale * (base[base_row] - factor[start:stop, term] @ factor[start:stop])."""
    scales = repeat(scale)
    for block in range(out.shape[1] // BLOCK):
        column = block * BLOCK
        first, second = load(base, base_row, column), load(base, base_row, column + 4)
        third, fourth = load(base, base_row, column + 8), load(base, base_row, column + 12)
        index = start
        while index < stop:
            weight = load_repeated(factor, index, term)
            first = subtract_product(first, weight, load(factor, index, column))
            second = subtract_product(second, weight, load(factor, index, column + 4))
            third = subtract_product(third, weight, load(factor, index, column + 8))
            fourth = subtract_product(fourth, weight, load(factor, index, column + 12))
            index += 1
        store(out, row, column, multiply(first, scales))
        store(out, row, column + 4, multiply(second, scales))
        store(out, row, column + 8, multiply(third, scales))
        store(out, row, column + 12, multiply(fourth, scales))
