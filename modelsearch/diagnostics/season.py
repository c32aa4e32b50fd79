"""Whether the residuals depend on the time of year."""

import numpy as np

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
    """The F test for adding month (or quarter) dummies. None unless the dates span over a year."""
    if not (calendar := setting.calendar) or obstacle(residuals) or np.ptp(calendar.months) < 12:
        return None
    seasons, codes = np.unique(calendar.months % 12, return_inverse=True)
    weights = residuals.root_weights
    overlap = np.array([np.bincount(codes, row * weights) for row in residuals.basis])
    totals = np.bincount(codes, weights**2)
    values, vectors = np.linalg.eigh(np.diag(totals) - overlap.T @ overlap)
    new = values > 1e-9 * totals.max()
    gain = np.sum((np.bincount(codes, residuals.standardised * weights) @ vectors[:, new]) ** 2 / values[new])
    added = int(new.sum())
    if not added or residuals.df_residual - added < 3:
        return None
    f, p = added_regressors_test(residuals, gain, added)
    unit = "quarter" if len(seasons) <= 4 else "month"
    verdict = f"The residuals {'do not ' * bool(p > setting.alpha)}vary with the {unit}."
    if calendar.season:
        advice = f"Put every {unit} in the model: name {calendar.season} in {opt.keep}, or in {opt.terms}."
    else:
        advice = f"Add {f'{opt.time(calendar.column)} ' * (not setting.timed)}{opt.season(unit)}."
    check = Diagnostic("seasonality", "Seasonality", "F").answered(f, p, p > setting.alpha, verdict, advice)
    return check.excused(TOO_SLIGHT, when=gain / residuals.df_residual < SLIGHT)
