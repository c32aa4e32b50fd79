"""Whether the residuals depend on the order of the rows."""

import numpy as np
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.model.checks.check import SLIGHT, TOO_SLIGHT, Check, Diagnostic, obstacle
from modelsearch.model.residuals import Residuals
from modelsearch.options import opt

# An autocorrelation below this changes a standard error by under 5%.
_MILD_CORRELATION = 0.05


def is_sorted(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def randomness(residuals: Residuals, alpha: float, timed: bool) -> Check:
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
        t, p, p > alpha, verdicts[bool(p <= alpha)], _advice(f"add {opt.trend}", timed), r=r
    )
    return check.excused(TOO_SLIGHT, when=r * r < SLIGHT)


def runs(residuals: Residuals, alpha: float, timed: bool) -> Check:
    diagnostic = Diagnostic("runs", "Runs of signs", "z")
    above = residuals.weighted >= 0
    count, positive = len(above), int(above.sum())
    pairs = 2.0 * positive * (count - positive)
    if reason := _obstacle(residuals) or (pairs <= count and "nearly all residuals have one sign"):
        return diagnostic.skipped(reason)
    observed = 1 + int(np.count_nonzero(above[1:] != above[:-1]))
    z = (observed - 1 - pairs / count) / np.sqrt(pairs * (pairs - count) / (count**2 * (count - 1.0)))
    p = 2 * special.ndtr(-abs(z))
    manner = "at random" if p > alpha else f"too {'rarely' if z < 0 else 'often'}"
    advice = _advice(f"add {opt.errors('newey-west')}", timed)
    check = diagnostic.answered(
        z, p, p > alpha, f"The residuals change sign {manner}.", advice, runs=observed
    )
    return check.excused(TOO_SLIGHT, when=abs(z) / np.sqrt(count) < _MILD_CORRELATION)


def durbin_watson_score(residuals: Residuals) -> tuple[float, float]:
    """The statistic d, and its distance from its exact mean for these terms, in standard deviations."""
    count, freedom = len(residuals.rows), len(residuals.rows) - len(residuals.basis)
    changes, basis = np.diff(residuals.standardised), residuals.basis
    d = float(changes @ changes / (residuals.standardised @ residuals.standardised))
    # The moments need Q'AQ and |AQ|², with A the matrix of d's numerator and Q the basis. Lagged
    # products of Q give both without a copy of it.
    lagged, ends = basis[:, 1:] @ basis[:, :-1].T, basis[:, [0, -1]]
    inner = 2 * np.eye(len(basis)) - lagged - lagged.T - ends @ ends.T
    before, middle, after = basis[:, :-2], basis[:, 1:-1], basis[:, 2:]
    pairs = (after, middle), (middle, before), (after, before), (middle, middle)
    curvature = 2 * inner.trace() - 2 * np.dot(
        [1, 1, -1, -1], [np.einsum("ij,ij->", *pair) for pair in pairs]
    )
    first, second = 2 * (count - 1) - inner.trace(), 2 * (3 * count - 4) - 2 * curvature + np.sum(inner**2)
    variance = 2 * (second - first**2 / freedom) / (freedom * (freedom + 2.0))
    return d, float((d - first / freedom) / np.sqrt(variance))


def durbin_watson(residuals: Residuals, alpha: float, timed: bool) -> Check:
    diagnostic = Diagnostic("durbin_watson", "Autocorrelation (Durbin-Watson)", "d")
    if reason := _obstacle(residuals):
        return diagnostic.skipped(reason)
    d, z = durbin_watson_score(residuals)
    p = 2 * special.ndtr(-abs(z))
    manner = "are unrelated" if p > alpha else "are alike" if z < 0 else "alternate"
    advice = _advice(f"add {opt.errors('newey-west')}", timed)
    check = diagnostic.answered(d, p, p > alpha, f"Neighbouring residuals {manner}.", advice)
    return check.excused(TOO_SLIGHT, when=abs(1 - d / 2) < _MILD_CORRELATION)


def _obstacle(residuals: Residuals) -> str | None:
    if residuals.absorbed and 20 * residuals.absorbed.count > len(residuals.rows):
        return "the intercepts of small groups tie their residuals together"
    return obstacle(residuals)


def _advice(step: str, timed: bool) -> str:
    return f"{step.capitalize()}." if timed else f"If the rows are in time order, name {opt.time} and {step}."
