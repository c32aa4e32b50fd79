"""Choosing the scale and the terms: the short equation that lies nearest an average of many fits."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.procedures.predictive.averaging import Folds, Predictions
from modelsearch.procedures.predictive.candidates import Candidates, length_charges
from modelsearch.procedures.predictive.moves.descent import descend
from modelsearch.procedures.predictive.penalties import NEARLY_PLAIN, PLAIN, RICH, SMOOTH, rewarding
from modelsearch.procedures.predictive.scales import Scale
from modelsearch.procedures.predictive.smoother import kernel_of, smoothed

# A scale's charges, in error variances over the rows: for being harder to read than the response's own, for the
# logarithm of its share in the average, and for each unit by which its log-likelihood lags, up to a limit.
_READING = {"log": 0.5, "sqrt": 2.0}
_SHARE_CHARGE, _LAG_CHARGE, _LONGEST_LAG = 1.5, 0.3, 10.0
# Where a few huge values decide the held-out error, it cannot tell scales apart. A scale is then taken if its
# log-likelihood leads by this much, in all and by row, unless its loss is this ratio or two standard errors higher.
_CLEAR_LEAD, _CLEAR_LEAD_PER_ROW, _WORSE_RATIO = 5.0, 0.3, 1.3
# With this lead over the response's own scale, those few values would decide the terms too.
_VAST_LEAD_PER_ROW = 1.5
# These levels start from every predictor, or the average would know only the first of two near-duplicates.
_BACKWARDS = NEARLY_PLAIN, RICH


class Choice(NamedTuple):
    """`nearest` has the terms for each scale. `found` has those of every descent, and `shares` its weight.

    `compelled` says that the likelihood left no doubt of the scale.
    """

    scale: int
    nearest: Flags
    found: Flags
    shares: Floats
    compelled: bool

    @property
    def terms(self) -> Flags:
        return np.asarray(self.nearest[self.scale])


class _Fits(NamedTuple):
    """On one scale. `terms` are by level and fold, and `descents` by level."""

    terms: Flags
    descents: Predictions
    smoother: Floats


def choose(
    scales: Sequence[Scale],
    penalties: Floats,
    observed: Floats,
    weights: Floats,
    partitions: Ints,
    inflation: Floats | float,
) -> Choice:
    """Each row of `partitions` numbers the fold in which each row is held out. `inflation` is as in `ladder`."""
    count, folds = len(observed), Folds.of(scales[0], observed, weights, partitions)
    terms, descents, smoothers = zip(*_fit_folds(scales, penalties, folds), strict=True)
    charges = length_charges(scales[0], terms[0][SMOOTH, 0]) * inflation
    candidates = [
        Candidates.of(scale, found, penalties, charges, folds)
        for scale, found in zip(scales, terms, strict=True)
    ]
    reference = folds.reference(descents, smoothers)
    nearest, shares = [one.nearest(reference) for one in candidates], reference.shares
    likelihoods = np.zeros(len(scales))
    if len(scales) > 1:
        likelihoods = np.array(
            [scale.log_likelihood(one.terms, observed) for scale, one in zip(scales, nearest, strict=True)]
        )
    doubts = _scale_charges(scales, shares, likelihoods) / count
    if (
        len(scales) > 1 and observed.min() > 0 >= nearest[0].lowest
    ):  # The response's own scale gives impossible values.
        doubts[0] = np.inf
    winner = int(np.argmin(doubts + [one.distance for one in nearest]))
    likeliest = int(np.argmax(likelihoods))
    compelled = _must_be_taken(likeliest, winner, likelihoods, [folds.losses(one) for one in descents])
    if compelled:
        winner, own = likeliest, slice(likeliest, likeliest + 1)
        evened = folds.on_scale(scales[winner], descents[winner].fitted.mean(axis=0))
        reference = evened.reference(descents[own], smoothers[own])
        nearest[winner] = candidates[winner].nearest(reference)
    chosen, found = np.array([one.terms for one in nearest]), np.array(terms)
    each = np.repeat(shares.ravel(), found.shape[2]) / found.shape[2]
    return Choice(winner, chosen, found.reshape(len(each), -1), each, compelled)


def _scale_charges(scales: Sequence[Scale], shares: Floats, likelihoods: Floats) -> Floats:
    """A root lies between the others, and so near their average, whether or not it suits the errors."""
    kinds = [scale.link.transform.kind if scale.link.transform else "log" for scale in scales[1:]]
    reading = np.array([0.0, *(_READING[kind] for kind in kinds)])
    lags = np.minimum(likelihoods.max() - likelihoods, _LONGEST_LAG)
    return np.asarray(reading + _LAG_CHARGE * lags - _SHARE_CHARGE * np.log(shares.sum(axis=1) + 1e-300))


def _must_be_taken(likeliest: int, nearest: int, likelihoods: Floats, losses: Sequence[Floats]) -> bool:
    """Whether the likeliest scale is so plainly right that terms are judged on it. `losses` are by level and row."""
    leads, count = likelihoods[likeliest] - likelihoods, losses[0].shape[1]
    if likeliest == nearest:
        return bool(leads[0] > _VAST_LEAD_PER_ROW * count)
    own, other = (losses[at][np.argmin(losses[at].sum(axis=1))] for at in (likeliest, nearest))
    excess = own - other
    worse = own.sum() > _WORSE_RATIO * other.sum() or excess.mean() > 2 * excess.std() / np.sqrt(count)
    return bool(leads[nearest] > max(_CLEAR_LEAD, _CLEAR_LEAD_PER_ROW * count) and not worse)


def _fit_folds(scales: Sequence[Scale], penalties: Floats, folds: Folds) -> Iterator[_Fits]:
    """Scales with the same weights share each Gram matrix."""
    dictionary = scales[0].regression.dictionary
    kernel, rewards = kernel_of(dictionary.forms), rewarding(dictionary, penalties[[NEARLY_PLAIN]], PLAIN)
    backwards = np.isin(range(len(penalties)), _BACKWARDS)
    for _, group in groupby(scales, lambda scale: id(scale.regression)):
        alike = list(group)
        regression, scores, found = alike[0].regression, np.array([scale.scores for scale in alike]), []
        for fold, (gram, products) in zip(folds.held, regression.without(folds.held, scores), strict=True):
            run = partial(descend, dictionary.grammar, gram, rows=int(np.sum(~fold)), noise=alike[0].noise)
            full = run(products, rewards, full_rank=False, duplicates=False).terms
            starts = (full[:, None] & backwards[:, None]).reshape(-1, full.shape[1])
            products = np.repeat(products, len(penalties), axis=0)
            found.append(run(products, penalties, full_rank=not fold.any(), start=starts))
        shape = (len(alike), len(penalties), len(found), -1)
        smooth = smoothed(regression, kernel, scores)
        terms = np.stack([one.terms for one in found], axis=1).reshape(shape)
        coefficients = np.stack([one.coefficients for one in found], axis=1).reshape(shape)
        for number, scale in enumerate(alike):
            descents = folds.predictions(scale, regression.fitted(coefficients[number]))
            yield _Fits(terms[number], descents, folds.expected(scale, smooth[number], ~folds.held[0]))
