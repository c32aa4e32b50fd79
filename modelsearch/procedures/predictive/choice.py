"""Choosing the scale and the terms: the short equation nearest to an average of many searches.

Cross-validation says how well each scale and level of richness predicts, and so how much each counts in the
average. Taking the best of them alone follows the noise of the folds, and predicts worse.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.procedures.predictive.moves.descent import descend
from modelsearch.procedures.predictive.regression import Regression
from modelsearch.procedures.predictive.scales import Scale

# The weights are a likelihood of the held-out errors, flattened to allow for their noise.
_SHARPNESS = 0.15
# What a coefficient must bring the equation nearer, in error variances: this over the rows, and this more.
_PER_ROW, _PER_COEFFICIENT = 0.25, 0.0015
# A scale other than the response's own is as much to read as this many coefficients.
_SCALE_LENGTHS = {"log": 1, "sqrt": 3}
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
    regression: Regression, scales: Sequence[Scale], penalties: Floats, observed: Floats, folds: Ints
) -> Choice:
    """Each row of `folds` numbers the fold in which each row is held out."""
    count, weights = len(observed), regression.weights
    held = np.array([np.zeros(count, np.bool_), *(row == fold for row in folds for fold in np.unique(row))])
    terms, coefficients = _search_folds(regression, scales, penalties, held)
    unit = float(np.ptp(observed))

    def expected(scale: Scale, fitted: Floats, training: Flags) -> Floats:
        """In ranges of the response. One wild fold must not drown the rest."""
        values = (scale.expected(fitted, training) - observed.min()) / unit
        return np.asarray(np.clip(values, -1.0, 2.0, out=values))

    target = (observed - observed.min()) / unit
    losses, middles = np.empty(terms.shape[:2]), np.empty((*terms.shape[:2], count))
    for number, scale in enumerate(scales):
        predictions = expected(scale, regression.fitted(coefficients[number]), ~held)
        middles[number] = np.sort(predictions, axis=1)[:, len(held) // 2]
        predictions -= target
        losses[number] = np.einsum("lfi,lfi,fi->l", predictions, predictions, held * weights)
    losses = losses / held.sum() + _EXACT**2
    shares = (losses / losses.min()) ** (-_SHARPNESS * count)
    shares /= shares.sum()
    average, variance = np.einsum("sl,sli->i", shares, middles), float(np.sum(shares * losses))

    nearest, levels, gaps_by_scale = [], [], []
    for number, scale in enumerate(scales):
        listed = terms[number].reshape(-1, terms.shape[-1])
        firsts = sorted({one.tobytes(): place for place, one in reversed(list(enumerate(listed)))}.values())
        refitted, variances = regression.solve(listed[firsts], regression.products(scale.scores[None]))
        gaps = expected(scale, regression.fitted(refitted), ~held[0]) - average
        sizes = listed[firsts] @ regression.dictionary.widths
        sizes += _SCALE_LENGTHS[scale.transform.kind] if number and scale.transform else 0
        distances = (gaps * gaps) @ weights / count / variance + (_PER_ROW / count + _PER_COEFFICIENT) * sizes
        distances[np.isinf(variances[:, 0])] = np.inf
        best = int(np.argmax(distances <= distances.min() + _EXACT))
        nearest.append(listed[firsts[best]])
        levels.append(firsts[best] // len(held))
        gaps_by_scale.append(distances[best] - np.log(shares[number].sum() + 1e-300) / count)
    winner, seen = int(np.argmin(gaps_by_scale)), np.asarray(terms.any(axis=(0, 1, 2)))
    return Choice(winner, levels[winner], np.array(nearest), shares, seen)


def _search_folds(
    regression: Regression, scales: Sequence[Scale], penalties: Floats, held: Flags
) -> tuple[Flags, Floats]:
    """Terms and coefficients by scale, level and fold."""
    scores, found = np.array([scale.scores for scale in scales]), []
    for fold in held:
        gram, products = regression.without(fold, scores)
        products = np.repeat(products, len(penalties), axis=0)
        rows = int(np.sum(~fold))
        found.append(
            descend(regression.dictionary.grammar, gram, products, penalties, rows, full_rank=not fold.any())
        )
    shape = (len(scales), len(penalties), len(held), -1)
    return (
        np.stack([one.terms for one in found], axis=1).reshape(shape),
        np.stack([one.coefficients for one in found], axis=1).reshape(shape),
    )
