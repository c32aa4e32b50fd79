"""Whether the residuals depend on the time of year, the weekday or the hour."""

import numpy as np

from modelsearch.arrays import Ints
from modelsearch.data.time.cycles import SEASONS, cycles_in, seasons
from modelsearch.diagnostics.check import (
    SLIGHT,
    TOO_SLIGHT,
    Check,
    Diagnostic,
    Setting,
    added_regressors_test,
    obstacle,
)
from modelsearch.fitting.residuals import Residuals
from modelsearch.options import opt


def seasonality(residuals: Residuals, setting: Setting) -> Check | None:
    """The F test for adding a cycle's dummies: the clearest of the cycles that the dates go right through."""
    if (
        not (calendar := setting.calendar)
        or obstacle(residuals)
        or len(dates := np.unique(calendar.dates)) < 2
    ):
        return None
    tests = [
        (*test, cycle)
        for cycle in cycles_in(dates, 1.0)
        if (test := _test(residuals, np.asarray(seasons(calendar.dates, len(SEASONS[cycle])).codes)))
    ]
    if not tests:
        return None
    p, f, gain, cycle = min(tests)
    p = min(p * len(tests), 1.0)
    verdict = f"The residuals vary with the {cycle}."
    if p > setting.alpha:
        verdict = f"The residuals do not vary with the {' or '.join(one[-1] for one in tests)}."
    if name := calendar.seasons.get(len(SEASONS[cycle])):
        advice = f"Put every {cycle} in the model: name {name} in {opt.keep}, or in {opt.terms}."
    else:
        advice = f"Add {f'{opt.time(calendar.column)} ' * (not setting.timed)}{opt.season(cycle)}."
    check = Diagnostic("seasonality", "Seasonality", "F").answered(f, p, p > setting.alpha, verdict, advice)
    return check.excused(TOO_SLIGHT, when=gain / residuals.df_residual < SLIGHT)


def _test(residuals: Residuals, codes: Ints) -> tuple[float, float, float] | None:
    """p, F and the gain."""
    weights = residuals.root_weights
    overlap = np.array([np.bincount(codes, row * weights) for row in residuals.basis])
    totals = np.bincount(codes, weights**2)
    values, vectors = np.linalg.eigh(np.diag(totals) - overlap.T @ overlap)
    new = values > 1e-9 * totals.max()
    gain = np.sum((np.bincount(codes, residuals.standardised * weights) @ vectors[:, new]) ** 2 / values[new])
    if not (added := int(new.sum())) or residuals.df_residual - added < 3:
        return None
    f, p = added_regressors_test(residuals, gain, added)
    return p, f, gain
