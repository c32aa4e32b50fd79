"""Held-out errors, and whether one choice clearly predicts better than another."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.families.distributions import Distribution
from modelsearch.inference.sums import covariance_of_sums
from modelsearch.study.dependence import Dependence

LEAD, METHOD, SECOND = "the model to use", "the method's winner", "the second search"
# Only prediction intervals use this one.
SAME_SCALE = "the second search, on the scale that it chose for all rows"
# What the mean alone predicts once it starts from where a series is.
LEVEL, NAIVE = "the mean, with errors that last", "the seasonal naive forecast"
STANDARD = "the experiment's standard model"
MEAN, PLAIN = "the mean alone", "plain regression"
# A choice clearly predicts better when its RMSE is lower by this share.
_CLEAR_MARGIN = 0.02
_BLOW_UP = 1.5


@dataclass(frozen=True)
class Scores:
    """Each choice's `predictions` of the held-out `rows`, by its label. The distribution says what a loss is."""

    predictions: dict[str, Floats]
    observed: Floats
    weights: Floats
    rows: Rows
    distribution: Distribution
    dependence: Dependence

    @cached_property
    def losses(self) -> dict[str, Floats]:
        shown = (label for label in self.predictions if label not in (SAME_SCALE, LEVEL))
        return {
            one: self.weights * self.distribution.losses(self.observed, self.predictions[one])
            for one in shown
        }

    def squares(self, choice: str) -> Floats:
        return self.weights * (self.observed - self.predictions[choice]) ** 2

    def among(self, at: Ints) -> "Scores":
        """Of the rows at these rising positions."""
        if len(at) == len(self.rows):
            return self
        predictions = {label: values[at] for label, values in self.predictions.items()}
        rest = self.observed[at], self.weights[at], self.rows.take(at)
        return Scores(predictions, *rest, self.distribution, self.dependence)

    def only(self, *choices: str) -> "Scores":
        """With the mean, by which the others are judged."""
        return replace(self, predictions={label: self.predictions[label] for label in (*choices, MEAN)})

    def rmse(self, choice: str) -> float | None:
        return float(np.sqrt(self.squares(choice).mean())) if choice in self.predictions else None

    def loss(self, choice: str) -> float | None:
        return float(self.losses[choice].mean()) if choice in self.losses else None

    def r2(self, choice: str) -> float | None:
        """Against the mean alone in the same folds."""
        if choice not in self.losses or not self.losses[MEAN].any():
            return None
        return float(1 - self.losses[choice].mean() / self.losses[MEAN].mean())

    def leads(self, choice: str, other: str, errors: float = 0.0, margin: float = _CLEAR_MARGIN) -> bool:
        """Whether the choice's RMSE is lower by `margin`, and its loss by this many standard errors."""
        ours, theirs = self.losses[choice], self.losses[other]
        # Between fits that are exact, the difference is rounding.
        if not ours.mean() < (1 - margin) ** 2 * theirs.mean() - 1e-20 * self.losses[MEAN].mean():
            return False
        gains = (theirs - ours) / theirs.mean()
        variance = max(
            covariance_of_sums(self.dependence, self.rows, (gains - gains.mean())[None])[0, 0], 0.0
        )
        return bool(gains.sum() > errors * np.sqrt(variance)) or self.overwhelms(choice, other)

    def share_nearer(self, choice: str, other: str) -> float:
        """Of the rows, those that the choice predicts better."""
        return float(np.mean(self.losses[choice] < self.losses[other]))

    def overwhelms(self, choice: str, other: str) -> bool:
        """A quarter of the RMSE needs no test."""
        return bool(self.losses[choice].mean() < self.losses[other].mean() / 16)

    def blow_up(self, in_sample_rmse: float) -> tuple[tuple[int, float], ...]:
        """When the held-out error far exceeds the fit's: the few rows behind most of it, with their shares."""
        losses = self.squares(LEAD)
        if (
            self.distribution.binary
            or not in_sample_rmse
            or losses.mean() <= (_BLOW_UP * in_sample_rmse) ** 2
        ):
            return ()
        shares = losses / losses.sum()
        worst = [at for at in np.argsort(-shares, stable=True)[:5] if shares[at] >= max(0.1, 5 / len(shares))]
        return (
            tuple((int(self.rows.numbers[at]), float(shares[at])) for at in worst)
            if shares[worst].sum() > 0.5
            else ()
        )


def area_under_curve(observed: Floats, predicted: Floats, folds: Ints) -> float | None:
    """The chance that an event is given a higher probability than a row without one, in the same fold.

    Across folds the comparison is biased: a fold with many events is predicted from rows with few.
    """
    wins, pairs = 0.0, 0
    for fold in np.unique(folds):
        events, others = (predicted[(observed == value) & (folds == fold)] for value in (1, 0))
        others.sort()
        wins += float(np.sum(others.searchsorted(events) + others.searchsorted(events, "right"))) / 2
        pairs += len(events) * len(others)
    return wins / pairs if pairs else None
