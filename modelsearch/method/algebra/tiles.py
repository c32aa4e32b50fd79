"""The one matrix product under factorising, inverting and eliminating."""

from modelsearch.arrays import Floats
from modelsearch.method.algebra.lanes import store, subtract_product
from modelsearch.method.algebra.wide_lanes import WIDE_LANES, load, load_repeated, repeat
from modelsearch.method.compiling import inlined

# A tile is four rows by WIDE columns: eight independent sums keep both of a core's multipliers busy.
WIDE = 2 * WIDE_LANES


@inlined
def subtract_tile(
    out: Floats, left: Floats, right: Floats, row: int, column: int, start: int, stop: int
) -> None:
    """In the tile at (row, column): out -= left[start:stop].T @ right[start:stop]."""
    beside = column + WIDE_LANES
    a, b = load(out, row, column), load(out, row, beside)
    c, d = load(out, row + 1, column), load(out, row + 1, beside)
    e, f = load(out, row + 2, column), load(out, row + 2, beside)
    g, h = load(out, row + 3, column), load(out, row + 3, beside)
    while start < stop:
        near, far = load(right, start, column), load(right, start, beside)
        factor = load_repeated(left, start, row)
        a, b = subtract_product(a, factor, near), subtract_product(b, factor, far)
        factor = load_repeated(left, start, row + 1)
        c, d = subtract_product(c, factor, near), subtract_product(d, factor, far)
        factor = load_repeated(left, start, row + 2)
        e, f = subtract_product(e, factor, near), subtract_product(f, factor, far)
        factor = load_repeated(left, start, row + 3)
        g, h = subtract_product(g, factor, near), subtract_product(h, factor, far)
        start += 1
    store(out, row, column, a)
    store(out, row, beside, b)
    store(out, row + 1, column, c)
    store(out, row + 1, beside, d)
    store(out, row + 2, column, e)
    store(out, row + 2, beside, f)
    store(out, row + 3, column, g)
    store(out, row + 3, beside, h)


@inlined
def clear_wide(out: Floats, row: int, column: int) -> None:
    store(out, row, column, repeat(0.0))
    store(out, row, column + WIDE_LANES, repeat(0.0))
