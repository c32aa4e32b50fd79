"""Which groups of terms a separated fit owes its separation to."""

from math import copysign

from modelsearch.method.compiling import kernel
from modelsearch.method.state import Constraints, Workspace
from modelsearch.procedures.likelihood.kernels.newton import STEP
from modelsearch.procedures.likelihood.kernels.state import (
    ANCHOR,
    DRIFT,
    LINEAR,
    RESIDUALS,
    Fit,
    Observations,
)

# What is left, as a share of the step, in the coefficients and rows that have converged.
_NEGLIGIBLE = 1e-6


@kernel
def keep_separating_groups(
    constraints: Constraints, work: Workspace, data: Observations, fit: Fit, k: int
) -> None:
    """Of the groups in `work.group_sizes`, clear those without which the last step still separates.

    Nothing is cleared unless that step moves every row towards its response.
    """
    for row in range(data.rows):
        moved = fit.rows[LINEAR, row] - fit.rows[ANCHOR, row]
        if moved * copysign(1.0, fit.rows[RESIDUALS, row]) < -_NEGLIGIBLE * fit.figures[DRIFT]:
            return
    for position in range(1, k + 1):
        # A column has unit norm, so it moves no row by more than its coefficient.
        furthest = 0.0
        for other in range(1, k + 1):
            if constraints.group[work.terms[other]] == constraints.group[work.terms[position]]:
                furthest += abs(fit.vectors[STEP, other])
        if furthest < _NEGLIGIBLE * fit.figures[DRIFT]:
            work.group_sizes[position] = 0
