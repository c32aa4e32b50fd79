"""The equations that the second search can end with, and which of them lies nearest a reference."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.procedures.predictive.averaging import Folds, Reference
from modelsearch.procedures.predictive.penalties import EVEN, PLAIN
from modelsearch.procedures.predictive.scales import Scale

_TIE = 1e-9


class Nearest(NamedTuple):
    terms: Flags
    distance: float
    lowest: float  # Of its fitted values.


@dataclass(frozen=True, repr=False)
class Candidates:
    """One scale's distinct sets of terms: each one's fit to all the rows, and its charge."""

    terms: Flags
    fitted: Floats
    charges: Floats

    @classmethod
    def of(cls, scale: Scale, found: Flags, penalties: Floats, charges: Floats, folds: Folds) -> "Candidates":
        """`found` is by weight and fold. More descents, at every weight, begin with every predictor."""
        starts = [scale.every_predictor(penalties[-1], rewards) for rewards in (EVEN, PLAIN)]
        listed = np.vstack([*found, *starts, *(scale.descend(penalties, start).terms for start in starts)])
        firsts = sorted({one.tobytes(): place for place, one in reversed(list(enumerate(listed)))}.values())
        return cls.among(scale, listed[firsts], charges, folds)

    @classmethod
    def among(cls, scale: Scale, terms: Flags, charges: Floats, folds: Folds) -> "Candidates":
        regression = scale.regression
        coefficients, variances = regression.solve(terms, scale.products)
        fitted = folds.expected(scale, regression.fitted(coefficients), ~folds.held[0])
        return cls(terms, fitted, np.where(np.isinf(variances[:, 0]), np.inf, terms @ charges))

    def nearest(self, reference: Reference) -> Nearest:
        distances = np.square(self.fitted - reference.means) @ reference.precisions + self.charges
        best = int(np.argmax(distances <= distances.min() + _TIE))
        return Nearest(self.terms[best], float(distances[best]), float(self.fitted[best].min()))
