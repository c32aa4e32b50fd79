"""Whether the residuals are normal, evenly spread and free of curvature."""

import numpy as np
from scipy import special

from modelsearch.arrays import Floats
from modelsearch.model.checks.check import Check, Question, added_regressors_test, obstacle
from modelsearch.model.residuals import Residuals

SHAPIRO_ROWS = 5_000


def normality(residuals: Residuals, alpha: float) -> Check:
    count = len(residuals.rows)
    small = count <= SHAPIRO_ROWS
    question = (
        Question("shapiro_wilk", "Normality (Shapiro-Wilk)", "W")
        if small
        else Question("jarque_bera", "Normality (Jarque-Bera)", "JB")
    )
    values = residuals.standardised - residuals.standardised.mean()
    if reason := obstacle(residuals) or (np.ptp(values) < 1e-9 and "the residuals are all equal"):
        return question.skipped(reason)
    if small:
        from scipy.stats import shapiro

        statistic, p = shapiro(values)
    else:
        squares = values * values
        skewness = np.mean(squares * values) / squares.mean() ** 1.5
        kurtosis = np.mean(squares * squares) / squares.mean() ** 2 - 3
        statistic = count * (skewness**2 / 6 + kurtosis**2 / 24)
        p = special.chdtrc(2, statistic)
    verdict = "The residuals look normal." if p > alpha else "The residuals are not normal."
    advice = f"Look at the Q-Q plot and any outliers{_try_transform(residuals)}."
    return question.answered(statistic, p, p > alpha, verdict, advice)


def breusch_pagan(residuals: Residuals, alpha: float) -> Check:
    """Koenker's studentised form: n R² of the squared residuals on the terms."""
    question = Question("breusch_pagan", "Constant variance (Breusch-Pagan)", "LM")
    squares = residuals.standardised**2 - np.mean(residuals.standardised**2)
    unweighted = (residuals.root_weights == 1).all()
    terms = residuals.basis if unweighted else residuals.basis / residuals.root_weights
    products, sums = terms @ terms.T, terms.sum(axis=1)
    gain, added = _gain(products - np.outer(sums, sums) / len(squares), terms @ squares, products.trace())
    if reason := obstacle(residuals) or ((not added or np.ptp(squares) < 1e-9) and "nothing varies"):
        return question.skipped(reason)
    statistic = len(squares) * gain / float(squares @ squares)
    p = special.chdtrc(added, statistic)
    verdict = "Their spread is even." if p > alpha else "Their spread changes with the predictors."
    return question.answered(
        statistic, p, p > alpha, verdict, f"Add --errors hc3{_try_transform(residuals)}."
    )


def reset(residuals: Residuals, alpha: float) -> Check:
    """Ramsey's F test for adding the square and cube of the fitted values."""
    question = Question("reset", "Curvature (RESET)", "F")
    has_intercept = residuals.solution.equation.intercept is not None
    fitted = residuals.fitted - has_intercept * residuals.fitted.mean()
    fitted /= np.abs(fitted).max() or 1.0
    powers = np.array([fitted * fitted, fitted * fitted * fitted]) * residuals.root_weights
    size = float(np.sum(powers**2))
    powers -= (powers @ residuals.basis.T) @ residuals.basis
    gain, added = _gain(powers @ powers.T, powers @ residuals.standardised, size)
    if reason := obstacle(residuals) or (not added and "the model already fits every distinct point"):
        return question.skipped(reason)
    f, p = added_regressors_test(residuals, gain, added)
    verdict = "No curve is left in them." if p > alpha else "A curve is left in the residuals."
    advice = "Try --center, higher powers or interactions, or --transform on a skewed column."
    return question.answered(f, p, p > alpha, verdict, advice)


def _gain(products: Floats, with_values: Floats, size: float) -> tuple[float, int]:
    """The sum of squares that well-scaled regressors explain, and their rank, from their cross-products."""
    spreads, directions = np.linalg.eigh(products)
    real = spreads > 1e-12 * size
    return float(np.sum((with_values @ directions[:, real]) ** 2 / spreads[real])), int(real.sum())


def _try_transform(residuals: Residuals) -> str:
    response = residuals.solution.equation.encoding.response
    if response.transform or residuals.observed.min() < 0 or len(np.unique(residuals.observed[:1000])) < 3:
        return ""
    return f", or try --transform {response.name}={'log' if residuals.observed.min() > 0 else 'log1p'}"
