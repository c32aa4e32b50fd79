"""Step 6: eliminate insignificant terms. The VIF rule runs the same loop on another score."""

from math import inf, log, sqrt

from modelsearch.method import events
from modelsearch.method.algebra.factors import factorise, invert, orthogonalise
from modelsearch.method.algebra.removal import COEFFICIENTS, DIAGONAL, read_edges, remove
from modelsearch.method.algebra.tails import log_f_tail
from modelsearch.method.compiling import kernel
from modelsearch.method.membership import compact, lock, together
from modelsearch.method.rules import TIE
from modelsearch.method.state import Constraints, Problem, Workspace


@kernel
def eliminate(
    problem: Problem, constraints: Constraints | None, work: Workspace, k: int, error: float, vif_limit: float
) -> int:
    """Remove the weakest term until none is below the limit; returns how many are left.

    Whenever rounding (`error`, from `invert`) could change a decision, the model is fitted afresh,
    and if doubt remains the decision is taken from QR. With `vif_limit` above 0 the weakest has the largest VIF.
    """
    edges, scores = work.edges, work.scores
    refits = waiting = k - k  # A literal 0 would have `remove` compiled twice.
    while k > 0:
        if not waiting:
            read_edges(work, k)
        limit = problem.critical_t[k]
        precision = (problem.rows - k - 1) / edges[DIAGONAL, 0]
        for position in range(1, k + 1):
            scores[position] = -precision * edges[COEFFICIENTS, position] ** 2 / edges[DIAGONAL, position]
        if constraints is not None:
            limit = _constrain_scores(problem, constraints, work, k, vif_limit)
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
        first, last = (weakest, weakest) if constraints is None else (k, 1)
        for position in range(first, last - 1, -1):
            member = work.terms[position]
            if together(constraints, term, member):
                work.present[member] = False
                # The options' scores read the whole matrix, so with them no update may wait.
                waiting = remove(work, k, position, waiting, constraints is not None)
                k -= 1
                kind = events.INFLATED if vif_limit else events.ELIMINATED
                events.record(work, kind, float(member), least, float(before), edges[DIAGONAL, 0])
    return k


@kernel
def _constrain_scores(
    problem: Problem, constraints: Constraints, work: Workspace, k: int, vif_limit: float
) -> float:
    """Rescore under the options; returns the limit for the square root of a score."""
    lock(constraints, work, k)
    for position in range(1, k + 1):
        if work.locked[work.terms[position]]:
            work.scores[position] = inf
        elif vif_limit:
            work.scores[position] = -1 / work.matrix[position, position]
        elif constraints.grouped:
            work.scores[position] = _group_score(problem, constraints, work, k, position)
    if vif_limit:
        return 1 / sqrt(vif_limit)
    return sqrt(-log(problem.alpha)) if constraints.grouped else float(problem.critical_t[k])


@kernel
def _group_score(problem: Problem, constraints: Constraints, work: Workspace, k: int, position: int) -> float:
    """-log p of the partial F test, given to the group's latest term; the others score infinity."""
    members, block, term = work.spare, work.root, work.terms[position]
    members[0], size = 0, 0
    for other in range(1, k + 1):
        if together(constraints, term, work.terms[other]):
            if work.terms[other] > term:
                return inf
            size += 1
            members[size] = other
    for row in range(size + 1):
        for column in range(row + 1):
            block[row, column] = work.matrix[members[row], members[column]]
    block[0, 0] = 0.0
    for last in range(size, 0, -1):
        for row in range(last):
            for column in range(row + 1):
                block[row, column] -= block[last, row] * block[last, column] / block[last, last]
    freedom = problem.rows - k - 1.0
    return -log_f_tail(block[0, 0] / size / (work.matrix[0, 0] / freedom), float(size), freedom)


@kernel
def eliminate_from_exact_fit(
    problem: Problem, constraints: Constraints | None, work: Workspace, k: int
) -> int:
    """Remove, latest first, the terms without which the fit stays exact."""
    start = k
    for position in range(1, start + 1):
        work.unrestricted[position] = work.terms[position]
    for candidate in range(1, start + 1):
        term = work.unrestricted[candidate]
        if constraints is not None:
            lock(constraints, work, k)
        if work.locked[term] or not work.present[term]:
            continue
        for position in range(1, k + 1):
            work.spare[position] = work.terms[position]
            work.present[work.terms[position]] = not together(constraints, term, work.terms[position])
        left = compact(work, k)
        orthogonalise(problem, work, left, 0.0)
        stays_exact = left > 0 and work.matrix[0, 0] <= problem.exact_limit
        for position in range(1, k + 1):
            member = work.spare[position]
            if not stays_exact:
                work.terms[position], work.present[member] = member, True
            elif not work.present[member]:
                events.record(work, events.NOT_NEEDED, float(member), 0.0, 0.0, 0.0)
        k = left if stays_exact else k
    return k
