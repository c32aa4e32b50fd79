"""Held-out predictions for absorbed groups that a fold has not seen."""

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.data.membership import groups_in
from modelsearch.data.rows import Rows
from modelsearch.model.equation import Equation


def own_intercepts(equation: Equation, rows: Rows, linear: Floats) -> Floats:
    """Each row of a new group takes a further intercept from the group's other rows, as if the group were known.

    Otherwise the error would be mostly the groups' own levels, which no term is meant to explain.
    """
    assert equation.intercepts
    offsets, encoding = equation.intercepts.offsets, equation.encoding
    groups = groups_in(rows, offsets.column, encoding.weights)
    weights = np.ones(len(rows)) if groups.weights is None else groups.weights
    errors = np.nan_to_num(encoding.response.values(rows) - linear, posinf=0, neginf=0) * weights
    others = np.where(groups.sizes[groups.codes] > 1, groups.totals[groups.codes] - weights, np.inf)
    return np.where(offsets.positions(rows) < 0, (groups.sums(errors)[groups.codes] - errors) / others, 0.0)
