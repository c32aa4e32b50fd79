"""The moves by which terms enter and leave in a stepwise procedure."""

from dataclasses import dataclass
from math import isnan, sqrt
from typing import NamedTuple

import numpy as np
from scipy import special

from modelsearch.arrays import Flags
from modelsearch.engine.problem import Task
from modelsearch.method import events
from modelsearch.method.algebra.factors import invert, orthogonalise
from modelsearch.method.compiling import entry_point
from modelsearch.method.dependence import inflation_factors, orthonormalised
from modelsearch.method.elimination import eliminate, eliminate_from_exact_fit
from modelsearch.method.references import by_reference
from modelsearch.method.rules import DEPENDENT_NORM, TIE, residual_df
from modelsearch.method.state import (
    Constraints,
    Problem,
    Workspace,
    fitted_sse,
    kernel_constraints,
    new_workspace,
)
from modelsearch.method.steps import remove_dependent, signs_agree
from modelsearch.options import opt
from modelsearch.procedures.procedure import Kernels


class PathMove(NamedTuple):
    """Terms that entered or left together, with their partial F test and the SSE / SST after it."""

    action: str
    terms: tuple[int, ...]
    f: float | None
    p: float | None
    sse: float | None


@dataclass(frozen=True)
class StepwisePath:
    """`failure` says why there is no model; `terms` is then empty."""

    moves: tuple[PathMove, ...]
    terms: tuple[int, ...] = ()
    sse: float = 1.0
    failure: str | None = None


def follow_path(task: Task, method: str, kernels: Kernels) -> StepwisePath:
    problem, constraints = task.problem, task.constraints
    usable = np.flatnonzero(~problem.constant)
    forced = [] if constraints is None else usable[constraints.forced[usable]].tolist()
    moves: list[PathMove] = []
    terms = usable.tolist() if method == "backward" else forced
    if residual_df(problem.rows, len(terms)) < 1:
        return StepwisePath(
            (), failure=f"its {len(terms):,} starting terms cannot be fitted to {problem.rows:,} rows"
        )
    terms, sse, agrees = kernels.prune(task, terms, moves, test=method == "backward")
    visited = {frozenset(terms)}
    while method != "backward" and sse > 0 and (entry := kernels.best_entry(task, terms)):
        moves.append(entry)
        terms, sse, agrees = kernels.prune(task, [*terms, *entry.terms], moves, test=method == "stepwise")
        if frozenset(terms) in visited:
            break
        visited.add(frozenset(terms))
    if isnan(sse):
        return StepwisePath(tuple(moves), failure="its starting terms separate the response")
    if not terms:
        return StepwisePath(tuple(moves), failure="no term is significant")
    if len(terms) > problem.most_terms:
        return StepwisePath(
            tuple(moves), failure=f"it ends with {len(terms)} terms, too many for {problem.rows} rows"
        )
    if not agrees:
        return StepwisePath(tuple(moves), failure=f"the model that it ends with disagrees with {opt.sign}")
    return StepwisePath(tuple(moves), tuple(sorted(terms)), sse)


def best_entry(task: Task, terms: list[int]) -> PathMove | None:
    """The term, or whole factor, with the smallest p-value to enter, if that is significant."""
    problem, constraints = task.problem, task.constraints
    basis = np.linalg.qr(problem.columns[terms].T)[0]
    left = np.vstack([problem.columns, problem.response])
    for _ in range(2):  # Once more restores what cancellation lost.
        left -= (left @ basis) @ basis.T
    residual, norms = left[-1], np.linalg.norm(left[:-1], axis=1)
    sse, free = float(residual @ residual), norms >= DEPENDENT_NORM
    # From the new residuals, as subtracting a gain from SSE loses a close fit to rounding.
    slopes = left[:-1] @ residual / np.where(free, norms, np.inf) ** 2
    sse_with = np.sum((residual - slopes[:, None] * left[:-1]) ** 2, axis=1)
    entries = []
    for members in entering_groups(constraints, free):
        after = sse_with[members[0]]
        if len(members) > 1:
            kept, span = orthonormalised(left[members], np.ones(len(members)))
            members = [members[position] for position in kept]
            after = np.sum((residual - (span @ residual) @ span) ** 2)
        if len(terms) + len(members) <= problem.most_terms:
            entries.append(_tested(problem, "entered", members, after, sse, len(terms) + len(members)))
    entries = [
        entry for entry in entries if (entry.p or 0.0) <= problem.alpha and _within_vif(task, terms, entry)
    ]
    if not entries:
        return None
    # p underflows for strong terms, so F settles ties in p; of tied terms the earliest enters.
    strongest = min(entries, key=lambda entry: (entry.p or 0.0, entry.sse or 0.0))
    least = strongest.sse or 0.0
    tied = max(least + TIE * sqrt(sse * least), problem.exact_limit)
    return next(e for e in entries if len(e.terms) == len(strongest.terms) and (e.sse or 0.0) <= tied)


