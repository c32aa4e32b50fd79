"""The best guess at each row's mean response: an average of many fits, weighted by how well they predict.

Taking the best of them alone follows the noise of the folds, and predicts worse.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.procedures.predictive.constants import SMOOTHER_SHARE, TEMPER
from modelsearch.procedures.predictive.scales import Scale


class Predictions(NamedTuple):
    """In the response's own units, with the rows along the last axis. `held_out` has the repeats before them."""

    fitted: Floats
    held_out: Floats


class Reference(NamedTuple):
    """`precisions` turn squared gaps from `means` into a distance. `shares` are the descents', by scale and weight."""

    means: Floats
    precisions: Floats
    shares: Floats


@dataclass(frozen=True, repr=False)
class Folds:
    """Each row of `held` marks the rows that one fold holds out, and the first none. `judge` says what a loss is."""

    judge: Scale
    observed: Floats
    weights: Floats
    held: Flags

    @classmethod
    def of(cls, judge: Scale, observed: Floats, weights: Floats, partitions: Ints) -> "Folds":
        """Each row of `partitions` numbers the fold in which each row is held out."""
        held = [row == fold for row in partitions for fold in np.unique(row)]
        return cls(judge, observed, weights, np.array([np.zeros(len(observed), np.bool_), *held]))

    def expected(self, scale: Scale, fitted: Floats, training: Flags) -> Floats:
        """From fitted scores to the response's own units. One wild fit must not drown the rest."""
        values, low, high = scale.expected(fitted, training), self.observed.min(), self.observed.max()
        return np.asarray(np.clip(values, 2 * low - high, 2 * high - low, out=values))

    def predictions(self, scale: Scale, fitted: Floats) -> Predictions:
        """From fitted scores by fold and row. A row's fit is the mean over the folds."""
        values = self.expected(scale, fitted, ~self.held)
        held_out = values[..., self._holding, np.arange(len(self.observed))]
        return Predictions(values.mean(axis=-2), held_out)

    def losses(self, fits: Predictions) -> Floats:
        """Each row's, over the repeats."""
        return np.asarray(self.judge.losses(self.observed, fits.held_out).mean(axis=-2) * self.weights)

    def reference(self, descents: Sequence[Predictions], smoothers: Sequence[Floats]) -> Reference:
        """From each scale's descents by weight, and its smoother, which has the scale's share."""
        losses = np.array([self.losses(one).mean(axis=-1) for one in descents]) + self.judge.rounding(
            self.observed
        )
        evidence = self.judge.distribution.evidence(losses)
        shares = np.exp(-TEMPER * self.judge.regression.cases * (evidence - evidence.min()))
        shares /= shares.sum()
        means = np.tensordot(shares, [one.fitted for one in descents])
        means += SMOOTHER_SHARE * (shares.sum(axis=1) @ smoothers - means)
        precisions = self.judge.precisions(means, float(np.sum(shares * losses)))
        return Reference(means, self.weights * precisions / len(means), shares)

    @cached_property
    def _holding(self) -> Ints:
        """For each repeat, the fold that holds each row out."""
        return np.nonzero(self.held.T)[1].reshape(len(self.observed), -1).T
