"""Running the chance test and cross-validation on a search's winner, and what they say together."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from modelsearch.design.encoding import Product
from modelsearch.engine.workers import Workers
from modelsearch.method.rules import FEWEST_ROWS
from modelsearch.method.steering import forced_products, signed_slopes
from modelsearch.model.checks.order import durbin_watson_score, is_sorted
from modelsearch.model.fitted import Verdict
from modelsearch.model.residuals import Residuals
from modelsearch.procedures.procedure import Winner
from modelsearch.validation.chance import ChanceTest, default_shuffles, run_chance_test
from modelsearch.validation.choices import CENTRED, MEAN, METHOD, PLAIN, Choice, Chooser, choices_for
from modelsearch.validation.folds import held_out_predictions, make_folds
from modelsearch.validation.scores import Scores

# Durbin-Watson this far below its mean: autocorrelated, one-sided at 1%.
_AUTOCORRELATED_Z = -2.326
# Standard errors by which a model must lead the winner if all it does is add terms to it.
_ERRORS_TO_ADD_TERMS = 1.0


@dataclass(frozen=True)
class Validation:
    """Errors are on the response's original scale. `serial` gives the reason for serial resampling."""

    chance: ChanceTest | None
    scores: Scores
    folds: int
    fewest_training_rows: int
    holdout: float | None
    serial: str | None
    rmse: float
    r2: float
    blow_up: tuple[tuple[int, float], ...]
    plain_ruled_out: bool
    recommendation: Choice | None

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


class Judge:
    """Holds the searches of all the rows, plain and centred, so that neither is run twice."""

    def __init__(
        self,
        chooser: Chooser,
        winner: Winner | None,
        time: str | None,
        seed: int,
        workers: Workers,
        *,
        series: bool,
    ) -> None:
        self._chooser, self._winner, self._time, self._seed, self._workers = (
            chooser,
            winner,
            time,
            seed,
            workers,
        )
        self._may_be_series = series
        self._choices = choices_for(chooser.procedure, chooser.design)
        self._products = winner.products if winner else ()

    @cached_property
    def serial(self) -> str | None:
        """Why the rows are taken as a series, if they are."""
        if not self._may_be_series:
            return None
        if self._time:
            return f"the rows are in order of {self._time}"
        if is_sorted(self._chooser.design.response) or not _autocorrelated(self._chooser, self._products):
            return None
        # A curve that only centring can find leaves smooth residuals too, in a file sorted by its predictor.
        if CENTRED in self._choices and not _autocorrelated(
            self._centred, self._centred.choose(CENTRED) or ()
        ):
            return None
        return "neighbouring residuals are alike"

    def chooser_for(self, choice: Choice) -> Chooser:
        return self._centred if choice == CENTRED else self._chooser

    def validate(self, shuffles: int | None, fold_count: int, holdout: float | None) -> Validation:
        procedure, design, rows = self._chooser.procedure, self._chooser.design, self._chooser.rows
        serial, chance = self.serial is not None, None
        if self._winner:
            most = shuffles or default_shuffles(procedure, self._chooser.outcome.task)
            chance = run_chance_test(
                procedure, design, self._winner, most, self._seed, self._workers, serial=serial
            )
        folds = make_folds(rows, fold_count, holdout, self._seed, self._time, forward=serial)
        held = folds.fold >= 0
        observed = rows.columns[design.encoding.response.columns[0]]
        weights = np.ones(len(rows)) if design.weights is None else design.weights / design.weights.mean()
        predictions = held_out_predictions(procedure, rows, folds, self._choices, self._workers)
        losses = {
            choice: (weights * (observed - values) ** 2)[held]
            for choice, values in zip(self._choices, predictions, strict=True)
            if not np.isnan(values[held]).any()
        }
        scores = Scores(losses, rows.numbers[held], serial)
        solution = self._chooser.fitter.solve(self._products)
        fitted = solution.equation.mean_response(solution.equation.linear(rows))
        fitted = np.where(np.isfinite(fitted), fitted, solution.equation.ceiling)
        square = float(np.mean(weights * (observed - fitted) ** 2)) if solution.sse else 0.0
        total = float(np.mean(weights * (observed - np.average(observed, weights=weights)) ** 2))
        return Validation(
            chance=chance,
            scores=scores,
            folds=folds.count,
            fewest_training_rows=int(folds.training(0).sum()),
            plain_ruled_out=PLAIN in losses and not self._plain_is_allowed,
            holdout=holdout,
            serial=self.serial,
            rmse=square**0.5,
            r2=1 - square / total,
            blow_up=scores.blow_up(square**0.5),
            recommendation=self._recommend(scores, signal=bool(chance and chance.passed)),
        )

    @cached_property
    def _centred(self) -> Chooser:
        return Chooser(self._chooser.procedure.centred(), self._chooser.rows, self._workers)

    def _recommend(self, scores: Scores, *, signal: bool) -> Choice | None:
        candidates = [choice for choice in scores.losses if choice not in (METHOD, MEAN)]
        if PLAIN in candidates and not self._plain_is_allowed:
            candidates.remove(PLAIN)
        while True:
            champion = scores.champion(candidates, signal=signal)
            if not (scores.leads(champion, METHOD) if self._winner else champion != MEAN):
                return None
            if champion == MEAN:
                return None if self._chooser.procedure.plan.steering.keep else MEAN
            products = self.chooser_for(champion).choose(champion)
            if products:
                return champion if self._improves_on_winner(scores, champion, products) else None
            candidates.remove(champion)

    def _improves_on_winner(self, scores: Scores, champion: Choice, products: tuple[Product, ...]) -> bool:
        """A search can predict badly in the folds and still, on all rows, choose what a sounder one does."""
        if not self._winner:
            return True
        if products == self._products and (champion != CENTRED or max(map(len, products)) == 1):
            return False
        alike = [c for c in scores.losses if c.kind == "family" and self._chooser.choose(c) == self._products]
        errors = _ERRORS_TO_ADD_TERMS if set(products) > set(self._products) else 0.0
        return all(scores.leads(champion, choice, errors) for choice in (METHOD, *alike))

    @cached_property
    def _plain_is_allowed(self) -> bool:
        """A recommendation must keep to what the user asked of every model."""
        design, steering = self._chooser.design, self._chooser.procedure.plan.steering
        products = self._chooser.choose(PLAIN) or ()
        if not set(forced_products(steering, design.encoding)) <= set(products):
            return False
        if not (steering.signs or steering.vif):
            return True
        solution = self._chooser.fitter.solve(products)
        effects = signed_slopes(steering, design, products) @ solution.equation.parameters[1:]
        return bool((effects >= 0).all() and solution.inflation_factors.max() <= (steering.vif or np.inf))


def _autocorrelated(chooser: Chooser, products: tuple[Product, ...]) -> bool:
    residuals = Residuals.of(chooser.fitter.solve(products), chooser.design, chooser.rows)
    return (
        bool(residuals.solution.sse)
        and residuals.freedom > 2
        and durbin_watson_score(residuals)[1] < _AUTOCORRELATED_Z
    )
