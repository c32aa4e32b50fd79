"""Phase 2 for a likelihood. The steps that only look at the predictors are those of least squares."""

from math import inf

from modelsearch.method import events, rules
from modelsearch.method.algebra import factors
from modelsearch.method.collinearity import remove_collinear
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.elimination import eliminate as eliminate_inflated
from modelsearch.method.state import Constraints, Problem, Workspace
from modelsearch.method.steps import remove_dependent, signs_agree, without_constants
from modelsearch.procedures.likelihood.kernels.elimination import eliminate
from modelsearch.procedures.likelihood.kernels.memory import (
    UNKNOWN,
    Memory,
    remember_ending,
    slot_of,
    warm_start,
)
from modelsearch.procedures.likelihood.kernels.newton import EXACT, ROUGH, converge, start_here
from modelsearch.procedures.likelihood.kernels.passes import evaluate
from modelsearch.procedures.likelihood.kernels.state import (
    Fit,
    Observations,
    deviance,
    dispersion,
    least_deviance,
    relative_error,
)
from modelsearch.procedures.likelihood.kernels.sweeps import VECTOR


@kernel
def run_steps(
    problem: Problem,
    constraints: Constraints,
    work: Workspace,
    data: Observations,
    fit: Fit,
    memory: Memory,
    size: int,
    vif_limit: float | None,
) -> tuple[int, int, int, float]:
    """As for least squares, with the share of the null deviance in place of SSE / SST.

    The terms that remain are marked in `work.present`. A `vif_limit` of None spares compiling that rule.
    """
    k = remove_collinear(problem, constraints, work, without_constants(problem, work, size))
    if k > problem.most_terms:
        return rules.TOO_MANY_TERMS, size - k, 0, 0.0
    k = remove_dependent(problem, work, k)
    if vif_limit is not None:
        error = factors.invert(work, k, problem.rows)[0]
        k = eliminate_inflated(problem, constraints, work, k, error, vif_limit)
    if k == 0:
        return rules.NO_TERMS_LEFT, size, 0, 0.0
    unrestricted, removed = k, size - k
    slot = slot_of(memory, work, k)
    if memory.tests[slot, 0] == UNKNOWN:
        memory.tests[slot, 0] = _test_globally(work, data, fit, memory, k)
        memory.tests[slot, 1], memory.tests[slot, 2] = deviance(fit), dispersion(data, fit, k)
    status, unrestricted_deviance, scale = (
        int(memory.tests[slot, 0]),
        memory.tests[slot, 1],
        memory.tests[slot, 2],
    )
    if status == rules.SELECTED and unrestricted_deviance > _hopeless(work, data):
        status = rules.OUTCLASSED
    if status != rules.SELECTED:
        return status, removed, 0, unrestricted_deviance / data.null_deviance

    ending = _ending(problem, constraints, work, data, fit, memory, k, slot)
    k, share = memory.sizes[ending], max(memory.deviances[ending], data.rounding) / data.null_deviance
    eliminated = unrestricted - k
    if k == 0:
        return rules.NO_TERMS_LEFT, removed, eliminated, 0.0
    if eliminated:
        statistic = (memory.deviances[ending] - unrestricted_deviance) / scale
        work.wald[0] = statistic / eliminated
        events.record(work, events.WALD_TEST, events.NO_TERM, share, work.wald[0], 0.0)
        if statistic >= data.critical[eliminated]:
            return rules.WALD_TEST_FAILED, removed, eliminated, 0.0
    if data.effective_rows < problem.rows_per_term * k:
        return rules.TOO_FEW_ROWS_PER_TERM, removed, eliminated, 0.0
    if not memory.agrees[ending]:
        return rules.SIGN_DISAGREES, removed, eliminated, 0.0
    for position in range(1, unrestricted + 1):
        work.present[work.terms[position]] = False
    for position in range(1, k + 1):
        work.present[memory.terms[ending, position]] = True
    return rules.SELECTED, removed, eliminated, share


@kernel
def _ending(
    problem: Problem,
    constraints: Constraints,
    work: Workspace,
    data: Observations,
    fit: Fit,
    memory: Memory,
    k: int,
    slot: int,
) -> int:
    """Step 6, until it ends or meets the way that an earlier parent took."""
    steps, ending = 0, int(memory.ending[slot])
    while ending == UNKNOWN:
        if steps:
            evaluate(data, fit, k)
        memory.trail[steps], steps, before = slot, steps + 1, k
        k = eliminate(problem, constraints, work, data, fit, k)
        if k == before:
            converge(data, fit, k, EXACT, inf)
            ending = remember_ending(memory, fit, k, fitted_signs_agree(constraints, work, fit, k))
        else:
            slot = slot_of(memory, work, k)
            ending = int(memory.ending[slot])
    for step in range(steps):
        memory.ending[memory.trail[step]] = ending
    return ending


@kernel
def fit_roughly(work: Workspace, data: Observations, fit: Fit, memory: Memory, k: int) -> int:
    """SEPARATED, OUTCLASSED if no model of these terms comes within the cutoff, or else SELECTED."""
    for position in range(1, k + 1):
        if data.separating[work.terms[position]]:
            return rules.SEPARATED
    hopeless = _hopeless(work, data)
    warm_start(memory, work, data, fit, k)
    start_here(data, fit, k)
    if not converge(data, fit, k, ROUGH, hopeless):
        return rules.SEPARATED
    return rules.OUTCLASSED if least_deviance(fit) > hopeless else rules.SELECTED


@inlined
def _hopeless(work: Workspace, data: Observations) -> float:
    return float(work.cutoff[0] * data.null_deviance + data.rounding)


@kernel
def _test_globally(work: Workspace, data: Observations, fit: Fit, memory: Memory, k: int) -> int:
    status = fit_roughly(work, data, fit, memory, k)
    if status != rules.SELECTED:
        return status
    at_most = (data.null_deviance - least_deviance(fit)) * (1 + relative_error(data, fit)) ** 2
    if at_most < data.critical[k] * dispersion(data, fit, k) and not len(work.events):
        return rules.GLOBAL_TEST_FAILED
    converge(data, fit, k, 0.0 if len(work.events) else EXACT, inf)
    statistic = (data.null_deviance - deviance(fit)) / dispersion(data, fit, k)
    share = deviance(fit) / data.null_deviance
    events.record(work, events.GLOBAL_TEST, events.NO_TERM, share, statistic / k, float(k))
    return rules.GLOBAL_TEST_FAILED if statistic < data.critical[k] else rules.SELECTED


@kernel
def fitted_signs_agree(constraints: Constraints, work: Workspace, fit: Fit, k: int) -> bool:
    for position in range(1, k + 1):
        work.matrix[position, 0] = fit.matrix[VECTOR, position]
    return signs_agree(constraints, work, k)
