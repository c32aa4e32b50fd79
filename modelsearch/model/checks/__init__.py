"""Phase 4: each check gives a plain verdict, whether a failure matters, and what would help."""

from modelsearch.glm.irls import LikelihoodFit
from modelsearch.model.checks.adequacy import inflation, sample_size
from modelsearch.model.checks.assumptions import breusch_pagan, normality, reset
from modelsearch.model.checks.carry_over import carry_over
from modelsearch.model.checks.check import Check
from modelsearch.model.checks.influence import cooks_distance, leverage, mahalanobis, outliers
from modelsearch.model.checks.likelihood import events_per_term, link, overdispersion, separation, zeros
from modelsearch.model.checks.order import durbin_watson, randomness, runs
from modelsearch.model.checks.season import seasonality
from modelsearch.model.checks.setting import Setting, in_setting
from modelsearch.model.residuals import Residuals

__all__ = ["Check", "Setting", "run_checks"]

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


def run_checks(residuals: Residuals, setting: Setting) -> dict[str, Check]:
    """A missing season fails other checks too, so it comes first."""
    if (fit := residuals.solution.likelihood) and fit.separated:
        return {"separation": separation(fit)}
    alpha, calendar, timed = setting.alpha, setting.calendar, setting.timed
    checks = [seasonality(residuals, alpha, calendar, timed) if calendar else None]
    checks.append(carry_over(residuals, alpha, setting.untried))
    if fit:
        checks += _of_likelihood(residuals, fit, alpha, timed)
    else:
        checks += [check(residuals, alpha, timed) for check in _OF_ORDER]
        checks += [check(residuals, alpha) for check in _OTHERS]
    return in_setting({check.key: check for check in checks if check}, residuals, setting)


def _of_likelihood(residuals: Residuals, fit: LikelihoodFit, alpha: float, timed: bool) -> list[Check | None]:
    """None of these assumes normal errors."""
    return [
        separation(fit),
        *(check(residuals, fit, alpha) for check in (overdispersion, zeros, link)),
        *(check(residuals, alpha, timed) for check in (randomness, durbin_watson)),
        *(check(residuals, alpha) for check in (cooks_distance, leverage, inflation)),
        events_per_term(residuals, fit) or sample_size(residuals, alpha),
    ]
