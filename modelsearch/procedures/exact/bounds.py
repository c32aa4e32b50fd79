"""Whether a node can hold a subset that matters: lower bounds on its SSE, size by size."""

from typing import Any

from modelsearch.arrays import Flags, Floats
from modelsearch.method.algebra.lanes import LANES, load, load_repeated, repeat, store, total, where_less
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.state import Problem
from modelsearch.procedures.exact.branching import shed
from modelsearch.procedures.exact.ceiling import DISCOUNT, refit
from modelsearch.procedures.exact.floor import keep_last_terms
from modelsearch.procedures.exact.significance import mark_hopeless
from modelsearch.procedures.exact.stack import (
    CEILING_EFFECT,
    CEILING_PRECISION,
    CEILING_SLOPE,
    FLOOR_SLOPE,
    RefitSpace,
    Scratch,
    Stack,
    spare_inverse,
)
from modelsearch.procedures.exact.subsets import Space


@inlined
def stays_open(
    problem: Problem,
    space: Space,
    reach: Floats,
    stack: Stack,
    scratch: Scratch,
    basis: RefitSpace,
    cursor: Any,
    leaving: Flags,
) -> bool:
    """Shed the `leaving` terms, if any, and then all that the bounds rule out."""
    k = cursor.k
    level = stack.levels[k]
    if level.largest == k + 1:
        keep_last_terms(stack, k, reach[k + 1])
    while level.free:
        if len(leaving):
            shed(stack, k, leaving)
        sharp = list_costs(stack, scratch.listed, k)
        if not narrow(stack, scratch.listed, k, reach):
            break
        cursor.summed = sharp and len(space.spreads) > 0
        if cursor.summed and not narrow_by_sums(space.spreads, stack, scratch, k, reach):
            break
        if level.largest == k + 1:
            keep_last_terms(stack, k, level.reach)
            return bool(level.free)
        inverse = spare_inverse(stack, k, cursor.top)
        if not sharp and inverse >= 0 and k + level.free < space.saturating and _worth_refitting(level, k):
            refit(problem.columns, problem.response, stack, basis, k, inverse)
            cursor.nodes += k + level.free
            leaving = leaving[:0]
            continue
        hopeless = mark_hopeless(space, stack, scratch, k) if space.rules else 0
        if hopeless <= 0:
            return hopeless == 0
        leaving = scratch.hopeless
    return False


@inlined
def _worth_refitting(level: Any, k: int) -> bool:
    """A refit takes about as long as one node for each term. Is visiting every node several times that?"""
    nodes = ways = 1.0
    for taken in range(1, min(level.largest - k, 12)):
        ways *= (level.free - taken + 1) / taken
        nodes += ways
    return bool(nodes > 4 * (k + level.free))


@inlined
def list_costs(stack: Stack, costs: Floats, k: int) -> bool:
    """What leaving out each free term adds to the ceiling's SSE. False if some of them are blurred."""
    ceiling, free, sharp = stack.vectors[stack.levels[k].source], stack.levels[k].free, True
    store(costs, 0, free & -LANES, repeat(0.0))
    for index in range(free):
        term = stack.free[k, index]
        costs[0, index] = DISCOUNT * ceiling[CEILING_EFFECT, term] ** 2
        sharp &= ceiling[CEILING_PRECISION, term] > 0
    return sharp


@inlined
def narrow(stack: Stack, costs: Floats, k: int, reach: Floats) -> bool:
    """Keep the sizes that have room for every term too dear to leave out. False if there are none."""
    level = stack.levels[k]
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
def narrow_by_sums(spreads: Floats, stack: Stack, scratch: Scratch, k: int, reach: Floats) -> bool:
    """For pools of nearly independent terms, whose effects nearly add up. Leaves its bounds in `lower`.

    Terms that leave the ceiling add at least the sum of their slope^2 / spread to its SSE, and terms
    that join the floor take at most the sum of their slope^2 * spread off it.
    """
    level, listed, ordered, lower = stack.levels[k], scratch.listed, scratch.ordered, scratch.lower
    for index in range(level.free):
        term = stack.free[k, index]
        listed[0, index] = stack.vectors[level.source, CEILING_SLOPE, term] ** 2 / spreads[term]
    _sort(listed, ordered, level.free)
    sse, full = level.ceiling_sse, k + level.free
    for size in range(full, k, -1):
        lower[min(size, level.largest)] = sse
        sse += ordered[full - size]
    for index in range(level.free):
        term = stack.free[k, index]
        listed[0, index] = (abs(stack.vectors[k, FLOOR_SLOPE, term]) + level.floor_error) ** 2 * spreads[term]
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
