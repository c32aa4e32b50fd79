"""Duan's smearing estimate of the mean of a response that was fitted on another scale."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.families.transforms import Transform

_MOST_POINTS = 256


@dataclass(frozen=True)
class Smearing:
    """Each of `residuals` is the mean of a share of them. `largest` is the largest response seen."""

    residuals: tuple[float, ...]
    shares: tuple[float, ...]
    largest: float

    @classmethod
    def of(
        cls, transform: Transform, residuals: Floats, largest: float, cases: Floats | None = None
    ) -> "Smearing":
        """`cases` is how much of a case each residual is, where gaps have a row for each imputation."""
        cases = np.ones(len(residuals)) if cases is None else cases
        if transform.power == 0:  # One point then stands for them all, exactly.
            return cls((float(np.log(np.average(np.exp(residuals), weights=cases))),), (1.0,), largest)
        order = np.argsort(residuals)
        counts = np.array([len(one) for one in np.array_split(order, min(len(order), _MOST_POINTS))])
        sums, sizes = np.add.reduceat(
            [(cases * residuals)[order], cases[order]], np.cumsum(counts) - counts, axis=1
        )
        return cls(tuple((sums / sizes).tolist()), tuple((sizes / sizes.sum()).tolist()), largest)

    def ceiling(self, transform: Transform) -> float:
        """A negative power has a pole, near which a prediction would be as large as one likes.

        So none goes past halfway from the largest response to the pole, on the fitted scale.
        """
        if transform.power >= 0:
            return np.inf
        return float((self.largest + transform.shift) * 2 ** min(-1 / transform.power, 300) - transform.shift)

    def mean(self, transform: Transform, linear: Floats) -> Floats:
        """Nor may residuals that reach the pole decide the mean."""
        cap: Floats | float = np.inf
        if transform.power < 0:
            cap = np.clip(transform.invert(linear), self.largest, self.ceiling(transform))
        return transform.smeared(linear, np.array(self.residuals), np.array(self.shares), cap)
