"""Choosing the scale and the terms: the short equation that lies nearest an average of many fits."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.procedures.predictive.averaging import Folds, Predictions
from modelsearch.procedures.predictive.candidates import Candidates, Nearest
from modelsearch.procedures.predictive.constants import (
    CHARGE,
    CURVE_COST,
    LEAST_GAIN,
    LOG_COST,
    STRAIGHT_COST,
    TEMPER,
    WEIGHTS,
)
from modelsearch.procedures.predictive.moves.descent import descend
from modelsearch.procedures.predictive.penalties import FORCED, PLAIN, rewarding
from modelsearch.procedures.predictive.scales import Scale
from modelsearch.procedures.predictive.smoother import kernel_of, smoothed
from modelsearch.procedures.predictive.turns import without_turns


class Choice(NamedTuple):
    """`nearest` has the terms for each scale. `found` has those of every descent, and `shares` its weight.

    `evidence` is twice the log-likelihood by which the chosen scale beats the response's own.
    """

    scale: int
    nearest: Flags
    found: Flags
    shares: Floats
    evidence: float

    @property
    def terms(self) -> Flags:
        return np.asarray(self.nearest[self.scale])


class _Fits(NamedTuple):
    """On one scale. `terms` are by weight and fold, and `descents` by weight."""

    terms: Flags
    descents: Predictions
    smoother: Floats


def choose(
    scales: Sequence[Scale], costs: Floats, observed: Floats, weights: Floats, partitions: Ints
) -> Choice:
    """Each row of `partitions` numbers the fold in which each row is held out."""
    own, count = scales[0], scales[0].regression.cases
    folds, dictionary = Folds.of(own, observed, weights, partitions), own.regression.dictionary
    explained = max(-float(own.descend(costs[None]).scores[0]), 0.0)
    least = LEAST_GAIN * min(count, explained) * (1 + dictionary.widths) / 2
    penalties = np.where(dictionary.forced, FORCED, np.maximum(np.outer(WEIGHTS, costs), least))
    charges = np.where(np.isinf(costs), 0.0, CHARGE * np.maximum(costs, least) / count)

    terms, descents, smoothers = zip(*_fit_folds(scales, penalties, folds), strict=True)
    reference = folds.reference(descents, smoothers)
    nearest = [
        Candidates.of(scale, found, penalties, charges, folds).nearest(reference)
        for scale, found in zip(scales, terms, strict=True)
    ]
    winner, evidence = _best_scale(scales, nearest, observed) if scales[1:] else (0, 0.0)
    chosen, found = np.array([one.terms for one in nearest]), np.array(terms)
    chosen[winner] = without_turns(
        scales[winner], nearest[winner], charges, np.isinf(costs), folds, reference
    )
    if scales[1:] and not chosen[winner].any():
        # A few huge values can decide every distance. The likeliest scale then has its own sparing descent.
        misfits = _misfits(scales, found[:, -1, 0], observed)
        if likeliest := int(np.argmin(misfits)):
            winner, evidence = likeliest, float(misfits[0] - misfits[likeliest])
            chosen[winner] = found[winner, -1, 0]
    shares = np.repeat(reference.shares.ravel(), found.shape[2]) / found.shape[2]
    return Choice(winner, chosen, found.reshape(len(shares), -1), shares, evidence)


def _best_scale(scales: Sequence[Scale], nearest: Sequence[Nearest], observed: Floats) -> tuple[int, float]:
    """A scale pays what its shape costs beyond a straight one, and its likelihood counts beside its distance."""
    misfits = _misfits(scales, (one.terms for one in nearest), observed)
    costs = [
        STRAIGHT_COST,
        *(CURVE_COST if one.link.transform and one.link.transform.power else LOG_COST for one in scales[1:]),
    ]
    totals = (
        scales[0].regression.cases * np.array([one.distance for one in nearest])
        + TEMPER * misfits
        + np.array(costs)
        - STRAIGHT_COST
    )
    if observed.min() > 0 >= nearest[0].lowest:
        totals[0] = np.inf
    winner = int(np.argmin(totals))
    return winner, float(misfits[0] - misfits[winner])


def _misfits(scales: Sequence[Scale], terms: Iterable[Flags], observed: Floats) -> Floats:
    share = scales[0].regression.cases / len(observed)
    return np.array(
        [-2 * share * scale.log_likelihood(one, observed) for scale, one in zip(scales, terms, strict=True)]
    )


def _fit_folds(scales: Sequence[Scale], penalties: Floats, folds: Folds) -> Iterator[_Fits]:
    """Scales with the same weights share each Gram matrix."""
    dictionary = scales[0].regression.dictionary
    kernel, rewards = (
        kernel_of(dictionary.forms, dictionary.landmarks),
        rewarding(dictionary, penalties[[-1]], PLAIN),
    )
    backwards = np.arange(len(penalties)) == 0  # At the lowest weight, a descent starts from every predictor.
    for _, group in groupby(scales, lambda scale: id(scale.regression)):
        alike = list(group)
        regression, scores, found = alike[0].regression, np.array([scale.scores for scale in alike]), []
        for fold, (gram, products) in zip(folds.held, regression.without(folds.held, scores), strict=True):
            run = partial(
                descend,
                dictionary.grammar,
                gram,
                rows=round(regression.cases * (np.count_nonzero(~fold) / len(fold))),
                noise=alike[0].noise,
            )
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
