"""Held-out errors, and whether one choice clearly predicts better than another."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.data.rows import Rows
from modelsearch.validation.resampling import Resampling

LEAD, METHOD, SECOND = "the model to use", "the method's winner", "the second search"
# Only prediction intervals use this one.
SAME_SCALE = "the second search, on the scale that it chose for all rows"
MEAN, PLAIN = "the mean alone", "plain regression"
# A choice clearly predicts better when its RMSE is lower by this share.
_CLEAR_MARGIN = 0.02
_BLOW_UP = 1.5


@dataclass(frozen=True)
class Scores:
    """Under each choice's label, its weighted squared error in each held-out row."""

    losses: dict[str, Floats]
    rows: Rows
    resampling: Resampling

    def among(self, positions: Ints) -> "Scores":
        losses = {choice: values[positions] for choice, values in self.losses.items()}
        return Scores(losses, self.rows.take(positions), self.resampling)

    def rmse(self, choice: str) -> float | None:
        return float(np.sqrt(self.losses[choice].mean())) if choice in self.losses else None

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
        variance = self.resampling.variance_of_sum(self.rows, gains - gains.mean())
        overwhelming = ours.mean() < theirs.mean() / 16  # A quarter of the RMSE needs no test.
        return bool(gains.sum() > errors * np.sqrt(variance) or overwhelming)

    def blow_up(self, in_sample_rmse: float) -> tuple[tuple[int, float], ...]:
        """When the held-out error far exceeds the fit's: the few rows behind most of it, with their shares."""
        losses = self.losses[LEAD]
        if not in_sample_rmse or losses.mean() <= (_BLOW_UP * in_sample_rmse) ** 2:
            return ()
        shares = losses / losses.sum()
        worst = [at for at in np.argsort(-shares, stable=True)[:5] if shares[at] >= max(0.1, 5 / len(shares))]
        return (
            tuple((int(self.rows.numbers[at]), float(shares[at])) for at in worst)
            if shares[worst].sum() > 0.5
            else ()
        )
