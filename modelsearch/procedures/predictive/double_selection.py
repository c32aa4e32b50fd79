"""Double selection (Belloni, Chernozhukov and Hansen, 2014): what predicts the response, or else a treatment."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats
from modelsearch.procedures.predictive.constants import PARTS, WEIGHTS
from modelsearch.procedures.predictive.forms import Kind
from modelsearch.procedures.predictive.moves.descent import descend
from modelsearch.procedures.predictive.penalties import FORCED
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.procedures.predictive.scales import Scale


class Adjusted(NamedTuple):
    """Terms of the dictionary. The `others` predict neither, but are cheap to adjust for."""

    forced: Flags
    of_response: Flags
    of_treatment: Flags
    others: Flags

    @property
    def terms(self) -> Flags:
        return np.asarray(np.any(self, axis=0))


def select_twice(
    scale: Scale, regression: Regression, costs: Floats, treatments: Collection[int]
) -> Adjusted:
    """`treatments` are positions among the predictors. Each enters once and alone, so that it has one effect."""
    dictionary = regression.dictionary
    theirs = np.any([dictionary.holding(owner) for owner in treatments], axis=0)
    costs = np.where(theirs, np.inf, costs * WEIGHTS[-1])
    of_response = scale.descend(np.where(dictionary.forced, FORCED, costs)[None]).terms[0]
    given = dictionary.columns[dictionary.columns_of(theirs & dictionary.forced)][1:]
    found = descend(
        dictionary.grammar, regression.gram, regression.products(given), costs[None], regression.cases
    )
    straight = (dictionary.kinds == Kind.STRAIGHT) & np.isfinite(costs)
    rows = min(regression.cases, scale.distribution.effective_rows(getattr(scale, "response", scale.scores)))
    cheap = PARTS * (straight @ dictionary.widths) <= rows
    return Adjusted(
        dictionary.forced,
        of_response & ~dictionary.forced,
        np.asarray(found.terms.any(axis=0)),
        straight & cheap,
    )
