"""Errors that last: an ARMA(1, 1) from step to step, times one from cycle to cycle."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.lapack import dtbtrs

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.data.time.timeline import Timeline

_FURTHEST = 100_000


def polynomial(step: float, cycle: float, length: int) -> Floats:
    """(1 - step B)(1 - cycle B^length), where B goes one step back."""
    return np.convolve([1.0, -step], np.r_[1.0, np.zeros(length - 1), -cycle] if cycle else [1.0])


def filtered(above: Floats, below: Floats, values: Floats) -> Floats:
    """above(B) / below(B) along the last axis, where `below` starts with 1. scipy.signal takes a second to import."""
    count, summed = values.shape[-1], np.zeros(values.shape)
    for lag in np.flatnonzero(above[:count]).tolist():
        summed[..., lag:] += above[lag] * values[..., : count - lag]
    if not (count and below[1:].any()):
        return summed
    bands = np.tile(below, (count, 1)).T
    return np.asarray(dtbtrs(bands, summed.T, uplo="L", diag="U", overwrite_b=True)[0].T)


@dataclass(frozen=True)
class Memory:
    """On the fitted scale. `persistence` and `reversal` are the AR and MA rates, by step and by cycle.

    `pending` is what the errors up to the `last` step add to each next one, and `variance` is a shock's.
    """

    column: str
    timeline: Timeline
    last: float
    persistence: tuple[float, float]
    reversal: tuple[float, float]
    variance: float
    pending: tuple[float, ...]

    def horizons(self, rows: Rows) -> Ints:
        """The steps after the last fitted row: 0 for one that is not later, or has no time."""
        if self.column not in rows.columns:
            return np.zeros(len(rows), np.int64)
        steps = np.nan_to_num(self.timeline.positions(rows.columns[self.column]) - self.last)
        return np.asarray(np.clip(np.ceil(steps), 0, _FURTHEST).astype(np.int64))

    def expected(self, rows: Rows) -> Floats:
        ahead = self.horizons(rows)
        if not ahead.any():
            return np.zeros(len(rows))
        return filtered(np.ones(1), self._polynomials[1], np.r_[0.0, self.pending, np.zeros(ahead.max())])[
            ahead
        ]

    def variances(self, ahead: Ints) -> Floats:
        """Of the error these steps ahead."""
        impulse = np.r_[0.0, 1.0, np.zeros(ahead.max(initial=0))]
        return np.asarray(self.variance * np.cumsum(filtered(*self._polynomials, impulse) ** 2)[ahead])

    def spread_of_sum(self, ahead: Ints, spreads: Floats) -> float:
        """Of errors that are these steps ahead, and have these spreads."""
        weights = np.bincount(ahead, spreads / np.sqrt(self.variances(ahead)))[:0:-1].astype(np.float64)
        return float(np.linalg.norm(filtered(*self._polynomials, weights)) * np.sqrt(self.variance))

    @property
    def _polynomials(self) -> tuple[Floats, Floats]:
        length = self.timeline.cycle or 1
        return polynomial(*self.reversal, length), polynomial(*self.persistence, length)
