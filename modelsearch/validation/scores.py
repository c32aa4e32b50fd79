"""Held-out errors, and whether one choice clearly predicts better than another."""

from dataclasses import dataclass

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.model.residuals import long_run_covariance, newey_west_lags
from modelsearch.validation.choices import MEAN, METHOD, Choice

# A choice clearly predicts better when its RMSE is lower by this share.
_CLEAR_MARGIN = 0.02
# A more complex choice must lead a simpler one by more, since the best of many is partly luck.
_MARGIN_OVER_SIMPLER, _ERRORS_OVER_SIMPLER = 0.05, 1.0
# Standard errors by which cross-validation must contradict the chance test on whether there is a signal.
_ERRORS_AGAINST_CHANCE = 2.5
_BLOW_UP = 1.5


@dataclass(frozen=True)
class Scores:
    """Each choice's weighted squared error in each held-out row."""

    losses: dict[Choice, Floats]
    row_numbers: Ints
    serial: bool

    def rmse(self, choice: Choice) -> float | None:
        return float(np.sqrt(self.losses[choice].mean())) if choice in self.losses else None

    def r2(self, choice: Choice) -> float | None:
        """Against the mean alone in the same folds."""
        if choice not in self.losses or not self.losses[MEAN].any():
            return None
        return float(1 - self.losses[choice].mean() / self.losses[MEAN].mean())

    def leads(
        self, choice: Choice, other: Choice, errors: float = 0.0, margin: float = _CLEAR_MARGIN
    ) -> bool:
        """Whether the choice's RMSE is lower by `margin`, and its loss by this many standard errors."""
        ours, theirs = self.losses[choice], self.losses[other]
        # Between fits that are exact, the difference is rounding.
        if not ours.mean() < (1 - margin) ** 2 * theirs.mean() - 1e-20 * self.losses[MEAN].mean():
            return False
        gains = (theirs - ours) / theirs.mean()
        lags = newey_west_lags(len(gains)) if self.serial else 0
        variance = long_run_covariance((gains - gains.mean())[None, :], lags)[0, 0]
        overwhelming = ours.mean() < theirs.mean() / 16  # A quarter of the RMSE needs no test.
        return bool(gains.sum() > errors * np.sqrt(max(variance, 0.0)) or overwhelming)

    def champion(self, candidates: list[Choice], *, signal: bool) -> Choice:
        """The simplest candidate that no more complex one clearly beats; the mean if that is no worse."""
        champion = candidates[0] if candidates else MEAN
        for choice in candidates[1:]:
            if self.leads(choice, champion, _ERRORS_OVER_SIMPLER, _MARGIN_OVER_SIMPLER):
                champion = choice
        if signal:
            return MEAN if self.leads(MEAN, champion, _ERRORS_AGAINST_CHANCE) else champion
        return champion if self.leads(champion, MEAN, _ERRORS_AGAINST_CHANCE) else MEAN

    def blow_up(self, in_sample_rmse: float) -> tuple[tuple[int, float], ...]:
        """When the held-out error far exceeds the fit's: the few rows behind most of it, with their shares."""
        losses = self.losses[METHOD]
        if not in_sample_rmse or losses.mean() <= (_BLOW_UP * in_sample_rmse) ** 2:
            return ()
        shares = losses / losses.sum()
        worst = [at for at in np.argsort(-shares, stable=True)[:5] if shares[at] >= max(0.1, 5 / len(shares))]
        return (
            tuple((int(self.row_numbers[at]), float(shares[at])) for at in worst)
            if shares[worst].sum() > 0.5
            else ()
        )
