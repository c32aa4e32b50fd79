"""The equations that the second search finds when the errors fall differently, and intervals from them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.basis import Basis
from modelsearch.design.transforms import Transform
from modelsearch.glm.distributions import NORMAL, Distribution
from modelsearch.model.extrapolation import Guard
from modelsearch.model.inputs import DataSummary
from modelsearch.model.intercepts import Offsets

_BLOCK_ROWS = 2**12
# A hundred reruns cannot place a percentile further out than this.
_FURTHEST_LEVEL = 0.95


@dataclass(frozen=True)
class Rerun:
    """Coefficients of some of a basis's columns, on the scale of `transform` or of the distribution's link."""

    transform: Transform | None
    smearing: tuple[float, ...]
    columns: tuple[int, ...]
    coefficients: tuple[float, ...]
    distribution: Distribution = NORMAL


@dataclass(frozen=True, repr=False)
class Reruns:
    """`inputs` covers every predictor that some rerun chose. `freedom` is that of their errors' variance."""

    basis: Basis
    fits: tuple[Rerun, ...]
    guard: Guard | None
    inputs: DataSummary
    freedom: int
    offsets: tuple[Offsets, ...] = ()  # Of absorbed groups, for each scale in the order of `fits`.

    def predict(self, rows: Rows, *, spread: bool = True) -> Floats:
        """One row for each rerun: the mean response in its own units.

        The data cannot say whether a curve goes on beyond them. With `spread`, it does in every other rerun.
        """
        bold = (np.arange(len(self.fits)) % 2 == 1)[:, None] & spread
        starts = range(0, max(len(rows), 1), _BLOCK_ROWS)
        parts = (rows.take(slice(start, start + _BLOCK_ROWS)) for start in starts)
        return np.concatenate(
            [
                self.guard.apply(self._unguarded, part, bold) if self.guard else self._unguarded(part)
                for part in parts
            ],
            axis=1,
        )

    def interval(self, estimate: Floats, draws: Floats, level: float) -> tuple[Floats, Floats]:
        """Percentiles over the first axis, widened as t is for few rows, and always holding the estimate."""
        tail = (1 - min(level, _FURTHEST_LEVEL)) / 2
        low, middle, high = np.quantile(draws, [tail, 0.5, 1 - tail], axis=0, method="weibull")
        widening = special.stdtrit(self.freedom, (1 - level) / 2) / special.ndtri(tail)
        ends = middle + widening * (low - middle), middle + widening * (high - middle)
        return np.minimum(ends[0], estimate), np.maximum(ends[1], estimate)

    @cached_property
    def chosen_columns(self) -> list[set[str]]:
        """For each rerun, the columns that its terms read."""
        encoding = self.basis.encoding
        read = [encoding.predictors[owner].columns for owner, _ in encoding.variables]
        return [
            {
                name
                for column in fit.columns
                if column
                for v in self.basis.products[column - 1]
                for name in read[v]
            }
            for fit in self.fits
        ]

    @cached_property
    def shares(self) -> dict[str, float]:
        """How often each of the user's columns was chosen, the most often first."""
        chosen = (sorted(set(map(self.inputs.source, columns))) for columns in self.chosen_columns)
        counts = Counter(name for names in chosen for name in names)
        return {name: count / len(self.fits) for name, count in counts.most_common()}

    @cached_property
    def _coefficients(self) -> Floats:
        matrix = np.zeros((len(self.fits), len(self.basis.products) + 1))
        for row, fit in zip(matrix, self.fits, strict=True):
            row[list(fit.columns)] = fit.coefficients
        return matrix

    @cached_property
    def _scales(self) -> dict[tuple[Transform, tuple[float, ...]], list[int]]:
        scales: dict[tuple[Transform, tuple[float, ...]], list[int]] = {}
        for number, fit in enumerate(self.fits):
            if fit.transform:
                scales.setdefault((fit.transform, fit.smearing), []).append(number)
        return scales

    def _unguarded(self, rows: Rows) -> Floats:
        values = self._coefficients @ self.basis.columns(rows)
        for offsets, scale in zip(
            self.offsets, dict.fromkeys(fit.transform for fit in self.fits), strict=False
        ):
            values[[fit.transform == scale for fit in self.fits]] += offsets.at(rows)
        for (transform, smearing), numbers in self._scales.items():
            values[numbers] = transform.smeared(values[numbers], smearing)
        if (distribution := self.fits[0].distribution) != NORMAL:  # Then all have it.
            exposure = self.basis.encoding.exposure
            return distribution.mean(values + np.log(rows.columns[exposure]) if exposure else values)
        return np.asarray(values)
