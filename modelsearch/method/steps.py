"""Phase 2: one model through steps 1 to 8."""

from math import exp, inf

from modelsearch.method import events, rules
from modelsearch.method.algebra.factors import factorise, invert, is_well_conditioned, orthogonalise
from modelsearch.method.algebra.tails import log_f_tail
from modelsearch.method.collinearity import remove_collinear
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.elimination import eliminate, eliminate_from_exact_fit
from modelsearch.method.membership import compact
from modelsearch.method.state import Constraints, Problem, Workspace, coefficient, df_left, fitted_sse

# Past this error bound, cross-products cannot vouch that no term depends on the others.
_UNTRUSTED = 1e-3
# Criteria tie within 1e-10, so a selected model's SSE must be better than that.
_SSE_ACCURACY = 1e-11
# The most that rounding can add to the SSE / SST of a model that is well conditioned.
CUTOFF_MARGIN = 1e-4
# What is left of an exactly dependent column.
_ROUNDING_NORM = 1e-14


@inlined
def without_constants(problem: Problem, work: Workspace, size: int) -> int:
    for term in range(len(work.present)):
        work.present[term] = False
    for position in range(1, size + 1):
        term = work.terms[position]
        work.present[term] = not problem.constant[term]
        if problem.constant[term]:
            events.record(work, events.CONSTANT, float(term), 0.0, 0.0, 0.0)
    return compact(work, size)


@kernel
def run_steps(
    problem: Problem, constraints: Constraints, work: Workspace, size: int
) -> tuple[int, int, int, float]:
    """Take the model in `work.terms[1 : size + 1]`, in step order, through the steps.

    Returns its status, the terms removed (b) and eliminated (c), and SSE / SST if it is selected or outclassed.
    The terms that remain are left in `work.terms`, latest first if it is selected.
    """
    k = remove_collinear(problem, constraints, work, without_constants(problem, work, size))
    if k == 0:
        return rules.NO_TERMS_LEFT, size, 0, 0.0
    if k > problem.most_terms:
        return rules.TOO_MANY_TERMS, size - k, 0, 0.0

    error, sse_error, vif_limit = inf, inf, constraints.vif_limit
    if factorise(problem, work, k):
        # Most models of noise end here, so spare them the inverse.
        plainly_fails = _global_f(problem, work, k) < 0.99 * problem.critical_f[k]
        needs_inverse = len(work.events) > 0 or vif_limit > 0
        outclassed = _is_past_cutoff(work)
        if (outclassed or (plainly_fails and not needs_inverse)) and is_well_conditioned(work, k):
            if outclassed:
                return rules.OUTCLASSED, size - k, 0, fitted_sse(work)
            return rules.GLOBAL_TEST_FAILED, size - k, 0, 0.0
        error, sse_error = invert(work, k, problem.rows)
    if not error < _UNTRUSTED:
        k = remove_dependent(problem, work, k)
        if _is_past_cutoff(work):
            return rules.OUTCLASSED, size - k, 0, fitted_sse(work)
        error, sse_error = invert(work, k, problem.rows)
    if vif_limit:
        k = eliminate(problem, constraints, work, k, error, vif_limit)
        if k == 0:
            return rules.NO_TERMS_LEFT, size, 0, 0.0
        _sort(work, k)
        orthogonalise(problem, work, k, 0.0)
        error, sse_error = invert(work, k, problem.rows)
    unrestricted = k
    removed = size - k

    if fitted_sse(work) <= problem.exact_limit:
        k = eliminate_from_exact_fit(problem, constraints, work, k)
        _settle(problem, work, k)
        sse = 0.0
    else:
        critical = problem.critical_f[k]
        if abs(_global_f(problem, work, k) - critical) <= sse_error * (critical + problem.rows):
            orthogonalise(problem, work, k, 0.0)
            invert(work, k, problem.rows)
        unrestricted_sse, statistic = fitted_sse(work), _global_f(problem, work, k)
        events.record(work, events.GLOBAL_TEST, events.NO_TERM, unrestricted_sse, statistic, float(k))
        if statistic < critical:
            return rules.GLOBAL_TEST_FAILED, removed, 0, 0.0
        for position in range(1, k + 1):
            work.unrestricted[position] = work.terms[position]
        k = eliminate(problem, constraints, work, k, error, 0.0)
        if k == 0:
            return rules.NO_TERMS_LEFT, removed, unrestricted, 0.0
        sse = _settle(problem, work, k)
        if k < unrestricted and not _wald_passes(problem, work, k, unrestricted, unrestricted_sse, sse_error):
            return rules.WALD_TEST_FAILED, removed, unrestricted - k, 0.0

    if problem.rows < problem.rows_per_term * k:
        return rules.TOO_FEW_ROWS_PER_TERM, removed, unrestricted - k, 0.0
    if not signs_agree(constraints, work, k):
        return rules.SIGN_DISAGREES, removed, unrestricted - k, 0.0
    return rules.SELECTED, removed, unrestricted - k, sse


