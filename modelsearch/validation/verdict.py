"""Running the chance test and cross-validation on a search's winner, and what they say together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from modelsearch.engine.workers import Workers
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.model.fitted import Verdict
from modelsearch.options import SearchOptions
from modelsearch.procedures.procedure import Procedure, RerunError, Sample
from modelsearch.procedures.selection import Candidate, Selection
from modelsearch.validation.chance import ChanceTest, run_chance_test
from modelsearch.validation.folds import fitter_of, held_out_predictions, observed, predictions_of
from modelsearch.validation.recommendation import Recommendation, Rivals
from modelsearch.validation.resampling import Resampling, choose_resampling
from modelsearch.validation.scores import MEAN, METHOD, PLAIN, Scores
from modelsearch.validation.stability import Stability, bootstrap


@dataclass(frozen=True)
class Validation:
    """Errors are on the response's original scale."""

    chance: ChanceTest | None
    scores: Scores
    folds: int
    fewest_training_rows: int
    holdout: float | None
    resampling: Resampling
    rmse: float
    r2: float
    blow_up: tuple[tuple[int, float], ...]
    plain_ruled_out: bool
    recommendation: Recommendation | None

    @property
    def chance_p(self) -> float | None:
        return self.chance.p if self.chance else None

    @property
    def cv_rmse(self) -> float | None:
        return self.scores.rmse(METHOD)

    @property
    def cv_r2(self) -> float | None:
        return self.scores.r2(METHOD)

    @property
    def baseline_cv_rmse(self) -> float | None:
        return self.scores.rmse(PLAIN)

    @property
    def mean_cv_rmse(self) -> float | None:
        return self.scores.rmse(MEAN)

    @property
    def verdict(self) -> Verdict:
        """On the winner."""
        if self.chance is None:
            return Verdict(True, "No model was found.")
        p = f"chance p = {self.chance.p:.3g}"
        if not self.chance.passed:
            return Verdict(
                True, f"This model does not beat chance ({p}): a search of noise often does as well."
            )
        if not self.chance.as_good:
            p += f", better than all {self.chance.shuffles} shuffles"
        real = f"This model beats chance ({p})"
        if self.recommendation:
            return Verdict(True, f"{real}, but {self.recommendation.label} predicts new rows better.")
        if self.fewest_training_rows < FEWEST_ROWS:
            return Verdict(True, f"{real}, but there are too few rows to test how it predicts.")
        if not self.scores.leads(METHOD, MEAN):
            return Verdict(True, f"{real}, but the search predicts new rows no better than the mean alone.")
        if self.plain_ruled_out and self.scores.leads(PLAIN, METHOD):
            return Verdict(
                False, f"{real}. Plain regression predicts better, but breaks --keep, --sign or --vif."
            )
        return Verdict(False, f"{real}, and no other model clearly predicts new rows better.")


class Reruns(NamedTuple):
    """`skipped` says why something that was asked for is absent."""

    validation: Validation | None = None
    stability: Stability | None = None
    skipped: str | None = None
    interrupted: bool = False


def rerun(
    procedure: Procedure,
    sample: Sample,
    selection: Selection,
    options: SearchOptions,
    time: str | None,
    workers: Workers,
) -> Reruns:
    """Repeat the procedure on shuffles, folds and resamples, as far as the options ask."""
    wanted, winner, encoding = options.validate or options.bootstrap, selection.winner, sample.design.encoding
    if selection.stopped or not wanted:
        skipped = "the exact search was stopped, so it cannot be repeated alike" if wanted else None
        return Reruns(skipped=skipped, interrupted=selection.stopped == "interrupt")
    rivals = Rivals(procedure, sample, selection.ordinary, winner, workers)
    validation = stability = None
    try:
        resampling = choose_resampling(
            options.seed, time, sample.design.response, rivals.residuals(), series=options.series
        )
        if options.validate:
            validation = _validate(procedure, sample, winner, rivals, options, resampling, workers)
        if options.bootstrap:
            best = [str(encoding.term(product)) for product in winner.products] if winner else []
            stability = bootstrap(procedure, sample, best, options.bootstrap, resampling, workers)
    except RerunError as error:
        return Reruns(validation, skipped=str(error))
    except KeyboardInterrupt:
        if not procedure.interruptible:
            raise
        return Reruns(validation, skipped="it was interrupted", interrupted=True)
    return Reruns(validation, stability)


def _validate(
    procedure: Procedure,
    sample: Sample,
    winner: Candidate | None,
    rivals: Rivals,
    options: SearchOptions,
    resampling: Resampling,
    workers: Workers,
) -> Validation:
    rows, response, weights = sample.rows, observed(sample), sample.design.weights
    chance = (
        run_chance_test(procedure, sample, winner.score, options.shuffles, resampling, workers)
        if winner
        else None
    )
    folds = resampling.folds(rows, options.folds, options.holdout)
    held = folds >= 0
    weights = np.ones(len(rows)) if weights is None else weights / weights.mean()
    losses = {
        label: (weights * (response - values) ** 2)[held]
        for label, values in held_out_predictions(rivals.learners, rows, resampling, folds, workers).items()
        if not np.isnan(values[held]).any()
    }
    scores = Scores(losses, rows.numbers[held], resampling)
    solution = fitter_of(sample).solve(winner.products if winner else ())
    errors = response - predictions_of(solution.equation, rows)
    square = float(np.mean(weights * errors**2)) if solution.sse else 0.0
    total = float(np.mean(weights * (response - np.average(response, weights=weights)) ** 2))
    return Validation(
        chance=chance,
        scores=scores,
        folds=int(folds.max()) + 1,
        fewest_training_rows=int(resampling.training(folds, 0).sum()),
        plain_ruled_out=PLAIN in losses and not rivals.plain_is_allowed,
        holdout=options.holdout,
        resampling=resampling,
        rmse=square**0.5,
        r2=1 - square / total,
        blow_up=scores.blow_up(square**0.5),
        recommendation=rivals.recommend(scores, signal=bool(chance and chance.passed)),
    )
