"""The best guess at each row's mean response: an average of many fits, weighted by how well they predict.

Taking the best of them alone follows the noise of the folds, and predicts worse.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.glm.distributions import NORMAL
from modelsearch.procedures.predictive.scales import Scale

# Weights are a likelihood of the held-out errors to this power: among descents, among smoothers, and between the two.
_DESCENTS, _SMOOTHERS, _BETWEEN = 0.05, 0.1, 0.5
_BLENDS = np.linspace(0, 1, 11)
_EXACT = 1e-9


class Predictions(NamedTuple):
    """In the response's own units, with the rows along the last axis. `held_out` has the repeats before them."""

    fitted: Floats
    held_out: Floats


class Reference(NamedTuple):
    """`precisions` turn squared gaps from `means` into a distance. `shares` are the descents', by scale and level."""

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

    def predictions(self, scale: Scale, fitted: Floats, *, pooled: bool = True) -> Predictions:
        """From fitted scores by fold and row. `fitted` is the folds' mean if `pooled`, or else the fit to all rows."""
        values = self.expected(scale, fitted, ~self.held)
        held_out = values[..., self._holding, np.arange(len(self.observed))]
        return Predictions(values.mean(axis=-2) if pooled else values[..., 0, :], held_out)

    def on_scale(self, scale: Scale, means: Floats) -> "Folds":
        """With each row's error counting as much as it does on this scale, where the response has these means."""
        slopes = scale.transform.slope(means) if scale.transform else np.ones(1)
        squares = np.square(slopes / slopes.max())
        return replace(self, weights=self.weights * squares / squares.mean())

    def losses(self, fits: Predictions) -> Floats:
        """Each row's, over the repeats."""
        return np.asarray(self.judge.losses(self.observed, fits.held_out).mean(axis=-2) * self.weights)

    def reference(self, descents: Sequence[Predictions], smoothers: Sequence[Predictions]) -> Reference:
        """From each scale's descents by level, and its smoother."""
        short, shares, loss = self._average(_stacked(descents), _DESCENTS)
        smooth = self._average(_stacked(smoothers), _SMOOTHERS)[0]
        blends = (a + np.multiply.outer(_BLENDS, b - a) for a, b in zip(short, smooth, strict=True))
        means = self._average(Predictions(*blends), _BETWEEN)[0].fitted
        return Reference(means, self.weights * self.judge.precisions(means, loss) / len(means), shares)

    @cached_property
    def _holding(self) -> Ints:
        """For each repeat, the fold that holds each row out."""
        return np.nonzero(self.held.T)[1].reshape(len(self.observed), -1).T

    def _average(self, fits: Predictions, power: float) -> tuple[Predictions, Floats, float]:
        """Also each fit's share in it, and their mean loss."""
        size = np.ptp(self.observed) if self.judge.distribution == NORMAL else 1.0
        losses = self.losses(fits).mean(axis=-1) + (_EXACT * size) ** 2
        evidence = self.judge.evidence(losses)
        shares = np.exp(-power * len(self.observed) * (evidence - evidence.min()))
        shares /= shares.sum()
        mean = Predictions(*(np.tensordot(shares, one, shares.ndim) for one in fits))
        return mean, shares, float(np.sum(shares * losses))


def _stacked(fits: Sequence[Predictions]) -> Predictions:
    return Predictions(*map(np.array, zip(*fits, strict=True)))
