"""The wording for a yes/no or count response: its fit, ratios, deviance, calibration and ROC curve."""

from functools import partial
from math import log10
from typing import Any, ClassVar

import numpy as np

from modelsearch.families.counts import LARGEST_THETA
from modelsearch.fitted.model import Model
from modelsearch.report.document import Block, Figure, TableBlock
from modelsearch.report.families.measure import Wording, information_rows
from modelsearch.report.numbers import (
    DASH,
    alike,
    capitalised,
    count,
    fixed,
    p_clause,
    p_value,
    percent,
    significant,
)
from modelsearch.results.examined import Examined
from modelsearch.study.study import Study
from modelsearch.validation.verdict import Validation

# A ratio whose logarithm is outside these says only that the term's unit is small or large.
_LEAST_LOG, _LARGEST_LOG = 1e-3, 7.0


class LikelihoodWording(Wording):
    """As it stands, for counts."""

    misfit, explained, joint, single = "Deviance", "Deviance explained", "χ²", "z"
    restriction_test, penalised, ranked_by = "likelihood-ratio test", "deviance", explained
    beta, nested = "the coefficient per SD of its term", ("likelihood-ratio", explained, joint)
    normal_residuals, omitted_test = "", ", by the score test"
    residuals_note = (
        "These are quantile residuals: each has a seeded random part, "
        "and they are normal if the model is right."
    )
    in_place_of: ClassVar = {"SSE": "Deviance", "R²": "Usual AIC", "Adjusted R²": "Usual BIC"}
    usual_criteria = ("Usual AIC", "Usual BIC")
    ratio, multiplied, explained_in_full, own_rule = "Rate ratio", "the mean of {} is", explained, ""

    def fitted_by(self, study: Study) -> str:
        weights, exposure = study.dataset.weights, study.dataset.exposure
        text = f"maximum likelihood ({self.regression}, {study.design.distribution.link_name} link)"
        return (
            text
            + f", weighted by {weights}" * bool(weights)
            + f", with log({exposure}) as an offset" * bool(exposure)
        )

    def own_rules(self, tested_rows: int) -> tuple[list[str], list[str]]:
        return [
            "The deviance takes the place of SSE in the eight criteria. That penalises too little when events are "
            "rare, so the usual AIC and BIC are shown beside them.",
            "The global and Wald steps are likelihood-ratio tests, and coefficients are tested by z.",
            self.own_rule,
        ], []

    def statistic(self, f: float | None, df: int) -> float | None:
        return f and f * df

    def left_side(self, model: Model, outcome: str) -> str:
        return f"log E({outcome})"

    def subject(self, model: Model) -> str:
        exposure = model.equation.encoding.exposure
        return capitalised(self.regression) + (
            f" of {model.target} per unit of {exposure}" if exposure else ""
        )

    def fit_sentence(self, model: Model) -> str:
        sentences = [f"{self.subject(model)}."]
        if model.terms:
            text = (
                f"The deviance is {significant(round(model.sse, 6))} on {count(model.df_residual)} df, "
                f"{percent(model.r2, 1)} less than with no predictors"
            )
            # After a search the test would overstate the evidence.
            if (test := model.global_test) and not (model.searched or model.separated) and test.df2 is None:
                text += f"; χ²({test.df1}) = {significant(test.statistic)}, {p_clause(test.p)}"
            sentences.append(f"{text}.")
        if (dispersion := model.goodness.dispersion) > 1 and model.errors == "classical":
            sentences.append(
                f"Standard errors allow for a dispersion of {significant(dispersion, 3)} "
                f"(quasi-{'binomial' if model.distribution.of_trials else 'Poisson'})."
            )
        return " ".join(sentences)

    def ratio_columns(self, model: Model) -> tuple[str, dict[str, list[str]]]:
        """For 1 more of each term or, where that says nothing, for about its SD more."""
        cells = {row.term: [DASH, DASH] for row in model.coefficients}
        for row in model.coefficients[model.equation.intercept is not None :]:
            if row.ci_low is None or row.ci_high is None:
                continue
            logs, step = np.array([row.estimate, row.ci_low, row.ci_high]), 1.0
            if row.standardised and not _LEAST_LOG < abs(logs).max() < _LARGEST_LOG:
                step = 10.0 ** round(log10(row.standardised / row.estimate))
                step = min(step, 1.0) if abs(logs).max() > 1 else step
            ratios = np.exp(np.clip(logs * step, -700, 700)).tolist()
            ordinary = abs(logs * step).max() < _LARGEST_LOG and ratios[2] < 20 * ratios[1]
            ratio, low, high = alike(*ratios) if ordinary else (f"{value:.3g}" for value in ratios)
            cells[row.term] = [ratio if step == 1 else f"{ratio} per {step:,g}", f"{low} to {high}"]
        return self.ratio, cells

    def fit_rows(self, examined: Examined) -> list[list[str]]:
        model = examined.model
        return [
            ["Null deviance", fixed(model.goodness.null_deviance, 2)],
            ["Deviance", fixed(model.sse, 2)],
            [self.explained_in_full, fixed(model.r2, 4)],
            *information_rows(examined.statistics),
            *self.own_rows(examined),
        ]

    def own_rows(self, examined: Examined) -> list[list[str]]:
        return [["Pearson χ²/df", fixed(examined.model.goodness.pearson / examined.model.df_residual, 3)]]

    def term_tables(self, examined: Examined, interval: str) -> list[Block]:
        model = examined.model
        rows = [
            [test.term, fixed(test.deviance, 2), count(test.df), fixed(test.chi_squared, 2), p_value(test.p)]
            for test in examined.term_tests
        ]
        caption = "Analysis of deviance by term (type II: each after all terms that do not contain it)."
        caption += " χ² is the deviance over the dispersion." * (model.goodness.dispersion > 1)
        ignored = "the search" if model.searched else "groups" if model.clusters else None
        caption += f" These likelihood-ratio tests do not allow for {ignored}." if ignored else ""
        deviance = [TableBlock(caption, ["Term", "Deviance", "df", "χ²", "p"], rows)] if rows else []
        return [*([self._ratio_table(model, interval)] if model.ratios else []), *deviance]

    def _ratio_table(self, model: Model, interval: str) -> Block:
        cells, what = self.ratio_columns(model)[1], self.multiplied.format(model.target)
        caption = (
            f"{self.ratio}s: by how much {what} multiplied when one term rises by 1, or by the step shown"
        )
        columns = [column for predictor in model.equation.encoding.predictors for column in predictor.columns]
        if len(set(columns)) < len(columns) or max(map(len, model.equation.products)) > 1:
            caption += ". Terms that share a predictor cannot change alone, so read those under Effects"
        return TableBlock(
            caption, ["Term", self.ratio, interval], [[term, *cells[term]] for term in model.terms]
        )

    def fitted_figures(self, examined: Examined, outcome: str, sample: str) -> list[Block]:
        return [*super().fitted_figures(examined, outcome, sample), _calibration(examined, outcome)]

    def record(self, model: Model) -> dict[str, Any]:
        fit, information = model.goodness, model.information
        separation = {name: getattr(fit, name) for name in ("separating", "separated_rows", "unbounded")}
        return {
            **{name: getattr(information, name) for name in ("log_likelihood", "aic", "bic")},
            **{name: getattr(fit, name) for name in ("deviance", "null_deviance", "dispersion")},
            "theta": model.distribution.theta,
            "ratios": [ratio._asdict() for ratio in model.ratios],
            "separation": separation if model.separated else None,
        }


