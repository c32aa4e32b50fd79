"""On each scale, the short equation nearest to an average of many searches.

Cross-validation says how well each scale and level of richness predicts, and so how much each counts in the
average. Taking the best of them alone follows the noise of the folds, and predicts worse.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.glm.distributions import NORMAL
from modelsearch.procedures.predictive.forms import Kind
from modelsearch.procedures.predictive.scales import Scale

# The weights are a likelihood of the held-out errors, flattened to allow for their noise.
_SHARPNESS = 0.15
# What a coefficient must bring the equation nearer, in error variances: this over the rows, and this more.
_PER_ROW, _PER_COEFFICIENT = 1.1, 0.001
# A scale other than the response's own is as much to read as this many coefficients.
_SCALE_LENGTHS = {"log": 0.5, "sqrt": 1.25}
_SHAPE_LENGTHS = {Kind.CURVE: 1.0, Kind.BEND: 0.5}  # Likewise such a term, beyond its coefficients.
_EXACT = 1e-9


class Judgement(NamedTuple):
    """By scale. `shares` are by level too, and `losses` are each row's at the best level."""

    nearest: Flags
    levels: Ints
    shares: Floats
    distances: Floats
    losses: Floats


def judge_scales(
    scales: Sequence[Scale],
    terms: Flags,
    coefficients: Floats,
    observed: Floats,
    weights: Floats,
    held: Flags,
) -> Judgement:
    """The first scale says what a loss is."""
    count, judge, dictionary = len(observed), scales[0], scales[0].regression.dictionary
    low, high = observed.min(), observed.max()

    def expected(scale: Scale, coefficients: Floats, training: Flags) -> Floats:
        """One wild fold must not drown the rest."""
        values = scale.expected(scale.regression.fitted(coefficients), training)
        return np.asarray(np.clip(values, 2 * low - high, 2 * high - low, out=values))

    by_row, middles = np.empty((2, *terms.shape[:2], count))
    # For each repeat, the fold that holds each row out.
    folds_of = np.nonzero(held.T)[1].reshape(count, -1).T
    for number, scale in enumerate(scales):
        predictions = expected(scale, coefficients[number], ~held)
        middles[number] = np.sort(predictions, axis=1)[:, len(held) // 2]
        by_row[number] = (
            judge.losses(observed, predictions[:, folds_of, np.arange(count)]).mean(axis=1) * weights
        )
    losses = by_row.mean(axis=-1) + (_EXACT * (high - low if judge.distribution == NORMAL else 1.0)) ** 2
    evidence = judge.evidence(losses)
    shares = np.exp(-_SHARPNESS * count * (evidence - evidence.min()))
    shares /= shares.sum()
    average = np.einsum("sl,sli->i", shares, middles)
    precisions = weights * judge.precisions(average, float(np.sum(shares * losses))) / count

    lengths = dictionary.widths + np.array([_SHAPE_LENGTHS.get(kind, 0.0) for kind in Kind])[dictionary.kinds]
    found = []
    for number, scale in enumerate(scales):
        listed, regression = terms[number].reshape(-1, terms.shape[-1]), scale.regression
        firsts = sorted({one.tobytes(): place for place, one in reversed(list(enumerate(listed)))}.values())
        refitted, variances = regression.solve(listed[firsts], regression.products(scale.scores[None]))
        gaps = expected(scale, refitted, ~held[0]) - average
        sizes = listed[firsts] @ lengths + _scale_length(scale, number)
        distances = (gaps * gaps) @ precisions + (_PER_ROW / count + _PER_COEFFICIENT) * sizes
        distances[np.isinf(variances[:, 0])] = np.inf
        best = int(np.argmax(distances <= distances.min() + _EXACT))
        distance = distances[best] - np.log(shares[number].sum() + 1e-300) / count
        found.append((listed[firsts[best]], firsts[best] // len(held), distance))
    nearest, levels, distances = map(np.array, zip(*found, strict=True))
    return Judgement(
        nearest, levels, shares, distances, by_row[np.arange(len(scales)), losses.argmin(axis=1)]
    )


def _scale_length(scale: Scale, number: int) -> float:
    if not number:
        return 0
    return _SCALE_LENGTHS[scale.transform.kind if scale.transform else "log"]
