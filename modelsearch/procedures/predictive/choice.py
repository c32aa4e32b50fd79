"""Choosing the scale and the terms: the short equation nearest to an average of many searches.

Cross-validation says how well each scale and level of richness predicts, and so how much each counts in the
average. Taking the best of them alone follows the noise of the folds, and predicts worse.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.glm.distributions import NORMAL
from modelsearch.procedures.predictive.forms import Kind
from modelsearch.procedures.predictive.moves.descent import descend
from modelsearch.procedures.predictive.scales import Scale

# The weights are a likelihood of the held-out errors, flattened to allow for their noise.
_SHARPNESS = 0.15
# What a coefficient must bring the equation nearer, in error variances: this over the rows, and this more.
_PER_ROW, _PER_COEFFICIENT = 1.1, 0.001
# A scale other than the response's own is as much to read as this many coefficients.
_SCALE_LENGTHS = {"log": 1, "sqrt": 3}
_SHAPE_LENGTHS = {Kind.CURVE: 1.0, Kind.BEND: 0.5}  # Likewise such a term, beyond its coefficients.
# For counts that are often 0, a line can predict the impossible, so it must be better by this share of the loss.
_COUNT_FAVOUR, _OFTEN = 0.04, 0.05
_EXACT = 1e-9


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
    """Each row of `folds` numbers the fold in which each row is held out. The first scale says what a loss is."""
    count, judge, dictionary = len(observed), scales[0], scales[0].regression.dictionary
    held = np.array([np.zeros(count, np.bool_), *(row == fold for row in folds for fold in np.unique(row))])
    terms, coefficients = _search_folds(scales, penalties, held)
    low, high = observed.min(), observed.max()

    def expected(scale: Scale, coefficients: Floats, training: Flags) -> Floats:
        """One wild fold must not drown the rest."""
        values = scale.expected(scale.regression.fitted(coefficients), training)
        return np.asarray(np.clip(values, 2 * low - high, 2 * high - low, out=values))

    losses, middles = np.empty(terms.shape[:2]), np.empty((*terms.shape[:2], count))
    fold_of, row_of = np.nonzero(held)
    for number, scale in enumerate(scales):
        predictions = expected(scale, coefficients[number], ~held)
        middles[number] = np.sort(predictions, axis=1)[:, len(held) // 2]
        losses[number] = judge.losses(observed[row_of], predictions[:, fold_of, row_of]) @ weights[row_of]
    losses = losses / len(row_of) + (_EXACT * (high - low if judge.distribution == NORMAL else 1.0)) ** 2
    counts = np.array([scale.distribution != judge.distribution for scale in scales])
    favour = _COUNT_FAVOUR * counts * (np.mean(observed == 0) >= _OFTEN)
    evidence = judge.evidence(losses) - favour[:, None]
    shares = np.exp(-_SHARPNESS * count * (evidence - evidence.min()))
    shares /= shares.sum()
    average = np.einsum("sl,sli->i", shares, middles)
    precisions = weights * judge.precisions(average, float(np.sum(shares * losses))) / count

    lengths = dictionary.widths + np.array([_SHAPE_LENGTHS.get(kind, 0.0) for kind in Kind])[dictionary.kinds]
    nearest, levels, gaps_by_scale = [], [], []
    for number, scale in enumerate(scales):
        listed, regression = terms[number].reshape(-1, terms.shape[-1]), scale.regression
        firsts = sorted({one.tobytes(): place for place, one in reversed(list(enumerate(listed)))}.values())
        refitted, variances = regression.solve(listed[firsts], regression.products(scale.scores[None]))
        gaps = expected(scale, refitted, ~held[0]) - average
        sizes = listed[firsts] @ lengths + _scale_length(scale, number)
        distances = (gaps * gaps) @ precisions + (_PER_ROW / count + _PER_COEFFICIENT) * sizes
        distances[np.isinf(variances[:, 0])] = np.inf
        best = int(np.argmax(distances <= distances.min() + _EXACT))
        nearest.append(listed[firsts[best]])
        levels.append(firsts[best] // len(held))
        gaps_by_scale.append(distances[best] - np.log(shares[number].sum() + 1e-300) / count)
    winner, seen = int(np.argmin(gaps_by_scale - favour)), np.asarray(terms.any(axis=(0, 1, 2)))
    return Choice(winner, levels[winner], np.array(nearest), shares, seen)


def _scale_length(scale: Scale, number: int) -> int:
    if not number:
        return 0
    return _SCALE_LENGTHS[scale.transform.kind if scale.transform else "log"]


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
