"""Averaged predictions from statsmodels, with the delta method by numerical differences."""

import numpy as np
import statsmodels.formula.api as smf
from scipy import stats


def numbers(interval):
    return [interval.estimate, interval.low, interval.high]


def averaged(formula, frame, before, after, coefficient=None):
    """The mean difference between the predictions for two tables, and its interval."""
    fit = smf.ols(formula, frame).fit()
    smearing = np.exp(fit.resid).mean() if formula.startswith("np.log") else None

    def effect(parameters):
        fit._results.params = parameters
        old, new = (np.asarray(fit.predict(rows)) for rows in (before, after))
        return np.mean(new - old) if smearing is None else smearing * np.mean(np.exp(new) - np.exp(old))

    return delta_method(effect, fit, coefficient)


def delta_method(function, fit, coefficient=None):
    """With the number of the one `coefficient` behind the function, on the power scale that gives it the same t."""
    parameters, root = fit.params.to_numpy().copy(), np.linalg.cholesky(fit.cov_params())
    slopes = [
        (function(parameters + 1e-4 * step) - function(parameters - 1e-4 * step)) / 2e-4 for step in root.T
    ]
    reach = stats.t.ppf(0.975, fit.df_resid) * np.linalg.norm(slopes)
    if coefficient is None:
        return function(parameters) + np.array([0, -reach, reach])
    t = abs(parameters[coefficient]) / np.linalg.norm(root[coefficient])
    return on_power_scale(function(parameters), np.linalg.norm(slopes), t, stats.t.ppf(0.975, fit.df_resid))


def on_power_scale(estimate, error, t, critical):
    power, shares = t * error / abs(estimate), np.array([-1, 1]) * critical / t
    ends = (
        (1 + shares) ** power
        if t > critical
        else np.array([0, 2**power]) + power * (shares - np.sign(shares))
    )
    return np.array([estimate, *sorted(estimate * ends)])
