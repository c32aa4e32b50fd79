"""Whether a predictor's effect carries over into later times, which the model lacks."""

import numpy as np
from scipy import special

from modelsearch.diagnostics.check import Check, Diagnostic, Setting, obstacle
from modelsearch.fitting.residuals import Residuals
from modelsearch.inference.covariance import long_run_covariance, newey_west_lags
from modelsearch.options import opt

# The rates of one predictor are so alike that they count as about this many tests.
_TESTS_PER_PREDICTOR = 2


def carry_over(residuals: Residuals, setting: Setting) -> Check | None:
    """The largest t for adding an adstock, under the wider of the classical and Newey and West's variance."""
    used, rows = residuals.solution.equation.encoding.columns, residuals.rows
    tried = [one for one in setting.untried if one.kind == "adstock" and one.source in used]
    if not tried or obstacle(residuals):
        return None
    errors, lags, statistics = residuals.standardised, 2 * newey_west_lags(len(rows)), []
    for feature in tried:
        whole = rows.columns[feature.name] * residuals.root_weights
        new = whole - (residuals.basis @ whole) @ residuals.basis
        size = float(new @ new)
        if size <= 1e-14 * float(whole @ whole):
            statistics.append(0.0)
            continue
        left = errors - (new @ errors / size) * new
        robust = float(long_run_covariance((new * left)[None], lags)[0, 0])
        variance = max(size * float(left @ left) / (residuals.df_residual - 1), robust, 1e-300)
        statistics.append(abs(float(new @ errors)) / np.sqrt(variance))
    best, tests = int(np.argmax(statistics)), _TESTS_PER_PREDICTOR * len({one.source for one in tried})
    p, source = (
        min(2 * tests * special.stdtr(residuals.df_residual - 1, -statistics[best]), 1.0),
        tried[best].source,
    )
    verdict = f"The effect of {source} carries over into later times."
    return Diagnostic("carry_over", "Carry-over", "t").answered(
        statistics[best],
        p,
        p > setting.alpha,
        "No effect carries over into later times." if p > setting.alpha else verdict,
        f"Add {opt.adstock(source)}, which fits its rate. Until then, its effect and return are wrong.",
    )
