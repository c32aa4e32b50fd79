"""Whether the data can carry the model: variance inflation and sample size."""

import numpy as np
from scipy.linalg import lapack

from modelsearch.arrays import Floats
from modelsearch.diagnostics.check import Check, Diagnostic, Setting
from modelsearch.fitting.residuals import Residuals
from modelsearch.fitting.solution import Solution

_VIF_LIMIT = 10.0
_ROWS_PER_TERM = 15


def inflation(residuals: Residuals, setting: Setting) -> Check:
    diagnostic = Diagnostic("vif", "Collinearity (VIF)", "max")
    equation = residuals.solution.equation
    if not equation.products:
        return diagnostic.skipped("the model has no terms")
    if equation.intercept is None:
        return diagnostic.skipped("the model has no intercept")
    factors = residuals.solution.inflation_factors
    by_term = dict(
        zip((str(equation.encoding.term(p)) for p in equation.products), factors.tolist(), strict=True)
    )
    apart = _between_predictors(residuals.solution)
    worst = list(by_term)[int(apart.argmax())]
    passed = apart.max() <= _VIF_LIMIT
    if not passed:
        verdict = f"{worst} is largely explained by other predictors (VIF {apart.max():,.0f})."
    elif factors.max() > _VIF_LIMIT:
        verdict = "Only terms of the same predictor overlap, such as a line and its square."
    else:
        verdict = "No term is largely explained by the others."
    advice = "Predictions hold, but read those coefficients together, not one by one."
    check = diagnostic.answered(factors.max(), None, passed, verdict, advice)
    check.details.update(by_term)
    return check


def _between_predictors(solution: Solution) -> Floats:
    """The inflation factors, each high one taken without the other terms that share a column with it."""
    encoding, root = solution.equation.encoding, solution.inverse_root[1:, 1:]
    columns = [
        {
            name
            for variable in product
            for name in encoding.predictors[encoding.variables[variable][0]].columns
        }
        for product in solution.equation.products
    ]
    factors = solution.inflation_factors.copy()
    directions = root / np.linalg.norm(root, axis=1, keepdims=True)
    for term in np.flatnonzero(factors > _VIF_LIMIT).tolist():
        if kin := [other for other, own in enumerate(columns) if other != term and own & columns[term]]:
            factors[term] *= lapack.dgeqrf(directions[[*kin, term]].T)[0][len(kin), len(kin)] ** 2
    return factors


def sample_size(residuals: Residuals, setting: Setting) -> Check:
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
    diagnostic = Diagnostic("sample_size", "Sample size", "rows per term")
    return diagnostic.answered(rows / terms, None, not faults, verdict, "").excused(
        "The intervals allow for it."
    )
