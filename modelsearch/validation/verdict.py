"""What the chance tests and cross-validation say together."""

from dataclasses import dataclass

from modelsearch.arrays import Ints
from modelsearch.experiments.analysis import Experiment
from modelsearch.fitted.estimates import Verdict
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.validation.chance import CHANCE_LEVEL, ChanceTest
from modelsearch.validation.lead import Contest
from modelsearch.validation.scores import (
    LEAD,
    MEAN,
    METHOD,
    PLAIN,
    SECOND,
    STANDARD,
    Scores,
    area_under_curve,
)


@dataclass(frozen=True, repr=False)
class Validation:
    """Errors are in the response's own units. Figures without `best` in their name are of the model to use.

    `chance` is the test of the method's winner, and `model_chance_p` that of both searches together.
    `lead` is the label of the one that gave the model to use.
    """

    chance: ChanceTest | None
    model_chance_p: float
    lead: str
    scores: Scores
    fold_numbers: Ints  # Of the rows in `scores`.
    fewest_training_rows: int
    holdout: float | None
    rmse: float
    r2: float
    separating: tuple[str, ...]  # What the second search barred, since it separates the outcomes.
    chosen: dict[str, float]  # How often the second search's descents used each column.
    experiment: Experiment | None
    treated: bool  # Whether the question is a treatment's effect.
    without_outliers: bool  # Whether the scores leave out rows to which a robust fit gave no weight.

    @property
    def folds(self) -> int:
        return int(self.fold_numbers.max()) + 1

    @property
    def chance_p(self) -> float | None:
        return self.chance.p if self.chance else None

    @property
    def signal(self) -> bool:
        return self.model_chance_p <= CHANCE_LEVEL * (1 + 1e-9)

    @property
    def cv_rmse(self) -> float | None:
        return self.scores.rmse(LEAD)

    @property
    def cv_r2(self) -> float | None:
        return self.scores.r2(LEAD)

    @property
    def cv_log_loss(self) -> float | None:
        return self.log_loss(LEAD)

    @property
    def cv_auc(self) -> float | None:
        return self.auc(LEAD)

    def log_loss(self, label: str) -> float | None:
        return self.scores.loss(label) if self.scores.distribution.binary else None

    def auc(self, label: str) -> float | None:
        if not self.scores.distribution.binary or label not in self.scores.predictions:
            return None
        return area_under_curve(self.scores.observed, self.scores.predictions[label], self.fold_numbers)

    @property
    def best_cv_rmse(self) -> float | None:
        return self.scores.rmse(METHOD)

    @property
    def baseline_cv_rmse(self) -> float | None:
        return self.scores.rmse(PLAIN)

    @property
    def mean_cv_rmse(self) -> float | None:
        return self.scores.rmse(MEAN)

    @property
    def nearer_than_plain(self) -> float | None:
        """Where plain regression has a far lower RMSE but loses on most rows: the share of those."""
        scores = self.scores
        if self.lead not in (METHOD, SECOND) or PLAIN not in scores.losses or scores.distribution.binary:
            return None
        share = scores.share_nearer(LEAD, PLAIN)
        return share if share > 0.5 and Contest.against_plain().leader(scores) == PLAIN else None

    @property
    def blow_up(self) -> tuple[tuple[int, float], ...]:
        return self.scores.blow_up(self.rmse)

    @property
    def verdict(self) -> Verdict:
        """On the model to use. The chance test's p is left out, since it would be read as the model's."""
        if self.treated:
            return Verdict(False, "This model estimates a treatment's effect, and was not chosen to predict.")
        if self.lead == STANDARD:
            return Verdict(False, "The experiment shows an effect, even allowing for all that were tested.")
        if not self.signal:
            subject = "No model beats" if self.lead == MEAN else "This model does not beat"
            return Verdict(True, f"{subject} chance: a search of noise often does as well.")
        if self.lead == MEAN:
            return Verdict(True, "The predictors carry some signal, but no term is clear enough to keep.")
        real = "This model beats chance"
        if self.fewest_training_rows < FEWEST_ROWS:
            return Verdict(True, f"{real}, but there are too few rows to test how it predicts.")
        if not self.scores.leads(LEAD, MEAN):
            return Verdict(True, f"{real}, but it predicts new rows no better than the mean alone.")
        return Verdict(False, f"{real}, and predicts new rows better than the mean alone.")

    @property
    def best_verdict(self) -> Verdict:
        """On the method's winner."""
        if self.lead == METHOD or self.chance is None:
            return self.verdict
        if not self.signal:
            return Verdict(True, f"This is the method's winner. {self.verdict.text}")
        better = "predicts new rows better" if self.scores.leads(LEAD, METHOD) else "is the one to use"
        return Verdict(
            True, f"This is the method's winner, but the report's own model (model.json) {better}."
        )
