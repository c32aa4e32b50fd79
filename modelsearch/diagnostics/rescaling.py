"""Trying a transform of the response before advising it."""

from dataclasses import replace

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.diagnostics.assumptions import breusch_pagan, normality, reset
from modelsearch.diagnostics.check import Check, Setting
from modelsearch.fitting.residuals import Residuals

_CHECKS = {
    "shapiro_wilk": normality,
    "jarque_bera": normality,
    "breusch_pagan": breusch_pagan,
    "reset": reset,
}


def helpful_transforms(checks: dict[str, Check], residuals: Residuals, setting: Setting) -> dict[str, str]:
    """Under the key of each check that it mends, the transform that mends most, if it spoils none."""
    failing = {key for key in _CHECKS if key in checks and checks[key].matters}
    observed = residuals.observed
    if not failing or not residuals.solution.equation.link.is_identity or observed.min() < 0:
        return {}
    logarithm = ("log", np.log) if observed.min() > 0 else ("log1p", np.log1p)
    best: dict[str, str] = {}
    for kind, transform in (logarithm, ("sqrt", np.sqrt)):
        trial = _refitted(residuals, transform(observed))
        left = {key for key, check in _CHECKS.items() if key in checks and check(trial, setting).matters}
        spoilt = any(checks[key].passed for key in left)
        if not spoilt and len(failing - left) > len(best):
            best = dict.fromkeys(failing - left, kind)
    return best


def _refitted(residuals: Residuals, response: Floats) -> Residuals:
    """The same terms fitted to another response. Of the solution, only `deviance` is brought up to date."""
    basis, roots = residuals.basis, residuals.root_weights
    fitted = (basis @ (response * roots)) @ basis / roots
    errors = (response - fitted) * roots
    solution = replace(residuals.solution, deviance=float(errors @ errors))
    return replace(residuals, solution=solution, observed=response, fitted=fitted, weighted=errors)
