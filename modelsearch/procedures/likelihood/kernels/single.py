"""One model fitted, and perhaps pruned, for the stepwise procedures."""

from math import inf, nan

from modelsearch.method.compiling import entry_point
from modelsearch.method.references import by_reference
from modelsearch.method.state import Constraints, Problem, Workspace
from modelsearch.method.steps import remove_dependent
from modelsearch.procedures.likelihood.kernels.elimination import eliminate
from modelsearch.procedures.likelihood.kernels.newton import converge, start_here
from modelsearch.procedures.likelihood.kernels.state import Fit, Observations, deviance
from modelsearch.procedures.likelihood.kernels.steps import fitted_signs_agree
from modelsearch.procedures.likelihood.kernels.sweeps import VECTOR


@entry_point
def fit_and_prune(
    problem: Problem,
    constraints: Constraints,
    work: Workspace,
    data: Observations,
    fit: Fit,
    k: int,
    test: bool,
) -> tuple[int, float, bool]:
    """Returns the terms left, their share of the null deviance (NaN if separated) and the sign check.

    `fit` must be new, and `work` recording.
    """
    problem, constraints, work = by_reference(problem), by_reference(constraints), by_reference(work)
    data, fit = by_reference(data), by_reference(fit)
    for term in range(len(work.present)):
        work.present[term] = True
    k = remove_dependent(problem, work, k)
    fit.matrix[VECTOR, 0] = data.null_intercept
    start_here(data, fit, k)
    if not converge(data, fit, k, 0.0, inf):
        return k, nan, False
    while test:
        before, k = k, eliminate(problem, constraints, work, data, fit, k)
        test = k < before
    return k, deviance(fit) / data.null_deviance, fitted_signs_agree(constraints, work, fit, k)
