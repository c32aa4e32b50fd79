"""The likelihood, the information criteria on their usual scale, Mallows' Cp and PRESS."""

from dataclasses import dataclass
from math import log, pi

import numpy as np

from modelsearch.design.learning import Design
from modelsearch.fitting.residuals import Residuals
from modelsearch.inference.omitted import full_model_variance
from modelsearch.model.information import Information


@dataclass(frozen=True)
class FitStatistics:
    """For the response as fitted. As in R, the variance counts as a parameter. What does not exist is None."""

    log_likelihood: float | None = None
    aic: float | None = None
    aicc: float | None = None
    bic: float | None = None
    mallows_cp: float | None = None
    press: float | None = None
    predicted_r2: float | None = None
    auc: float | None = None


def fit_statistics(residuals: Residuals, design: Design) -> FitStatistics:
    """`design` has every predictor that was on offer, against which Cp is measured."""
    solution, rows, coefficients = (
        residuals.solution,
        len(residuals.rows),
        len(residuals.rows) - residuals.df_residual,
    )
    if not solution.deviance:
        return FitStatistics()
    likelihood = float(np.log(residuals.root_weights).sum()) - rows / 2 * (
        log(2 * pi * solution.deviance / rows) + 1
    )
    variance = full_model_variance(residuals, design)
    press = None
    if not np.isnan(residuals.cooks_distance).any():  # No row has a coefficient to itself.
        press = float(np.sum((residuals.weighted / (1 - residuals.leverage)) ** 2))
    return FitStatistics(
        *Information.of(likelihood, coefficients + 1, rows),
        mallows_cp=solution.deviance / variance - rows + 2 * coefficients if variance else None,
        press=press,
        predicted_r2=None if press is None else 1 - press / solution.null_deviance,
    )
