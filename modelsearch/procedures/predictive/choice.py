"""Choosing the scale and the terms, from descents on every scale, at every level of richness and in every fold."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.procedures.predictive.averaging import judge_scales
from modelsearch.procedures.predictive.moves.descent import descend
from modelsearch.procedures.predictive.scales import Scale

# Where a few huge values decide the held-out error, it cannot tell scales apart. A scale is then taken if its
# log-likelihood leads by this much, in all and for each row, unless its loss is this ratio or a standard error higher.
_CLEAR_LEAD, _CLEAR_LEAD_PER_ROW, _WORSE_RATIO = 5.0, 0.1, 1.3


class Choice(NamedTuple):
    """`nearest` has the terms for each scale, and `weights` each scale and level's share in the average.

    `seen` marks every term that some search chose.
    """

    scale: int
    level: int
    nearest: Flags
    weights: Floats
    seen: Flags

    @property
    def terms(self) -> Flags:
        return np.asarray(self.nearest[self.scale])


def choose(
    scales: Sequence[Scale], penalties: Floats, observed: Floats, weights: Floats, folds: Ints
) -> Choice:
    """Each row of `folds` numbers the fold in which each row is held out."""
    count = len(observed)
    held = np.array([np.zeros(count, np.bool_), *(row == fold for row in folds for fold in np.unique(row))])
    terms, coefficients = _search_folds(scales, penalties, held)
    judged = judge_scales(scales, terms, coefficients, observed, weights, held)
    winner, likelihoods = int(np.argmin(judged.distances)), np.zeros(len(scales))
    if len(scales) > 1:
        likelihoods = np.array(
            [one.log_likelihood(fit, observed) for one, fit in zip(scales, judged.nearest, strict=True)]
        )
    likeliest = int(np.argmax(likelihoods))
    if likelihoods[likeliest] - likelihoods[winner] > max(
        _CLEAR_LEAD, _CLEAR_LEAD_PER_ROW * count
    ) and not _clearly_worse(judged.losses[likeliest], judged.losses[winner]):
        winner, own = likeliest, slice(likeliest, likeliest + 1)
        again = judge_scales(scales[own], terms[own], coefficients[own], observed, weights, held)
        for whole, part in zip(judged[:3], again[:3], strict=True):
            whole[own] = part
    # A scale can predict the large values well and be plainly wrong for the small ones.
    shares = (judged.shares + 1e-100) * np.exp(np.minimum(likelihoods - likelihoods[winner], 0.0) / 2)[
        :, None
    ]
    shares[[scale.distribution != scales[winner].distribution for scale in scales]] = 0.0
    seen = np.asarray(terms.any(axis=(0, 1, 2)))
    return Choice(winner, int(judged.levels[winner]), judged.nearest, shares / shares.sum(), seen)


def _clearly_worse(losses: Floats, others: Floats) -> bool:
    excess = losses - others
    return bool(
        losses.sum() > _WORSE_RATIO * others.sum() or excess.mean() > excess.std() / np.sqrt(len(excess))
    )


def _search_folds(scales: Sequence[Scale], penalties: Floats, held: Flags) -> tuple[Flags, Floats]:
    """Terms and coefficients by scale, level and fold. Scales with the same weights share each Gram matrix."""
    terms, coefficients = [], []
    for _, group in groupby(scales, lambda scale: id(scale.regression)):
        alike = list(group)
        regression, scores, found = alike[0].regression, np.array([scale.scores for scale in alike]), []
        for fold in held:
            gram, products = regression.without(fold, scores)
            products, rows = np.repeat(products, len(penalties), axis=0), int(np.sum(~fold))
            grammar, noise = regression.dictionary.grammar, alike[0].noise()
            found.append(
                descend(grammar, gram, products, penalties, rows, full_rank=not fold.any(), noise=noise)
            )
        terms.append(np.stack([one.terms for one in found], axis=1))
        coefficients.append(np.stack([one.coefficients for one in found], axis=1))
    shape = (len(scales), len(penalties), len(held), -1)
    return np.concatenate(terms).reshape(shape), np.concatenate(coefficients).reshape(shape)