def entering_groups(constraints: Constraints | None, free: Flags) -> list[list[int]]:
    """Of the terms that are `free` to enter, those that need no other such, with a factor's dummies together."""
    groups: dict[int, list[int]] = {}
    for term in np.flatnonzero(free).tolist():
        if constraints is None:
            groups[term] = [term]
            continue
        needed = constraints.needs[constraints.need_starts[term] : constraints.need_starts[term + 1]]
        if not free[needed].any():
            groups.setdefault(int(constraints.group[term]), []).append(term)
    return list(groups.values())


def _within_vif(task: Task, terms: list[int], entry: PathMove) -> bool:
    if task.constraints is None or not task.constraints.vif_limit:
        return True
    chosen = [*terms, *entry.terms]
    inflation = inflation_factors(task.problem.columns[chosen])
    return bool(inflation[~task.constraints.forced[chosen]].max() <= task.constraints.vif_limit)


def _tested(
    problem: Problem, action: str, terms: list[int], with_them: float, without: float, k: int
) -> PathMove:
    """`k` counts the terms of the larger model."""
    after, df = with_them if action == "entered" else without, residual_df(problem.rows, k)
    if with_them <= problem.exact_limit:
        return PathMove(action, tuple(terms), None, None, float(after))
    f = float(max(without / with_them - 1, 0.0) * df / len(terms))
    return PathMove(action, tuple(terms), f, float(special.fdtrc(len(terms), df, f)), float(after))


def prune(
    task: Task, terms: list[int], moves: list[PathMove], *, test: bool
) -> tuple[list[int], float, bool]:
    """Fit, and with `test` remove what is insignificant. Returns the terms, SSE and the sign check."""
    problem, constraints = task.problem, kernel_constraints(task.constraints, task.problem)
    work = new_workspace(problem._replace(most_terms=len(terms)), len(terms), recording=True)
    work.terms[1 : len(terms) + 1] = constraints.step_order[np.isin(constraints.step_order, terms)]
    k, before, sse, agrees = _prune_model(problem, constraints, work, len(terms), test)
    recorded = work.events[: work.recorded[0]].tolist()
    leaving: list[int] = []
    for index, (kind, term, _, size, after) in enumerate(recorded):
        leaving.append(int(term))
        if kind != events.ELIMINATED:
            action = {events.DEPENDENT: "dependent", events.INFLATED: "inflated"}.get(kind, "not needed")
            moves.append(
                PathMove(action, (leaving.pop(),), None, None, after if kind == events.INFLATED else None)
            )
        elif index + 1 == len(recorded) or recorded[index + 1][3] != size:
            moves.append(_tested(problem, "removed", sorted(leaving), before, after, int(size)))
            before, leaving = after, []
    return work.terms[1 : k + 1].tolist(), sse, agrees


@entry_point
def _prune_model(
    problem: Problem, constraints: Constraints, work: Workspace, k: int, test: bool
) -> tuple[int, float, float, bool]:
    problem, constraints, work = by_reference(problem), by_reference(constraints), by_reference(work)
    work.present[:] = True
    k = remove_dependent(problem, work, k)
    error = invert(work, k, problem.rows)[0]
    if constraints.vif_limit and test:
        k = eliminate(problem, constraints, work, k, error, constraints.vif_limit)
    before = fitted_sse(work)
    if before <= problem.exact_limit:
        k = eliminate_from_exact_fit(problem, constraints, work, k)
    elif test:
        k = eliminate(problem, constraints, work, k, error, 0.0)
    orthogonalise(problem, work, k, 0.0)
    invert(work, k, problem.rows)
    sse = fitted_sse(work) if fitted_sse(work) > problem.exact_limit else 0.0
    return k, before, sse, signs_agree(constraints, work, k)
