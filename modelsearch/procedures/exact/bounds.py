"""Lower bounds on the SSE of a node's subsets, size by size."""

from modelsearch.arrays import Floats
from modelsearch.method.algebra.lanes import LANES, load, load_repeated, repeat, store, total, where_less
from modelsearch.method.compiling import inlined, kernel
from modelsearch.procedures.exact.ceiling import DISCOUNT
from modelsearch.procedures.exact.path import (
    CEILING_EFFECT,
    CEILING_PRECISION,
    CEILING_SLOPE,
    FLOOR_SLOPE,
    Path,
    Scratch,
)


@inlined
def list_costs(path: Path, costs: Floats, k: int) -> bool:
    """What leaving out each free term adds to the ceiling's SSE. False if some of them are blurred."""
    ceiling, free, sharp = path.vectors[path.levels[k].source], path.levels[k].free, True
    store(costs, 0, free & -LANES, repeat(0.0))
    for index in range(free):
        term = path.free[k, index]
        costs[0, index] = DISCOUNT * ceiling[CEILING_EFFECT, term] ** 2
        sharp &= ceiling[CEILING_PRECISION, term] > 0
    return sharp


@inlined
def narrow(path: Path, costs: Floats, k: int, reach: Floats) -> bool:
    """Keep the sizes that have room for every term too dear to leave out. False if there are none."""
    level = path.levels[k]
    free, sse = level.free, level.ceiling_sse
    smallest, largest = max(level.smallest, k + max(level.owed, 1)), min(level.largest, k + free)
    while smallest <= largest and not _has_room(costs, free, reach[smallest] - sse, smallest - k):
        smallest += 1
    while smallest < largest and not _has_room(costs, free, reach[largest] - sse, largest - k):
        largest -= 1
    highest = 0.0
    for size in range(smallest, largest + 1):
        highest = max(highest, reach[size])
    level.smallest, level.largest, level.reach = smallest, largest, highest
    return bool(smallest <= largest)


@inlined
def _has_room(costs: Floats, free: int, allowance: float, room: int) -> bool:
    if allowance < 0:
        return False
    dear = zero = repeat(0.0)
    for column in range(0, free, LANES):
        dear = dear + where_less(repeat(allowance), load(costs, 0, column), repeat(1.0), zero)
    return bool(total(dear) <= room)


@kernel
def narrow_by_sums(spreads: Floats, path: Path, scratch: Scratch, k: int, reach: Floats) -> bool:
    """For pools of nearly independent terms, whose effects nearly add up. Leaves its bounds in `lower`.

    Terms that leave the ceiling add at least the sum of their slope^2 / spread to its SSE, and terms
    that join the floor take at most the sum of their slope^2 * spread off it.
    """
    level, listed, ordered, lower = path.levels[k], scratch.listed, scratch.ordered, scratch.lower
    for index in range(level.free):
        term = path.free[k, index]
        listed[0, index] = path.vectors[level.source, CEILING_SLOPE, term] ** 2 / spreads[term]
    _sort(listed, ordered, level.free)
    sse, full = level.ceiling_sse, k + level.free
    for size in range(full, k, -1):
        lower[min(size, level.largest)] = sse
        sse += ordered[full - size]
    for index in range(level.free):
        term = path.free[k, index]
        listed[0, index] = (abs(path.vectors[k, FLOOR_SLOPE, term]) + level.floor_error) ** 2 * spreads[term]
    _sort(listed, ordered, level.free)
    sse = level.floor_sse - level.floor_error
    for size in range(k + 1, level.largest + 1):
        sse -= ordered[full - size]
        lower[size] = max(lower[size], sse)
    while level.smallest <= level.largest and lower[level.largest] > reach[level.largest]:
        level.largest -= 1
    while level.smallest <= level.largest and lower[level.smallest] > reach[level.smallest]:
        level.smallest += 1
    return bool(level.smallest <= level.largest)


@kernel
def _sort(listed: Floats, ordered: Floats, count: int) -> None:
    """Sort `listed[0]` by counting ranks, which has no branch to mispredict. No value is negative."""
    zero, one = repeat(0.0), repeat(1.0)
    for column in range(0, count, LANES):
        values, ranks = load(listed, 0, column), zero
        for index in range(count):
            ranks = ranks + where_less(load_repeated(listed, 0, index), values, one, zero)
        store(listed, 1, column, ranks)
    for index in range(count):
        ordered[index] = 0.0
    for index in range(count):
        ordered[int(listed[1, index])] = listed[0, index]
    # Equal values share a rank, and leave gaps after it.
    highest = 0.0
    for index in range(count):
        ordered[index] = highest = max(highest, ordered[index])