@kernel
def is_outclassed(problem: Problem, work: Workspace, size: int) -> bool:
    """Whether no model made of `work.terms[1 : size + 1]` can come within the cutoff."""
    for position in range(1, size + 1):
        work.present[work.terms[position]] = not problem.constant[work.terms[position]]
    k = compact(work, size)
    if not (factorise(problem, work, k) and is_well_conditioned(work, k)):
        orthogonalise(problem, work, k, _ROUNDING_NORM)
    return _is_past_cutoff(work)


@inlined
def _is_past_cutoff(work: Workspace) -> bool:
    return bool(fitted_sse(work) > work.cutoff[0] + CUTOFF_MARGIN)


@inlined
def _global_f(problem: Problem, work: Workspace, k: int) -> float:
    return (1 / fitted_sse(work) - 1) * df_left(problem.rows, k) / k


@kernel
def remove_dependent(problem: Problem, work: Workspace, k: int) -> int:
    """Step 4, leaving the factor of what remains."""
    if orthogonalise(problem, work, k, rules.DEPENDENT_NORM):
        return k
    for position in range(k, 0, -1):
        if not work.present[work.terms[position]]:
            events.record(work, events.DEPENDENT, float(work.terms[position]), 0.0, 0.0, 0.0)
    kept, row = work.members, 0
    for position in range(1, k + 1):
        if work.present[work.terms[position]]:
            row += 1
            kept[0], kept[row] = 0, position
            for column in range(row + 1):
                work.matrix[row, column] = work.matrix[position, kept[column]]
    return compact(work, k)


@kernel
def _sort(work: Workspace, k: int) -> None:
    for position in range(2, k + 1):
        term, place = work.terms[position], position
        while place > 1 and work.terms[place - 1] < term:
            work.terms[place] = work.terms[place - 1]
            place -= 1
        work.terms[place] = term


@kernel
def _settle(problem: Problem, work: Workspace, k: int) -> float:
    """Fit afresh in term order, so that a model has one SSE whichever parent it came from."""
    _sort(work, k)
    if not (factorise(problem, work, k) and invert(work, k, problem.rows)[1] < _SSE_ACCURACY):
        orthogonalise(problem, work, k, 0.0)
        invert(work, k, problem.rows)
    return fitted_sse(work)


@kernel
def _wald_passes(
    problem: Problem, work: Workspace, k: int, unrestricted: int, unrestricted_sse: float, sse_error: float
) -> bool:
    sse, freedom = fitted_sse(work), float(df_left(problem.rows, unrestricted))
    statistic = p = 0.0
    for attempt in range(2):
        statistic = (sse / unrestricted_sse - 1) * freedom / (unrestricted - k)
        p = exp(log_f_tail(statistic, float(unrestricted - k), freedom))
        if attempt or abs(p - problem.alpha) > 4 * freedom * (sse_error + _SSE_ACCURACY):
            break
        for position in range(1, unrestricted + 1):
            work.spare[position], work.terms[position] = work.terms[position], work.unrestricted[position]
        orthogonalise(problem, work, unrestricted, 0.0)
        unrestricted_sse = fitted_sse(work)
        for position in range(1, k + 1):
            work.terms[position] = work.spare[position]
        orthogonalise(problem, work, k, 0.0)
        invert(work, k, problem.rows)
        sse = fitted_sse(work)
    work.wald[0] = statistic
    events.record(work, events.WALD_TEST, events.NO_TERM, sse, statistic, p)
    return p > problem.alpha


@kernel
def signs_agree(constraints: Constraints, work: Workspace, k: int) -> bool:
    """Whether every average marginal effect of the model in swept form has its stated direction, or none."""
    for row in range(len(constraints.slopes)):
        effect = scale = 0.0
        for position in range(1, k + 1):
            slope = constraints.slopes[row, work.terms[position]]
            effect += slope * coefficient(work, position)
            scale += abs(slope)
        if effect < -rules.TIE * scale:
            return False
    return True
