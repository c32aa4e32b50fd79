"""Held-out predictions for absorbed groups that a fold has not seen."""

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.membership import groups_in
from modelsearch.data.rows import Rows
from modelsearch.model.equation import Equation


def with_own_intercepts(equation: Equation, rows: Rows, expected: Floats) -> Floats:
    """Each row of a new group takes its intercept from the group's other rows, as if the group were known.

    Otherwise the error would be mostly the groups' own levels, which no term is meant to explain.
    """
    assert equation.intercepts
    offsets, encoding = equation.intercepts.offsets, equation.encoding
    new = offsets.positions(rows) < 0
    if not new.any():
        return expected
    groups, linear = groups_in(rows, offsets.column, encoding.weights), equation.linear(rows)
    smeared = equation.on_fitted_scale(equation.mean_response(linear)) - linear
    fitted = equation.on_fitted_scale(expected)
    weights = np.ones(len(rows)) if groups.weights is None else groups.weights
    errors = np.nan_to_num(encoding.response.values(rows) - fitted + smeared, posinf=0, neginf=0) * weights
    others = np.where(groups.sizes[groups.codes] > 1, groups.totals[groups.codes] - weights, np.inf)
    fitted = fitted + (groups.sums(errors)[groups.codes] - errors) / others
    transform = encoding.response.transform
    return np.where(new, transform.invert(fitted) if transform else fitted, expected)
