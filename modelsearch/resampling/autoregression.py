"""New series whose neighbours are as alike as those of a given one."""

from collections.abc import Callable

import numpy as np
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.model.memory import filtered

_MOST_PERSISTENCE = 0.995


def serial_reordering(values: Floats) -> Callable[[np.random.Generator], Floats]:
    """Each draw lays the values out in the rank order of a new series from their own autoregression."""
    ascending, partials = np.sort(values), partial_autocorrelations(_normal_scores(values))

    def draw(random: np.random.Generator) -> Floats:
        moved = np.empty_like(ascending)
        moved[np.argsort(_autoregression(partials, len(moved), random))] = ascending
        return moved

    return draw


def random_signs(random: np.random.Generator, count: int) -> Floats:
    return np.asarray(random.integers(2, size=count, dtype=np.bool_) * 2.0 - 1.0)


def partial_autocorrelations(series: Floats) -> tuple[float, ...]:
    """Burg's estimates, as many as BIC wants and at least one. The first is corrected for its bias."""
    count = len(series)
    forward = backward = series - series.mean()
    partials, scores, log_variance = [], [], 0.0
    for order in range(1, max(min(count // 10, 13), 1) + 1):
        forward, backward = forward[1:], backward[:-1]
        ratio = 2 * (forward @ backward) / ((forward @ forward + backward @ backward) or 1.0)
        partial = float(np.clip(ratio, -_MOST_PERSISTENCE, _MOST_PERSISTENCE))
        forward, backward = forward - partial * backward, backward - partial * forward
        log_variance += np.log1p(-(partial**2))
        partials.append(partial)
        scores.append(count * log_variance + order * np.log(count))
    # Kendall (1954) gives the bias. It is undone twice: too little persistence finds false models.
    first = float(
        np.clip(partials[0] + 2 * (1 + 3 * partials[0]) / count, -_MOST_PERSISTENCE, _MOST_PERSISTENCE)
    )
    return (first, *partials[1 : int(np.argmin(scores)) + 1])


def _normal_scores(values: Floats) -> Floats:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(special.ndtri((np.cumsum(counts) - counts / 2) / len(values))[inverse])


def _polynomial(partials: tuple[float, ...]) -> Floats:
    polynomial = np.ones(1)
    for partial in partials:
        polynomial = np.append(polynomial, 0.0) - partial * np.append(0.0, polynomial[::-1])
    return polynomial


def _autoregression(partials: tuple[float, ...], count: int, random: np.random.Generator) -> Floats:
    polynomial, warm_up = _polynomial(partials), int(5 / (1 - _MOST_PERSISTENCE))
    return filtered(np.ones(1), polynomial, random.standard_normal(warm_up + count))[warm_up:]