class PoissonWording(LikelihoodWording):
    regression, own_rule = "Poisson regression", "Each test allows for the dispersion, where that is above 1."


class NegativeBinomialWording(LikelihoodWording):
    regression = "negative binomial regression"
    own_rule = "Models are compared at one theta, and each is then reported at its own."

    def subject(self, model: Model) -> str:
        spread = (theta := model.distribution.theta or LARGEST_THETA) < LARGEST_THETA / 2
        return super().subject(model) + (
            f", with theta {significant(theta)}" if spread else ", as narrow as a Poisson"
        )

    def own_rows(self, examined: Examined) -> list[list[str]]:
        theta = significant(examined.model.distribution.theta)
        return [*super().own_rows(examined), ["Theta, where the variance is mean + mean²/theta", theta]]


class LogisticWording(LikelihoodWording):
    regression, own_rule = "logistic regression", "Rows per term are counted in the rarer outcome."
    ratio, multiplied, error, total_unit = (
        "Odds ratio",
        "the odds of the event are",
        "log loss",
        ", in events,",
    )
    explained_in_full, share_of = "Deviance explained (McFadden's R²)", " of itself"

    def mean_name(self, outcome: str) -> str:
        return outcome

    def left_side(self, model: Model, outcome: str) -> str:
        return f"logit {outcome}"

    def subject(self, model: Model) -> str:
        share = model.inputs.column(model.target).mean
        return (
            f"{capitalised(self.regression)}: the event is {model.target} = {model.classes[1]}, in "
            f"{count(share * model.rows)} of {count(model.rows)} rows ({percent(share, 1)})"
        )

    def own_rows(self, examined: Examined) -> list[list[str]]:
        return [["AUC on the fitted rows", fixed(examined.roc.auc, 4)]]

    def fitted_figures(self, examined: Examined, outcome: str, sample: str) -> list[Block]:
        from modelsearch.report.figures.calibration import roc_plot

        caption = f"ROC curve on the fitted rows, with an AUC of {fixed(examined.roc.auc, 3)}"
        return [_calibration(examined, outcome), Figure("roc.png", caption, partial(roc_plot, examined.roc))]

    def held_out_columns(self, validation: Validation, label: str) -> dict[str, str]:
        return {
            "Log loss": significant(validation.log_loss(label)),
            "AUC": fixed(validation.auc(label), 3),
            "Brier score": significant((validation.scores.rmse(label) or 0.0) ** 2),
            "R²": fixed(validation.scores.r2(label), 4),
        }


class ProportionWording(LikelihoodWording):
    regression, own_rule = "logistic regression", PoissonWording.own_rule
    ratio, multiplied, residuals_note = "Odds ratio", "the odds of {} are", "These are Pearson's residuals."

    def fitted_by(self, study: Study) -> str:
        return f"maximum likelihood (binomial regression, logit link), with the trials in {study.dataset.weights}"

    def left_side(self, model: Model, outcome: str) -> str:
        return f"logit({outcome})"

    def subject(self, model: Model) -> str:
        return f"Logistic regression of {model.target} out of {model.equation.encoding.weights}"


class FirthWording(LogisticWording):
    regression = "logistic regression by Firth's method"

    def fitted_by(self, study: Study) -> str:
        weights = f", weighted by {study.dataset.weights}" * bool(study.dataset.weights)
        return f"Firth's (1993) penalised likelihood (logistic regression, logit link){weights}"


def _calibration(examined: Examined, outcome: str) -> Block:
    from modelsearch.report.figures.calibration import calibration_plot

    caption = (
        f"Calibration: observed against fitted {outcome} in bins of about equal size. If the model is right, about "
        "95% of the bars cross the line"
    )
    draw = partial(calibration_plot, examined.calibration, outcome, examined.model.equation.link.limits)
    return Figure("calibration.png", caption, draw)
