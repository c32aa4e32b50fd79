"""Responses without a signal, and resampled rows. Each draw has its own seed, so no worker count matters."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from modelsearch.arrays import Floats, Ints

SHUFFLES, FOLDS, BOOTSTRAP = range(3)
_MOST_PERSISTENCE = 0.995


def generator(seed: int, purpose: int, draw: int = 0) -> np.random.Generator:
    return np.random.default_rng([seed, purpose, draw])


@dataclass(frozen=True)
class Shuffler:
    """Reorders the response's own values, at random or so that neighbours stay as alike as they were.

    Under weights it is the scaled deviations that are alike in spread, so those are what move.
    """

    values: Floats
    level: float
    root_weights: Floats | float
    partials: tuple[float, ...] | None

    @classmethod
    def of(cls, response: Floats, weights: Floats | None, *, serial: bool) -> "Shuffler":
        level = float(np.average(response, weights=weights))
        root_weights = 1.0 if weights is None else np.sqrt(weights)
        values = (response - level) * root_weights
        if serial:
            return cls(np.sort(values), level, root_weights, partial_autocorrelations(_normal_scores(values)))
        return cls(values, level, root_weights, None)

    def draw(self, random: np.random.Generator) -> Floats:
        if self.partials is None:
            moved = random.permutation(self.values)
        else:
            moved = np.empty_like(self.values)
            moved[np.argsort(_autoregression(self.partials, len(moved), random))] = self.values
        return np.asarray(self.level + moved / self.root_weights)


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


def resampled_rows(count: int, random: np.random.Generator, *, serial: bool) -> Ints:
    """Rows drawn with replacement; for a series, in circular blocks of about the square root of its length."""
    length = round(np.sqrt(count)) if serial else 1
    starts = random.integers(count, size=-(-count // length))
    return np.sort((starts[:, None] + np.arange(length)).ravel()[:count] % count)


def _normal_scores(values: Floats) -> Floats:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray(special.ndtri((np.cumsum(counts) - counts / 2) / len(values))[inverse])


def _autoregression(partials: tuple[float, ...], count: int, random: np.random.Generator) -> Floats:
    from scipy.signal import lfilter

    polynomial = np.ones(1)
    for partial in partials:
        polynomial = np.append(polynomial, 0.0) - partial * np.append(0.0, polynomial[::-1])
    warm_up = int(5 / (1 - _MOST_PERSISTENCE))
    return np.asarray(lfilter([1.0], polynomial, random.standard_normal(warm_up + count))[warm_up:])
