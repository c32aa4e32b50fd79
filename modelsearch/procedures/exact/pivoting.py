"""Pivoting on whole rows of the swept cross-products, with an entry for each term of the pool."""

from typing import Any, TypeAlias

from modelsearch.arrays import Floats
from modelsearch.method.algebra.lanes import (
    aligned_zeros,
    load,
    load_repeated,
    repeat,
    store,
    subtract_product,
)
from modelsearch.method.compiling import inlined, kernel

BLOCK = 16
_Block: TypeAlias = tuple[Any, Any, Any, Any]


def row_buffer(rows: int, terms: int) -> Floats:
    return aligned_zeros(rows, -(-terms // BLOCK) * BLOCK)


@kernel
def combine(out: Floats, start: Floats, pivots: Floats, term: int, scale: float) -> None:
    """out[0] = scale * (start[0] - pivots[:, term] @ pivots), with as many sums under way as fit."""
    scales, column, width = repeat(scale), 0, out.shape[1] & -BLOCK
    while column < width:
        low = _load_block(start, column)
        if column + BLOCK < width:
            high = _load_block(start, column + BLOCK)
            for row in range(len(pivots)):
                weight = load_repeated(pivots, row, term)
                low = _subtract_block(low, weight, pivots, row, column)
                high = _subtract_block(high, weight, pivots, row, column + BLOCK)
            _store_block(out, column + BLOCK, high, scales)
        else:
            for row in range(len(pivots)):
                low = _subtract_block(low, load_repeated(pivots, row, term), pivots, row, column)
        _store_block(out, column, low, scales)
        column += 2 * BLOCK


@inlined
def _load_block(rows: Floats, column: int) -> _Block:
    return (
        load(rows, 0, column),
        load(rows, 0, column + 4),
        load(rows, 0, column + 8),
        load(rows, 0, column + 12),
    )


@inlined
def _subtract_block(sums: _Block, weight: Any, rows: Floats, row: int, column: int) -> _Block:
    return (
        subtract_product(sums[0], weight, load(rows, row, column)),
        subtract_product(sums[1], weight, load(rows, row, column + 4)),
        subtract_product(sums[2], weight, load(rows, row, column + 8)),
        subtract_product(sums[3], weight, load(rows, row, column + 12)),
    )


@inlined
def _store_block(rows: Floats, column: int, sums: _Block, scales: Any) -> None:
    store(rows, 0, column, sums[0] * scales)
    store(rows, 0, column + 4, sums[1] * scales)
    store(rows, 0, column + 8, sums[2] * scales)
    store(rows, 0, column + 12, sums[3] * scales)
