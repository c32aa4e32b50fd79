"""Phase 4: each check gives a plain verdict and, when it fails, the next thing to try."""

from modelsearch.model.checks.check import Check
from modelsearch.model.checks.influence import cooks_distance, leverage, mahalanobis, outliers
from modelsearch.model.checks.order import durbin_watson, randomness, runs, seasonality
from modelsearch.model.checks.shape import breusch_pagan, normality, reset
from modelsearch.model.checks.support import inflation, sample_size
from modelsearch.model.residuals import Residuals

__all__ = ["Check", "run_checks"]

_OF_RESIDUALS = (randomness, runs, durbin_watson, normality, outliers, breusch_pagan, reset, cooks_distance)
_OF_TERMS = (leverage, mahalanobis, inflation, sample_size)


def run_checks(residuals: Residuals, alpha: float, time: str | None) -> dict[str, Check]:
    checks = [check(residuals, alpha) for check in (*_OF_RESIDUALS, *_OF_TERMS)]
    if season := seasonality(residuals, alpha, time):
        checks.append(season)
    return {check.key: check for check in checks}
