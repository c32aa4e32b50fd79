"""Phase 4: each check gives a plain verdict and, when it fails, the next thing to try."""

from dataclasses import replace

from modelsearch.data.time.calendar import Calendar
from modelsearch.model.checks.adequacy import inflation, sample_size
from modelsearch.model.checks.assumptions import breusch_pagan, normality, reset
from modelsearch.model.checks.check import Check
from modelsearch.model.checks.influence import cooks_distance, leverage, mahalanobis, outliers
from modelsearch.model.checks.order import durbin_watson, randomness, runs
from modelsearch.model.checks.season import seasonality
from modelsearch.model.residuals import Residuals

__all__ = ["Check", "allowing_for", "run_checks"]

_OF_ORDER = (randomness, runs, durbin_watson)
_OTHERS = (
    normality,
    outliers,
    breusch_pagan,
    reset,
    cooks_distance,
    leverage,
    mahalanobis,
    inflation,
    sample_size,
)


def run_checks(
    residuals: Residuals, alpha: float, calendar: Calendar | None, *, timed: bool
) -> dict[str, Check]:
    """`timed` says that --time orders the rows. A missing season fails other checks too, so it comes first."""
    checks = [seasonality(residuals, alpha, calendar, timed) if calendar else None]
    checks += [check(residuals, alpha, timed) for check in _OF_ORDER]
    checks += [check(residuals, alpha) for check in _OTHERS]
    return {check.key: check for check in checks if check}


def allowing_for(errors: str, checks: dict[str, Check]) -> dict[str, Check]:
    """Do not advise robust standard errors that are already in use."""
    covered = {"hc3": ["breusch_pagan"], "newey-west": ["breusch_pagan", "durbin_watson"]}.get(errors, [])
    advice = "The standard errors in use allow for this."
    return checks | {
        key: replace(checks[key], advice=advice) for key in covered if checks[key].passed is False
    }
