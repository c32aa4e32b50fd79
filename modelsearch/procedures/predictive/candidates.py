"""The equations that the second search can end with, and which of them lies nearest a reference."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.procedures.predictive.averaging import Folds, Reference
from modelsearch.procedures.predictive.forms import Kind
from modelsearch.procedures.predictive.penalties import EVEN, NEARLY_PLAIN, PLAIN, RICH
from modelsearch.procedures.predictive.scales import Scale

# One more descent pays only this share of the rich level's penalties. The reference judges what it finds.
_LAVISH = 0.6
# What a coefficient must bring the equation nearer, in error variances: a charge over the rows, and this more.
_PER_COEFFICIENT = 0.001
_STRAIGHT_CHARGE, _SHAPE_CHARGE = 0.3, 0.8
_CHARGES = {Kind.CARRIED: 0.4, Kind.CARRIED_CURVE: 0.4, Kind.POWER: 1.2}
_LENGTHS = {Kind.CURVE: 2.0, Kind.BEND: 1.5}
# Where even the weaker third of the effects are this clear, in ln t², a faint one is likelier to be noise.
_WEAKER, _CLEAR = 0.3, 2.5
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
        """`found` is by level and fold. More descents, at every level, begin with every predictor."""
        regression = scale.regression
        starts = [scale.every_predictor(penalties[NEARLY_PLAIN], rewards) for rewards in (EVEN, PLAIN)]
        penalties = np.vstack([penalties, _LAVISH * penalties[RICH]])
        responses = np.tile(scale.scores, (len(penalties), 1))
        listed = np.vstack([*found, *(scale.descend(responses, penalties, start).terms for start in starts)])
        firsts = sorted({one.tobytes(): place for place, one in reversed(list(enumerate(listed)))}.values())
        terms = listed[firsts]
        coefficients, variances = regression.solve(terms, regression.products(scale.scores[None]))
        fitted = folds.expected(scale, regression.fitted(coefficients), ~folds.held[0])
        return cls(terms, fitted, np.where(np.isinf(variances[:, 0]), np.inf, terms @ charges))

    def nearest(self, reference: Reference) -> Nearest:
        distances = np.square(self.fitted - reference.means) @ reference.precisions + self.charges
        best = int(np.argmax(distances <= distances.min() + _TIE))
        return Nearest(self.terms[best], float(distances[best]), float(self.fitted[best].min()))


def length_charges(scale: Scale, simple: Flags) -> Floats:
    """For each term. `simple` are the terms of a fit with few shapes, which show how clear the effects are."""
    regression, rows = scale.regression, len(scale.scores)
    products = regression.products(scale.scores[None])
    (coefficients,), (variances,) = regression.solve(simple[None], products)
    noise = max((products[0, -1] - coefficients @ products[0, :-1]) / rows, 1e-12)
    used, straight = np.flatnonzero(variances[1:]) + 1, _STRAIGHT_CHARGE
    if len(used):
        weaker = np.quantile(coefficients[used] ** 2 / variances[used], _WEAKER, method="lower") / noise
        straight = max(straight, float(np.log1p(weaker)) - _CLEAR)
    by_kind = [
        max(straight, _CHARGES.get(kind, _SHAPE_CHARGE) * (kind > Kind.NATURAL)) / rows
        + _PER_COEFFICIENT * _LENGTHS.get(kind, 1.0)
        for kind in Kind
    ]
    dictionary = regression.dictionary
    return np.asarray(np.array(by_kind)[dictionary.kinds] + (dictionary.widths - 1) * by_kind[Kind.STRAIGHT])
