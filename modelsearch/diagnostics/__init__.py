"""Phase 4: each check gives a plain verdict, whether a failure matters, and what would help."""

from collections.abc import Callable

from modelsearch.diagnostics.adequacy import inflation, sample_size
from modelsearch.diagnostics.assumptions import breusch_pagan, normality, reset
from modelsearch.diagnostics.carry_over import carry_over
from modelsearch.diagnostics.check import Check, Setting
from modelsearch.diagnostics.influence import cooks_distance, leverage, mahalanobis, outliers
from modelsearch.diagnostics.likelihood import events_per_term, link, overdispersion, separation, zeros
from modelsearch.diagnostics.order import durbin_watson, randomness, runs
from modelsearch.diagnostics.season import seasonality
from modelsearch.diagnostics.setting import in_setting
from modelsearch.fitting.residuals import Residuals

__all__ = ["Check", "Setting", "run_checks"]

# A distribution names those that apply to it.
_CHECKS: dict[str, Callable[[Residuals, Setting], Check]] = {
    check.__name__: check
    for check in (
        *(randomness, runs, durbin_watson, normality, outliers, breusch_pagan, reset),
        *(cooks_distance, leverage, mahalanobis, inflation, sample_size),
        *(separation, overdispersion, zeros, link, events_per_term),
    )
}


def run_checks(residuals: Residuals, setting: Setting) -> dict[str, Check]:
    """A missing season fails other checks too, so it comes first."""
    if residuals.solution.separated:
        return {"separation": separation(residuals, setting)}
    checks = [seasonality(residuals, setting), carry_over(residuals, setting)]
    checks += [
        _CHECKS[name](residuals, setting) for name in residuals.solution.equation.encoding.distribution.checks
    ]
    return in_setting({check.key: check for check in checks if check}, residuals, setting)
