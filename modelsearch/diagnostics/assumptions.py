"""Whether the residuals are normal, evenly spread and free of curvature."""

import numpy as np
from scipy import special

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
from modelsearch.inference.omitted import explained
from modelsearch.options import opt
from modelsearch.study.normality import SHAPIRO_ROWS, Normality

# Within these, a 95% prediction interval still covers about 95%.
_MILD_SKEWNESS, _MILD_KURTOSIS = 0.5, 1.5


def normality(residuals: Residuals, setting: Setting) -> Check:
    diagnostic = (
        Diagnostic("shapiro_wilk", "Normality (Shapiro-Wilk)", "W")
        if len(residuals.rows) <= SHAPIRO_ROWS
        else Diagnostic("jarque_bera", "Normality (Jarque-Bera)", "JB")
    )
    values = residuals.standardised - residuals.standardised.mean()
    if reason := obstacle(residuals) or (np.ptp(values) < 1e-9 and "the residuals are all equal"):
        return diagnostic.skipped(reason)
    statistic, p, skewness, kurtosis = Normality.of(values)
    verdict = "The residuals look normal."
    if p <= setting.alpha:
        verdict = f"The residuals are not normal (skewness {skewness:z.1f}, excess kurtosis {kurtosis:z.1f})."
    check = diagnostic.answered(
        statistic, p, p > setting.alpha, verdict, "Read prediction intervals with care."
    )
    return check.excused(TOO_SLIGHT, when=abs(skewness) < _MILD_SKEWNESS and abs(kurtosis) < _MILD_KURTOSIS)


def breusch_pagan(residuals: Residuals, setting: Setting) -> Check:
    """Koenker's studentised form: n R² of the squared residuals on the terms."""
    diagnostic = Diagnostic("breusch_pagan", "Constant variance (Breusch-Pagan)", "LM")
    squares = residuals.standardised**2 - np.mean(residuals.standardised**2)
    unweighted = (residuals.root_weights == 1).all()
    terms = residuals.basis if unweighted else residuals.basis / residuals.root_weights
    products, sums = terms @ terms.T, terms.sum(axis=1)
    gain, added = explained(products - np.outer(sums, sums) / len(squares), terms @ squares, products.trace())
    if reason := obstacle(residuals) or ((not added or np.ptp(squares) < 1e-9) and "nothing varies"):
        return diagnostic.skipped(reason)
    statistic = len(squares) * gain / float(squares @ squares)
    p = special.chdtrc(added, statistic)
    verdict = f"The residuals' spread {'is even' if p > setting.alpha else 'changes with the predictors'}."
    check = diagnostic.answered(statistic, p, p > setting.alpha, verdict, f"Add {opt.errors('hc3')}.")
    return check.excused(TOO_SLIGHT, when=statistic / len(squares) < SLIGHT / 2)


def reset(residuals: Residuals, setting: Setting) -> Check:
    """Ramsey's F test for adding the square and cube of the fitted values."""
    diagnostic = Diagnostic("reset", "Curvature (RESET)", "F")
    has_intercept = residuals.solution.equation.intercept is not None
    fitted = residuals.fitted - has_intercept * residuals.fitted.mean()
    fitted /= np.abs(fitted).max() or 1.0
    powers = np.array([fitted * fitted, fitted * fitted * fitted]) * residuals.root_weights
    size = float(np.sum(powers**2))
    powers -= (powers @ residuals.basis.T) @ residuals.basis
    gain, added = explained(powers @ powers.T, powers @ residuals.standardised, size)
    if reason := obstacle(residuals) or (not added and "the model already fits every distinct point"):
        return diagnostic.skipped(reason)
    f, p = added_regressors_test(residuals, gain, added)
    share = gain / residuals.df_residual
    verdict = "No curve is left in the residuals."
    if p <= setting.alpha:
        verdict = f"A curve is left in the residuals, with {share:.0%} of their variance."
    check = diagnostic.answered(f, p, p > setting.alpha, verdict, "", share=share)
    return check.excused(TOO_SLIGHT, when=share < SLIGHT)
