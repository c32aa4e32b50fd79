"""Whether the residuals depend on the order of the rows."""

import numpy as np
from scipy import special

from modelsearch.diagnostics.check import SLIGHT, TOO_SLIGHT, Check, Diagnostic, Setting, obstacle
from modelsearch.fitting.residuals import Residuals, durbin_watson_score
from modelsearch.options import opt

# An autocorrelation below this changes a standard error by under 5%.
_MILD_CORRELATION = 0.05


def randomness(residuals: Residuals, setting: Setting) -> Check:
    diagnostic = Diagnostic("randomness", "Randomness (trend in row order)", "T")
    if reason := obstacle(residuals):
        return diagnostic.skipped(reason)
    count = len(residuals.rows)
    position = np.arange(count) - (count - 1) / 2
    values = residuals.standardised - residuals.standardised.mean()
    r = float(position @ values / (np.sqrt((position @ position) * (values @ values)) or 1.0))
    t = r * np.sqrt((count - 2) / max(1 - r * r, 1e-300))
    p = 2 * special.stdtr(count - 2, -abs(t))
    verdicts = (
        "The residuals show no trend.",
        f"The residuals {'rise' if r > 0 else 'fall'} with the row order.",
    )
    check = diagnostic.answered(
        t,
        p,
        p > setting.alpha,
        verdicts[bool(p <= setting.alpha)],
        _advice(f"add {opt.trend}", setting.timed),
        r=r,
    )
    return check.excused(TOO_SLIGHT, when=r * r < SLIGHT)


def runs(residuals: Residuals, setting: Setting) -> Check:
    diagnostic = Diagnostic("runs", "Runs of signs", "z")
    above = residuals.weighted >= 0
    count, positive = len(above), int(above.sum())
    pairs = 2.0 * positive * (count - positive)
    if reason := _obstacle(residuals) or (pairs <= count and "nearly all residuals have one sign"):
        return diagnostic.skipped(reason)
    observed = 1 + int(np.count_nonzero(above[1:] != above[:-1]))
    z = (observed - 1 - pairs / count) / np.sqrt(pairs * (pairs - count) / (count**2 * (count - 1.0)))
    p = 2 * special.ndtr(-abs(z))
    manner = "at random" if p > setting.alpha else f"too {'rarely' if z < 0 else 'often'}"
    advice = _advice(f"add {opt.errors('newey-west')}", setting.timed)
    check = diagnostic.answered(
        z, p, p > setting.alpha, f"The residuals change sign {manner}.", advice, runs=observed
    )
    return check.excused(TOO_SLIGHT, when=abs(z) / np.sqrt(count) < _MILD_CORRELATION)


def durbin_watson(residuals: Residuals, setting: Setting) -> Check:
    diagnostic = Diagnostic("durbin_watson", "Autocorrelation (Durbin-Watson)", "d")
    if reason := _obstacle(residuals):
        return diagnostic.skipped(reason)
    d, z = durbin_watson_score(residuals)
    p = 2 * special.ndtr(-abs(z))
    manner = "are unrelated" if p > setting.alpha else "are alike" if z < 0 else "alternate"
    advice = _advice(f"add {opt.errors('newey-west')}", setting.timed)
    check = diagnostic.answered(d, p, p > setting.alpha, f"Neighbouring residuals {manner}.", advice)
    return check.excused(TOO_SLIGHT, when=abs(1 - d / 2) < _MILD_CORRELATION)


def _obstacle(residuals: Residuals) -> str | None:
    if residuals.absorbed and 20 * residuals.absorbed.count > len(residuals.rows):
        return "the intercepts of small groups tie their residuals together"
    return obstacle(residuals)


def _advice(step: str, timed: bool) -> str:
    return f"{step.capitalize()}." if timed else f"If the rows are in time order, name {opt.time} and {step}."
