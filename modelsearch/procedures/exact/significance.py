"""Terms that are significant in none of a node's subsets.

Take a term with coefficient b and VIF v, numbered 0 in the floor model and 1 in the ceiling model,
and let G be the fall in SSE between the two. Any subset between them projects the same two vectors,
so for some w in [0, 1] its VIF is (1 - w) v0 + w v1, and its coefficient is within
D sqrt(w (1 - w)) of (1 - w) b0 + w b1, where D^2 = (v1 - v0) G - (b1 - b0)^2. Significance needs
|b| >= t sqrt(v), and a square root lies above its chord. So no w will do when neither end is
significant and D^2 < 4 (t sqrt(v0) - b0) (t sqrt(v1) - b1), and likewise with -b0 and -b1.
"""

from math import sqrt

from modelsearch.method.algebra.lanes import LANES, least, load, magnitude, most, repeat, store, where_less
from modelsearch.method.compiling import inlined
from modelsearch.procedures.exact.floor import PRECISE
from modelsearch.procedures.exact.pivoting import BLOCK
from modelsearch.procedures.exact.stack import (
    CEILING_EFFECT,
    CEILING_PRECISION,
    FLOOR_DEVIATION,
    FLOOR_DIAGONAL,
    FLOOR_EFFECT,
    Scratch,
    Stack,
)
from modelsearch.procedures.exact.subsets import Space

# Both are generous beside the six digits that the floor and the ceiling are trusted to.
_MARGIN = 1 - 1e-4
_PADDING = 2e-5


@inlined
def mark_hopeless(space: Space, stack: Stack, scratch: Scratch, k: int) -> int:
    """Mark the free terms that are hopeless, and count them. -1 if a term that is in is hopeless."""
    if not _measure_margins(space, stack, scratch, k):
        return 0
    highest, count = 0.0, 0
    for above in range(k):
        highest = max(highest, scratch.margins[0, stack.levels[above].term])
    if highest > 0:
        return -1
    for index in range(stack.levels[k].free):
        term = stack.free[k, index]
        scratch.hopeless[term] = hopeless = scratch.margins[0, term] > 0
        count += hopeless
    return count


@inlined
def _measure_margins(space: Space, stack: Stack, scratch: Scratch, k: int) -> bool:
    """Above 0 for a hopeless term; the inequality is divided by v1. False if rounding allows no verdict."""
    level = stack.levels[k]
    floor, ceiling = stack.vectors[k], stack.vectors[level.source]
    needed = _MARGIN * space.least_effects[level.smallest] * sqrt(level.ceiling_sse)
    square, fall = needed * needed, level.floor_sse - level.ceiling_sse
    if not (square > PRECISE * level.floor_error and level.ceiling_sse > space.exact_limit):
        return False
    zero, one, t, falls = repeat(0.0), repeat(1.0), repeat(needed), repeat(fall)
    padding = repeat(_PADDING * (fall + square))
    for column in range(0, floor.shape[1] & -BLOCK, LANES):
        low, high = load(floor, FLOOR_EFFECT, column), load(ceiling, CEILING_EFFECT, column)
        ratio = load(floor, FLOOR_DEVIATION, column) * load(ceiling, CEILING_PRECISION, column)
        span = where_less(zero, load(floor, FLOOR_DIAGONAL, column), falls - low * low, falls)
        shift = high - ratio * low
        swing = (one - ratio * ratio) * span - shift * shift + padding
        room = repeat(4.0) * ratio * (t * t + low * high - t * magnitude(low + high))
        weak = least(t - most(magnitude(low), magnitude(high)), ratio * load(space.tested, 0, column))
        store(scratch.margins, 0, column, least(room - swing, weak))
    return True
