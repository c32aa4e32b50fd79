"""Lower bounds on the SSE of a node's subsets, size by size."""

from modelsearch.arrays import Floats
from modelsearch.engine.exact.path import Path
from modelsearch.engine.exact.space import Space
from modelsearch.method.compiling import inlined


@inlined
def narrow(space: Space, path: Path, k: int, reach: Floats) -> bool:
    """Narrow level k to the sizes whose bound is within reach. False if there are none."""
    level, lower = path.levels[k], path.lower
    full = k + level.free
    smallest, largest = max(level.smallest, k + max(level.owed, 1)), min(level.largest, full)
    # Leaving out j terms costs at least as much as the dearest of them alone.
    for size in range(smallest, largest + 1):
        lower[size] = level.ceiling_sse + (path.costs[k, full - size - 1] if size < full else 0.0)
    if len(space.spreads) and smallest <= largest and not level.blurred:
        _add_up_losses(space, path, k, smallest, largest)
        _add_up_gains(space, path, k, largest)
    while smallest <= largest and lower[largest] > reach[largest]:
        largest -= 1
    while smallest <= largest and lower[smallest] > reach[smallest]:
        smallest += 1
    highest = 0.0
    for size in range(smallest, largest + 1):
        highest = max(highest, reach[size])
    level.smallest, level.largest, level.reach = smallest, largest, highest
    return bool(smallest <= largest)


@inlined
def _add_up_losses(space: Space, path: Path, k: int, smallest: int, largest: int) -> None:
    """Leaving terms out of the ceiling costs at least the sum of their slope^2 / spread."""
    level = path.levels[k]
    for index in range(level.free):
        term = path.free[k, index]
        _insert(path.ordered, index, path.ceiling.slopes[level.source, term] ** 2 / space.spreads[term])
    sse, full = level.ceiling_sse, k + level.free
    for size in range(full - 1, smallest - 1, -1):
        sse += path.ordered[full - size - 1]
        if size <= largest:
            path.lower[size] = max(path.lower[size], sse)


@inlined
def _add_up_gains(space: Space, path: Path, k: int, largest: int) -> None:
    """Taking terms into the floor gains at most the sum of their slope^2 * spread."""
    level = path.levels[k]
    for index in range(level.free):
        term = path.free[k, index]
        _insert(
            path.ordered,
            index,
            (abs(path.floor.slopes[k, term]) + level.floor_error) ** 2 * space.spreads[term],
        )
    sse = level.floor_sse - level.floor_error
    for size in range(k + 1, largest + 1):
        sse -= path.ordered[k + level.free - size]
        path.lower[size] = max(path.lower[size], sse)


@inlined
def _insert(ordered: Floats, count: int, value: float) -> None:
    while count > 0 and ordered[count - 1] > value:
        ordered[count] = ordered[count - 1]
        count -= 1
    ordered[count] = value
