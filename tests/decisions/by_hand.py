"""Averaged predictions from statsmodels, with the delta method by numerical differences."""

import numpy as np
import statsmodels.formula.api as smf
from scipy import stats


def numbers(interval):
    return [interval.estimate, interval.low, interval.high]


def averaged(formula, frame, before, after):
    """The mean difference between the predictions for two tables, and its interval."""
    fit = smf.ols(formula, frame).fit()
    smearing = np.exp(fit.resid).mean() if formula.startswith("np.log") else None

    def effect(parameters):
        fit._results.params = parameters
        old, new = (np.asarray(fit.predict(rows)) for rows in (before, after))
        return np.mean(new - old) if smearing is None else smearing * np.mean(np.exp(new) - np.exp(old))

    return delta_method(effect, fit)


def delta_method(function, fit):
    parameters, root = fit.params.to_numpy().copy(), np.linalg.cholesky(fit.cov_params())
    slopes = [
        (function(parameters + 1e-4 * step) - function(parameters - 1e-4 * step)) / 2e-4 for step in root.T
    ]
    reach = stats.t.ppf(0.975, fit.df_resid) * np.linalg.norm(slopes)
    return function(parameters) + np.array([0, -reach, reach])
