"""What a report says of a yes/no or count model: its fit, ratios, deviance, calibration and ROC curve."""

from math import log10

import numpy as np

from modelsearch.glm.distributions import LARGEST_THETA, NegativeBinomial
from modelsearch.model.fitted import Model
from modelsearch.report.document import Block, Figure, TableBlock
from modelsearch.report.numbers import DASH, alike, count, fixed, p_clause, p_value, percent, significant
from modelsearch.report.vocabulary import capitalised, outcome_name, ratio_name, regression_name
from modelsearch.results.study import Examined

# A ratio whose logarithm is outside these says only that the term's unit is small or large.
_LEAST_LOG, _LARGEST_LOG = 1e-3, 7.0


def fit_sentence(model: Model) -> str:
    assert model.likelihood is not None
    subject = capitalised(regression_name(model.distribution))
    if model.classes:
        share = model.inputs.column(model.target).mean
        subject += (
            f": the event is {model.target} = {model.classes[1]}, in {count(share * model.rows)} of "
            f"{count(model.rows)} rows ({percent(share, 1)})"
        )
    elif exposure := model.equation.encoding.exposure:
        subject += f" of {model.target} per unit of {exposure}"
    if isinstance(distribution := model.distribution, NegativeBinomial):
        spread = distribution.theta < LARGEST_THETA / 2
        subject += f", with theta {significant(distribution.theta)}" if spread else ", as narrow as a Poisson"
    sentences = [f"{subject}."]
    if model.terms:
        text = (
            f"The deviance is {significant(round(model.sse, 6))} on {count(model.df_residual)} df, "
            f"{percent(model.r2, 1)} less than with no predictors"
        )
        # After a search the test would overstate the evidence.
        if (test := model.global_test) and not (model.searched or model.separated) and test.df2 is None:
            text += f"; χ²({test.df1}) = {significant(test.statistic)}, {p_clause(test.p)}"
        sentences.append(f"{text}.")
    if (dispersion := model.likelihood.dispersion) > 1 and model.errors == "classical":
        sentences.append(
            f"Standard errors allow for a dispersion of {significant(dispersion, 3)} (quasi-Poisson)."
        )
    return " ".join(sentences)


def ratio_cells(model: Model) -> dict[str, list[str]]:
    """For each term, its ratio and the interval: for 1 more or, where that says nothing, for about its SD more."""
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
    return cells


def ratio_table(model: Model, interval: str) -> list[Block]:
    if not model.ratios:
        return []
    cells, name = ratio_cells(model), ratio_name(model)
    what = "the odds of the event are" if name.startswith("Odds") else f"the mean of {model.target} is"
    caption = f"{name}s: by how much {what} multiplied when one term rises by 1, or by the step shown"
    encoding = model.equation.encoding
    columns = [column for predictor in encoding.predictors for column in predictor.columns]
    if len(set(columns)) < len(columns) or max(map(len, model.equation.products)) > 1:
        caption += ". Terms that share a predictor cannot change alone, so read those under Effects"
    return [TableBlock(caption, ["Term", name, interval], [[term, *cells[term]] for term in model.terms])]


def fit_table(examined: Examined) -> list[Block]:
    model, statistics = examined.model, examined.statistics
    assert model.likelihood is not None
    rows = [
        ["Rows", count(model.rows)],
        ["Null deviance", fixed(model.total_squares, 2)],
        ["Deviance", fixed(model.sse, 2)],
        ["Deviance explained" + (" (McFadden's R²)" if examined.roc else ""), fixed(model.r2, 4)],
        ["Log-likelihood", fixed(statistics.log_likelihood, 2)],
        ["AIC", fixed(statistics.aic, 2)],
        ["AICc", fixed(statistics.aicc, 2)],
        ["BIC", fixed(statistics.bic, 2)],
    ]
    if examined.roc:
        rows.append(["AUC on the fitted rows", fixed(statistics.auc, 4)])
    else:
        rows.append(["Pearson χ²/df", fixed(model.likelihood.pearson / model.df_residual, 3)])
    if isinstance(model.distribution, NegativeBinomial):
        rows.append(
            ["Theta, where the variance is mean + mean²/theta", significant(model.distribution.theta)]
        )
    caveat = (
        " These figures take the terms as given, and do not allow for the search." if model.searched else ""
    )
    return [TableBlock(f"Fit of {model.response}.{caveat}", ["Statistic", "Value"], rows)]


def deviance_table(examined: Examined) -> list[Block]:
    model, tests = examined.model, examined.deviance_tests
    if not tests:
        return []
    rows = [
        [test.term, fixed(test.deviance, 2), count(test.df), fixed(test.chi_squared, 2), p_value(test.p)]
        for test in tests
    ]
    caption = "Analysis of deviance by term (type II: each after all terms that do not contain it)."
    if model.likelihood and model.likelihood.dispersion > 1:
        caption += " χ² is the deviance over the dispersion."
    ignored = "the search" if model.searched else "groups" if model.clusters else None
    caption += f" These likelihood-ratio tests do not allow for {ignored}." if ignored else ""
    return [TableBlock(caption, ["Term", "Deviance", "df", "χ²", "p"], rows)]


def fitted_figures(examined: Examined) -> list[Block]:
    from modelsearch.report.figures import calibration as plots

    name = outcome_name(examined.model)
    caption = (
        f"Calibration: observed against fitted {name} in bins of about equal size. If the model is right, about "
        "95% of the bars cross the line"
    )
    blocks: list[Block] = [
        Figure(
            "calibration.png",
            caption,
            plots.calibration_plot(examined.calibration, name, examined.model.equation.limits),
        )
    ]
    if roc := examined.roc:
        caption = f"ROC curve on the fitted rows, with an AUC of {fixed(roc.auc, 3)}"
        blocks.append(Figure("roc.png", caption, plots.roc_plot(roc)))
    return blocks
