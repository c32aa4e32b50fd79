"""Phase 3: the vote of the eight criteria."""

from functools import lru_cache

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.method.criteria import CRITERIA, mean_multiplier, multipliers
from modelsearch.method.rules import TIE

_MEAN_TIE = 1e-9


def criteria_won(rows: int, sizes: Ints, sse: Floats) -> tuple[Ints, Flags]:
    """The only models that can win anything, and which criteria each wins. `sizes` count terms."""
    lowest = np.full(int(sizes.max(initial=0)) + 1, np.inf)
    np.minimum.at(lowest, sizes, sse)
    contenders = np.flatnonzero(sse <= lowest[sizes] * (1 + 2 * TIE))
    values = _by_size(rows, len(lowest))[0][sizes[contenders]] * sse[contenders, None]
    return contenders, values <= np.fmin.reduce(values, axis=0, initial=np.inf) * (1 + TIE)


def rank(rows: int, sizes: Ints, sse: Floats) -> tuple[Ints, Ints]:
    """Model numbers from best to worst, and each model's wins. Models come in order of their parents."""
    contenders, won = criteria_won(rows, sizes, sse)
    wins = np.zeros(len(sse), np.int8)
    wins[contenders] = won.sum(axis=1)
    means = geometric_means(rows, sizes, sse)
    order = np.argsort(means)
    tier = np.zeros(len(sse), np.int64)
    tier[1:] = np.cumsum(means[order[1:]] > means[order[:-1]] * (1 + _MEAN_TIE))
    order = np.sort(tier * len(sse) + order) % max(len(sse), 1)
    winning = wins[order] > 0
    winners = order[winning]
    winners = winners[
        np.argsort((len(CRITERIA) - wins[winners].astype(int)) * 2**16 + sizes[winners], stable=True)
    ]
    return np.concatenate([winners, order[~winning]]), wins


def best(rows: int, sizes: Ints, sse: Floats) -> int | None:
    """The number of the model that `rank` puts first, without ordering the rest."""
    if not len(sse):
        return None
    contenders = criteria_won(rows, sizes, sse)[0]
    return int(contenders[rank(rows, sizes[contenders], sse[contenders])[0][0]])


def geometric_means(rows: int, sizes: Ints, sse: Floats) -> Floats:
    return np.asarray(_by_size(rows, int(sizes.max(initial=0)) + 1)[1][sizes] * sse)


@lru_cache(maxsize=256)
def _by_size(rows: int, sizes: int) -> tuple[Floats, Floats]:
    parameters = np.arange(sizes) + 1
    return multipliers(rows, parameters), mean_multiplier(rows, parameters)
