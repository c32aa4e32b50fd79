"""Shuffles of a yes/no or count response, which must be responses of the same kind."""

from collections.abc import Callable

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.membership import groups_in
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design
from modelsearch.glm.distributions import NORMAL, NegativeBinomial
from modelsearch.glm.irls import Outcome, fit_likelihood
from modelsearch.validation.grouped import Grouped
from modelsearch.validation.resampling import SHUFFLES, Resampling, Serial


def shuffler_for(design: Design, rows: Rows, resampling: Resampling) -> Callable[[int], Floats]:
    """The values change places: one by one, a group at a time, or in a series as its own shuffles rank them."""
    response = design.response
    if design.distribution == NORMAL:
        return resampling.shuffler(rows, response, design.weights)
    if design.offset is not None:  # A count belongs to its exposure, so the counts are drawn afresh.
        null = fit_likelihood(
            np.ones((1, len(rows))), Outcome(NegativeBinomial(), response, None, design.offset)
        )
        return lambda draw: null.distribution.draw(resampling.generator(SHUFFLES, draw), null.fitted)
    if isinstance(resampling, Serial):
        ranked, ascending = resampling.shuffler(rows, response, None), np.sort(response)
        return lambda draw: ascending[np.argsort(np.argsort(ranked(draw), stable=True))]
    whole = resampling.whole if isinstance(resampling, Grouped) else None
    codes = groups_in(rows, whole).codes if whole else np.arange(len(rows))
    places = np.argsort(codes, stable=True)

    def shuffle(draw: int) -> Floats:
        order, moved = resampling.generator(SHUFFLES, draw).permutation(codes.max() + 1), np.empty(len(rows))
        moved[places] = response[np.argsort(order[codes], stable=True)]
        return moved

    return shuffle
