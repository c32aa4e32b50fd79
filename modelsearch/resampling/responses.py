"""Responses without a signal, of the same kind as a given one."""

from collections.abc import Callable

import numpy as np
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.data.rows import Rows
from modelsearch.design.learning import Design
from modelsearch.families.counts import NegativeBinomial
from modelsearch.families.distributions import Outcome
from modelsearch.fitting.irls import fit_likelihood
from modelsearch.resampling.rows import SHUFFLES, Resampling


def shuffler_for(design: Design, rows: Rows, resampling: Resampling) -> Callable[[int], Floats]:
    """A count belongs to its exposure. So it is drawn afresh or, where rows are alike, its quantile is moved."""
    response = design.response
    if not design.distribution.iterative:
        return resampling.shuffler(rows, response, design.weights)
    if design.distribution.of_trials and design.weights is not None:  # A share of few trials varies more.
        mean, roots = np.average(response, weights=design.weights), np.sqrt(design.weights)
        permuted = resampling.permuter(rows, (response - mean) * roots)
        return lambda draw: np.clip(mean + permuted(draw) / roots, 0.0, 1.0)
    if design.offset is None:
        return resampling.permuter(rows, response)
    null = fit_likelihood(np.ones((1, len(rows))), Outcome(NegativeBinomial(), response, None, design.offset))
    counts, means = NegativeBinomial(null.distribution.theta or 1.0), null.fitted
    if resampling.dependence.kind == "independent":
        return lambda draw: counts.draw(resampling.generator(SHUFFLES, draw), means)
    moved = resampling.permuter(rows, counts.quantile_residuals(response, means, resampling.seed))
    return lambda draw: counts.quantiles(special.ndtr(moved(draw)), means)
