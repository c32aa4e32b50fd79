"""Step 6 by Wald tests, on the quadratic approximation wherever its error cannot change the decision."""

from math import inf, log, sqrt

from modelsearch.method import events
from modelsearch.method.compiling import kernel
from modelsearch.method.membership import lock
from modelsearch.method.state import Constraints, Problem, Workspace
from modelsearch.procedures.likelihood.kernels.elementary import log_chi_square_tail
from modelsearch.procedures.likelihood.kernels.newton import MOST_STEPS, converge, improve
from modelsearch.procedures.likelihood.kernels.passes import evaluate
from modelsearch.procedures.likelihood.kernels.state import (
    ERROR,
    LAST_DRIFT,
    Fit,
    Observations,
    deviance,
    dispersion,
    relative_error,
)
from modelsearch.procedures.likelihood.kernels.sweeps import VECTOR, move_last, take_out

# Wider than for least squares, since these fits are iterated.
TIE = 1e-8


@kernel
def eliminate(
    problem: Problem, constraints: Constraints, work: Workspace, data: Observations, fit: Fit, k: int
) -> int:
    """Remove the weakest term or factor if it is insignificant, and return how many terms are left.

    A score is |z|, or sqrt(-log p) if there are whole factors. After a removal the fit must be evaluated.
    """
    limit = sqrt(-log(problem.alpha) if constraints.grouped else data.critical[1])
    weakest, sure = 0, False
    for _ in range(MOST_STEPS):
        if fit.figures[ERROR] < inf:
            weakest, sure = _weakest(constraints, work, data, fit, k, limit)
        if sure:
            break
        improve(data, fit, k)
    if not weakest:
        return k
    group, score, before = constraints.group[work.terms[weakest]], work.scores[weakest], k
    for position in range(k, 0, -1):
        if constraints.group[work.terms[position]] == group:
            work.spare[k] = work.terms[position]
            work.present[work.spare[k]] = False
            take_out(fit.matrix, k, position)
            move_last(fit.matrix, k, position)
            work.terms[position] = work.terms[k]
            k -= 1
    fit.figures[LAST_DRIFT] = inf
    if len(work.events):
        evaluate(data, fit, k)
        converge(data, fit, k, 0.0, inf)
        for gone in range(before, k, -1):
            share = deviance(fit) / data.null_deviance
            events.record(work, events.ELIMINATED, float(work.spare[gone]), score, float(before), share)
    return k


@kernel
def _weakest(
    constraints: Constraints, work: Workspace, data: Observations, fit: Fit, k: int, limit: float
) -> tuple[int, bool]:
    """The position to remove, or 0, and whether a full refit would surely say the same."""
    if constraints.locking:
        lock(constraints, work, k)
    group_statistics(constraints, work, fit, k)
    scores, sizes, roots = work.scores, work.group_sizes, work.least_f
    scale, error, share = 1 / dispersion(data, fit, k), fit.figures[ERROR], relative_error(data, fit)
    weakest, least = 0, inf
    for position in range(1, k + 1):
        if sizes[position]:
            roots[position] = sqrt(scale * scores[position])
            scores[position] = _score(constraints, roots[position], sizes[position])
            if scores[position] < least:
                weakest, least = position, scores[position]
    if not weakest:
        return 0, True
    tied = least + TIE * max(1.0, least)
    if error == 0:
        for position in range(1, k + 1):
            if sizes[position] and scores[position] <= tied and work.terms[position] > work.terms[weakest]:
                weakest = position
        return weakest if least < limit else 0, True
    highest = limit
    if least < limit:
        highest = _score(constraints, (roots[weakest] + error) * (1 + share), sizes[weakest]) + tied - least
    else:
        weakest = 0
    sure = highest <= limit
    for position in range(1, k + 1):
        if sure and sizes[position] and position != weakest:
            lowest = max(roots[position] - error, 0.0) / (1 + share)
            sure = _score(constraints, lowest, sizes[position]) > highest
    return weakest, sure


@kernel
def _score(constraints: Constraints, root: float, size: int) -> float:
    return sqrt(-log_chi_square_tail(root * root, int(size))) if constraints.grouped else root


@kernel
def group_statistics(constraints: Constraints, work: Workspace, fit: Fit, k: int) -> None:
    """One position of each group that is not locked gets its size and Wald statistic. The others get size 0."""
    matrix, block, members, group = fit.matrix, fit.block, work.members, constraints.group
    for position in range(1, k + 1):
        term, size, statistic = work.terms[position], 0, 0.0
        if not work.locked[term]:
            members[0], size = position, 1
            for other in range(1, k + 1 if constraints.grouped else 0):
                if other != position and group[work.terms[other]] == group[term]:
                    if other < position:
                        size = 0
                        break
                    members[size] = other
                    size += 1
        if size == 1 and matrix[position, position] < 0:
            statistic = -(matrix[VECTOR, position] ** 2) / matrix[position, position]
        elif size > 1:
            for row in range(size):
                block[VECTOR, row] = matrix[VECTOR, members[row]]
                for column in range(row + 1):
                    block[row, column] = matrix[members[row], members[column]]
            for last in range(size - 1, -1, -1):
                statistic += take_out(block, last, last)
        work.group_sizes[position], work.scores[position] = size, statistic
