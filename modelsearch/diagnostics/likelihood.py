"""The checks of a yes/no or count model that take the place of those for normal errors."""

import numpy as np
from scipy import special

from modelsearch.diagnostics.check import SLIGHT, TOO_SLIGHT, Check, Diagnostic, Setting, obstacle
from modelsearch.fitting.likelihood import likelihood_of
from modelsearch.fitting.residuals import Residuals
from modelsearch.inference.omitted import explained
from modelsearch.options import opt

_EVENTS_PER_TERM = 10
_MILD_DISPERSION = 1.1
_MILD_ZEROS = 0.02  # As a share of the rows.


def separation(residuals: Residuals, setting: Setting) -> Check:
    rows = int(likelihood_of(residuals.solution).separated_rows.sum())
    verdict = f"{rows:,} rows are foretold without error." if rows else "Every estimate is finite."
    return Diagnostic("separation", "Separation", "rows").answered(rows, None, not rows, verdict, "")


def overdispersion(residuals: Residuals, setting: Setting) -> Check:
    """Dean and Lawless's (1989) score test of a Poisson model, or for shares of trials Pearson's test."""
    fit = likelihood_of(residuals.solution)
    diagnostic = Diagnostic("overdispersion", "Overdispersion", "Pearson χ²/df")
    if reason := obstacle(residuals):
        return diagnostic.skipped(reason)
    ratio, response, mean = fit.pearson / fit.df_residual, residuals.observed, residuals.fitted
    if fit.distribution.theta:
        return diagnostic.answered(ratio, None, True, "The negative binomial's theta allows for it.", "")
    name, kind = ("a binomial", "shares") if fit.distribution.of_trials else ("a Poisson", "counts")
    if fit.distribution.of_trials:
        p = special.chdtrc(fit.df_residual, fit.pearson)
    else:
        weights = np.ones(len(mean)) if fit.outcome.weights is None else fit.outcome.weights
        excess = weights @ ((response - mean) ** 2 - response + residuals.leverage * mean)
        p = special.ndtr(-excess / np.sqrt(2 * np.sum(np.square(weights * mean))))
    passed = p > setting.alpha or ratio <= 1
    verdict = f"The {kind} vary no more than {name[2:]} {kind} do."
    if not passed:
        verdict = (
            f"The {kind} have {ratio:,.2f} times {name}'s variance. Tests and intervals are widened for it."
        )
    advice = "" if fit.distribution.of_trials else f"{opt.distribution('negative-binomial')} models it."
    check = diagnostic.answered(ratio, p, passed, verdict, advice)
    return check.excused(TOO_SLIGHT, when=ratio < _MILD_DISPERSION)


def zeros(residuals: Residuals, setting: Setting) -> Check:
    """The number of zeros against that which the model expects."""
    fit = likelihood_of(residuals.solution)
    chances = fit.distribution.cdf(np.zeros(len(residuals.rows)), residuals.fitted)
    seen, expected = int(np.sum(residuals.observed == 0)), float(chances.sum())
    z = max(abs(seen - expected) - 0.5, 0.0) / np.sqrt(max(float(chances @ (1 - chances)), 0.25))
    p = 2 * special.ndtr(-z)
    verdict = f"{seen:,} counts are 0, where the model expects {expected:,.0f}."
    advice = "Its mean may hold, but not its chance of a 0. Zero-inflated and hurdle models are not offered."
    check = Diagnostic("zeros", "Zeros", "z").answered(
        z, p, p > setting.alpha, verdict, advice, seen=seen, expected=expected
    )
    explained_by_spread = fit.dispersion >= _MILD_DISPERSION and seen > expected
    check = check.excused("See overdispersion.", when=explained_by_spread)
    return check.excused(TOO_SLIGHT, when=abs(seen - expected) < _MILD_ZEROS * len(chances))


def link(residuals: Residuals, setting: Setting) -> Check:
    """The score test for adding the square and cube of the linear predictor, which is RESET's counterpart."""
    diagnostic = Diagnostic("reset", "Curvature (link test)", "χ²")
    fit = likelihood_of(residuals.solution)
    linear = fit.linear - residuals.solution.equation.offset(residuals.rows)
    if residuals.solution.equation.intercept is not None:
        linear = linear - np.average(linear, weights=fit.working_weights)
    linear = linear / max(np.abs(linear).max(), 1e-3)
    powers = np.array([linear**2, linear**3]) * residuals.root_weights
    size = float(np.sum(powers**2))
    powers -= (powers @ residuals.basis.T) @ residuals.basis
    gain, added = explained(powers @ powers.T, powers @ residuals.standardised, size)
    if reason := obstacle(residuals) or (not added and "the model already fits every distinct point"):
        return diagnostic.skipped(reason)
    p, share = special.chdtrc(added, gain), min(gain * fit.dispersion / residuals.solution.deviance, 1.0)
    verdict = "No curve is left in the residuals."
    if p <= setting.alpha:
        verdict = f"A curve is left in the residuals, with about {share:.0%} of the deviance."
    return diagnostic.answered(gain, p, p > setting.alpha, verdict, "", share=share).excused(
        TOO_SLIGHT, when=share < SLIGHT
    )


def events_per_term(residuals: Residuals, setting: Setting) -> Check:
    """Peduzzi's (1996) rule of ten of the rarer outcome for each term."""
    fit = likelihood_of(residuals.solution)
    events, terms = (
        fit.distribution.effective_rows(residuals.observed),
        max(len(residuals.solution.equation.products), 1),
    )
    passed = events >= _EVENTS_PER_TERM * terms
    verdict = f"{events:,} rows have the rarer outcome" + (
        ", which is enough."
        if passed
        else f"; the usual rule asks for 10 per term ({_EVENTS_PER_TERM * terms:,} here)."
    )
    diagnostic = Diagnostic("sample_size", "Sample size", "events per term")
    check = diagnostic.answered(
        events / terms, None, passed, verdict, "Odds ratios are then too far from 1. Use fewer terms."
    )
    # Vittinghoff and McCulloch (2007) found intervals to hold down to five.
    return check.excused("From 5 per term, the intervals hold.", when=2 * events >= _EVENTS_PER_TERM * terms)
