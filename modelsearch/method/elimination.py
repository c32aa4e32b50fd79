"""Step 6: eliminate insignificant terms. The VIF rule runs the same loop on another score."""

from math import inf, log, sqrt

from modelsearch.method import events
from modelsearch.method.algebra.factors import factorise, invert, orthogonalise
from modelsearch.method.algebra.removal import COEFFICIENTS, DIAGONAL, apply_waiting, read_edges, remove
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.membership import compact, lock
from modelsearch.method.rules import TIE
from modelsearch.method.state import Constraints, Problem, Workspace, df_left, fitted_sse, inflation
from modelsearch.method.whole_factors import score_groups


@kernel
def eliminate(
    problem: Problem, constraints: Constraints, work: Workspace, k: int, error: float, vif_limit: float
) -> int:
    """Remove the weakest term until none is below the limit; returns how many are left.

    Whenever rounding (`error`, from `invert`) could change a decision, the model is fitted afresh,
    and if doubt remains the decision is taken from QR. With `vif_limit` above 0 the weakest has the largest VIF.
    """
    edges, scores, group = work.edges, work.scores, constraints.group
    refits = waiting = 0
    while k > 0:
        # Groups and VIFs are read from the whole matrix, so for them no update may wait.
        if waiting and (constraints.grouped or vif_limit):
            waiting = apply_waiting(work, k, waiting)
        if not waiting:
            read_edges(work, k)
        limit, df = problem.critical_t[k], df_left(problem.rows, k)
        precision = df / edges[DIAGONAL, 0]
        for position in range(1, k + 1):
            scores[position] = -precision * edges[COEFFICIENTS, position] ** 2 / edges[DIAGONAL, position]
        if constraints.locking or vif_limit:
            _constrain_scores(constraints, work, k, vif_limit > 0)
        if vif_limit:
            limit = 1 / sqrt(vif_limit)
        elif constraints.grouped:
            score_groups(constraints, work, k, df, error)
            limit = sqrt(-log(problem.alpha))
        weakest, least, runner_up = 0, inf, inf
        for position in range(1, k + 1):
            score = scores[position]
            runner_up = min(runner_up, max(least, score))
            weakest = position if score < least else weakest
            least = min(least, score)
        if least == inf:
            break
        least, runner_up = sqrt(least), sqrt(runner_up)
        margin, tied = error * (1 + least), least + TIE * max(1.0, least)
        sure = least > limit + margin or (least + margin < limit and runner_up > tied + 2 * margin)
        if not sure and refits < 2:
            if refits or not factorise(problem, work, k):
                orthogonalise(problem, work, k, 0.0)
                refits = 1
            error, refits, waiting = invert(work, k, problem.rows)[0], refits + 1, 0
            continue
        if not least < limit:
            break
        if runner_up <= tied:
            for position in range(1, k + 1):
                if sqrt(scores[position]) <= tied and work.terms[position] > work.terms[weakest]:
                    weakest = position
        term, before, refits = work.terms[weakest], k, 0
        first, last = (k, 1) if constraints.grouped else (weakest, weakest)
        for position in range(first, last - 1, -1):
            member = work.terms[position]
            if group[member] == group[term]:
                work.present[member] = False
                waiting = remove(work, k, position, waiting)
                k -= 1
                kind = events.INFLATED if vif_limit else events.ELIMINATED
                events.record(work, kind, float(member), least, float(before), edges[DIAGONAL, 0])
    return k


@inlined
def _constrain_scores(constraints: Constraints, work: Workspace, k: int, by_vif: bool) -> None:
    lock(constraints, work, k)
    for position in range(1, k + 1):
        if work.locked[work.terms[position]]:
            work.scores[position] = inf
        elif by_vif:
            work.scores[position] = 1 / inflation(work, position)


@kernel
def eliminate_from_exact_fit(problem: Problem, constraints: Constraints, work: Workspace, k: int) -> int:
    """Remove, latest first, the terms without which the fit stays exact."""
    start = k
    for position in range(1, start + 1):
        work.unrestricted[position] = work.terms[position]
    for candidate in range(1, start + 1):
        term = work.unrestricted[candidate]
        if constraints.locking:
            lock(constraints, work, k)
        if work.locked[term] or not work.present[term]:
            continue
        for position in range(1, k + 1):
            work.spare[position] = work.terms[position]
            work.present[work.terms[position]] = (
                constraints.group[work.terms[position]] != constraints.group[term]
            )
        left = compact(work, k)
        orthogonalise(problem, work, left, 0.0)
        stays_exact = left > 0 and fitted_sse(work) <= problem.exact_limit
        for position in range(1, k + 1):
            member = work.spare[position]
            if not stays_exact:
                work.terms[position], work.present[member] = member, True
            elif not work.present[member]:
                events.record(work, events.NOT_NEEDED, float(member), 0.0, 0.0, 0.0)
        k = left if stays_exact else k
    return k
