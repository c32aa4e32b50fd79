"""Whether the data can carry the model: variance inflation and sample size."""

from modelsearch.model.checks.check import Check, Question
from modelsearch.model.residuals import Residuals

_VIF_LIMIT = 10.0
_ROWS_PER_TERM = 15


def inflation(residuals: Residuals, alpha: float) -> Check:
    question = Question("vif", "Collinearity (VIF)", "max")
    equation = residuals.solution.equation
    if not equation.products:
        return question.skipped("the model has no terms")
    if equation.intercept is None:
        return question.skipped("the model has no intercept")
    factors = residuals.solution.inflation_factors
    by_term = dict(
        zip((str(equation.encoding.term(p)) for p in equation.products), factors.tolist(), strict=True)
    )
    worst = max(by_term, key=by_term.__getitem__)
    passed = by_term[worst] <= _VIF_LIMIT
    verdict = (
        "No term is largely explained by the others."
        if passed
        else f"Above 10: {worst} is largely explained by the other terms."
    )
    products = any(len(product) > 1 for product in equation.products)
    advice = f"Read single coefficients with care, or try {'--center or ' * products}a search with --vif 10."
    check = question.answered(by_term[worst], None, passed, verdict, advice)
    check.details.update(by_term)
    return check


def sample_size(residuals: Residuals, alpha: float) -> Check:
    """The usual rules: 15 to 20 rows per term, and 20 rows for one predictor or 50 for several."""
    equation, rows = residuals.solution.equation, len(residuals.rows)
    terms, several = max(len(equation.products), 1), len(equation.encoding.predictors) > 1
    least = 50 if several else 20
    faults = [f"15 to 20 per term ({_ROWS_PER_TERM * terms} or more here)"] * (rows < _ROWS_PER_TERM * terms)
    faults += [f"at least {least} for {'several predictors' if several else 'one predictor'}"] * (
        rows < least
    )
    verdict = (
        f"{rows:,} rows; the usual rules ask for {' and '.join(faults)}."
        if faults
        else f"{rows:,} rows are enough."
    )
    question = Question("sample_size", "Sample size", "rows per term")
    return question.answered(rows / terms, None, not faults, verdict, "Confirm the model on more rows.")
