"""Whether the residuals depend on the time of year."""

import numpy as np

from modelsearch.data.time.calendar import Calendar
from modelsearch.model.checks.check import (
    SLIGHT,
    TOO_SLIGHT,
    Check,
    Diagnostic,
    added_regressors_test,
    obstacle,
)
from modelsearch.model.residuals import Residuals
from modelsearch.options import opt


def seasonality(residuals: Residuals, alpha: float, calendar: Calendar, timed: bool) -> Check | None:
    """The F test for adding month (or quarter) dummies. None unless the dates span over a year."""
    seasons, codes = np.unique(calendar.months % 12, return_inverse=True)
    if obstacle(residuals) or np.ptp(calendar.months) < 12:
        return None
    weights = residuals.root_weights
    overlap = np.array([np.bincount(codes, row * weights) for row in residuals.basis])
    totals = np.bincount(codes, weights**2)
    values, vectors = np.linalg.eigh(np.diag(totals) - overlap.T @ overlap)
    new = values > 1e-9 * totals.max()
    gain = np.sum((np.bincount(codes, residuals.standardised * weights) @ vectors[:, new]) ** 2 / values[new])
    added = int(new.sum())
    if not added or residuals.freedom - added < 3:
        return None
    f, p = added_regressors_test(residuals, gain, added)
    unit = "quarter" if len(seasons) <= 4 else "month"
    verdict = f"The residuals {'do not ' * bool(p > alpha)}vary with the {unit}."
    if calendar.season:
        advice = f"Put every {unit} in the model: name {calendar.season} in {opt.keep}, or in {opt.terms}."
    else:
        advice = f"Add {f'{opt.time(calendar.column)} ' * (not timed)}{opt.season(unit)}."
    check = Diagnostic("seasonality", "Seasonality", "F").answered(f, p, p > alpha, verdict, advice)
    return check.excused(TOO_SLIGHT, when=gain / residuals.freedom < SLIGHT)
