"""Prediction intervals from held-out errors, which follow their skew and their uneven spread."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows

FEWEST_ERRORS = 10
_MOST_POINTS = 199
_ROWS_PER_BIN, _MOST_BINS = 25, 8
# The spread is taken as even unless the errors' sizes trend this many standard errors.
_CLEAR_TREND = 2.5


@dataclass(frozen=True)
class HeldOutErrors:
    """On the fitted scale, an error is one of `quantiles` times a spread that runs through (`places`, `spreads`).

    The places are values of `column`, or of the prediction if that is None. Of m quantiles, the i-th is at i / (m + 1).
    """

    column: str | None
    places: tuple[float, ...]
    spreads: tuple[float, ...]
    quantiles: tuple[float, ...]

    @classmethod
    def of(cls, errors: Floats, predictions: Floats, columns: dict[str, Floats]) -> "HeldOutErrors":
        count, sizes = len(errors), np.abs(errors)
        candidates: dict[str | None, Floats] = {None: predictions, **columns}  # type: ignore[dict-item]
        ranks, (order, ascending) = np.empty(count), _ranks(sizes)
        ranks[order] = ascending
        ranked = zip(candidates, map(_ranks, candidates.values()), strict=True)
        trends = {name: abs(own @ ranks[order]) * np.sqrt(count) for name, (order, own) in ranked}
        column = max(trends, key=trends.__getitem__)
        values, places, spreads = candidates[column], np.zeros(1), np.ones(1)
        if trends[column] > _CLEAR_TREND:
            bins = min(max(count // _ROWS_PER_BIN, 2), _MOST_BINS)
            edges = np.unique(np.quantile(values, np.arange(1, bins) / bins, method="lower"))
            members = np.unique(edges.searchsorted(values), return_inverse=True)[1]
            counts = np.bincount(members)
            # Each bin borrows one ordinary error, so that none has a spread of 0.
            places, spreads = (
                np.bincount(members, values) / counts,
                (np.bincount(members, sizes) + sizes.mean()) / (counts + 1),
            )
        points = min(count, _MOST_POINTS)
        scaled = errors / np.interp(values, places, spreads)
        quantiles = np.quantile(scaled, np.arange(1, points + 1) / (points + 1), method="weibull")
        kept = (tuple(part.tolist()) for part in (places, spreads, quantiles))
        return cls(column if len(places) > 1 else None, *kept)

    def limits(self, rows: Rows, predictions: Floats, level: float) -> Floats:
        """Two rows: how far below and above its prediction a new observation may fall."""
        values = predictions if self.column is None else rows.columns[self.column]
        count, tail = len(self.quantiles), (1 - level) / 2
        positions = np.arange(1, count + 1) / (count + 1)
        low, middle, high = np.interp([tail, 0.5, 1 - tail], positions, self.quantiles)
        # Past the most extreme error seen, the tails go on as t's do.
        further = max(special.stdtrit(count, tail) / special.stdtrit(count, positions[0]), 1.0)
        ends = middle + further * (np.array([low, high]) - middle)
        return np.asarray(ends[:, None] * np.interp(values, self.places, self.spreads))


def _ranks(values: Floats) -> tuple[Ints, Floats]:
    """The ascending order, and the ranks in that order: centred and of unit length, with ties sharing a rank."""
    order = np.argsort(values)
    ascending, ranks = np.sort(values), np.arange(len(values), dtype=np.float64) - (len(values) - 1) / 2
    if not (rises := ascending[1:] != ascending[:-1]).all():
        ends = np.append(np.flatnonzero(rises) + 1, len(values))
        counts = np.diff(ends, prepend=0)
        ranks = np.repeat(ends - (counts + len(values)) / 2, counts)
    ranks /= np.linalg.norm(ranks) or 1.0
    return order, ranks
