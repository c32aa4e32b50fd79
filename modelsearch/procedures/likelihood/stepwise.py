"""The stepwise moves for a likelihood: terms enter by the score test and leave by the Wald test."""

from itertools import groupby
from math import exp, isnan

import numpy as np
from scipy import special

from modelsearch.method import events
from modelsearch.method.dependence import orthonormalised
from modelsearch.method.rules import DEPENDENT_NORM, residual_df
from modelsearch.method.state import Workspace, kernel_constraints, new_workspace
from modelsearch.procedures.likelihood.kernels import state
from modelsearch.procedures.likelihood.kernels.elimination import TIE
from modelsearch.procedures.likelihood.kernels.single import fit_and_prune
from modelsearch.procedures.likelihood.tasks import LikelihoodTask
from modelsearch.procedures.stepwise_path import PathMove, entering_groups


def _fitted(
    task: LikelihoodTask, terms: list[int], test: bool
) -> tuple[Workspace, state.Fit, int, float, bool]:
    problem, constraints = task.problem, kernel_constraints(task.constraints, task.problem)
    work = new_workspace(problem._replace(most_terms=len(terms)), len(terms), recording=True)
    work.terms[1 : len(terms) + 1] = constraints.step_order[np.isin(constraints.step_order, terms)]
    fit = state.new_fit(task.data, work.terms, len(terms))
    return work, fit, *fit_and_prune(problem, constraints, work, task.data, fit, len(terms), test)


def prune(
    task: LikelihoodTask, terms: list[int], moves: list[PathMove], *, test: bool
) -> tuple[list[int], float, bool]:
    work, _, k, share, agrees = _fitted(task, terms, test)
    grouped = task.constraints is not None and task.constraints.grouped
    for (kind, _), group in groupby(work.events[: work.recorded[0]].tolist(), lambda row: (row[0], row[3])):
        rows = list(group)
        gone, score = tuple(sorted(int(row[1]) for row in rows)), rows[0][2]
        if kind == events.DEPENDENT:
            moves += [PathMove("dependent", (term,), None, None, None) for term in gone]
        else:
            p = exp(-(score**2)) if grouped else float(special.chdtrc(1, score**2))
            moves.append(
                PathMove("removed", gone, float(special.chdtri(len(gone), p)) / len(gone), p, rows[0][4])
            )
    return work.terms[1 : k + 1].tolist(), share, agrees


def best_entry(task: LikelihoodTask, terms: list[int]) -> PathMove | None:
    """A term whose entry would separate the response is passed over."""
    data, fit = task.data, _fitted(task, terms, False)[1]
    roots = np.sqrt(fit.rows[state.WEIGHTS, : data.rows])
    residuals = fit.rows[state.RESIDUALS, : data.rows] / roots
    left = data.columns[:, : data.rows] * roots
    norms, basis = np.linalg.norm(left, axis=1), np.linalg.qr(left[[-1, *terms]].T)[0]
    for _ in range(2):  # Once more restores what cancellation lost.
        left -= (left @ basis) @ basis.T
    free = (np.linalg.norm(left, axis=1) > DEPENDENT_NORM * norms)[:-1] & ~task.problem.constant
    scale = task.distribution.dispersion(float(residuals @ residuals), residual_df(data.rows, len(terms)))
    entries = []
    for members in entering_groups(task.constraints, free):
        kept, span = orthonormalised(left[members], norms[members])
        statistic = float(np.sum((span @ residuals) ** 2)) / scale
        if len(terms) + len(kept) <= task.problem.most_terms and statistic >= data.critical[len(kept)]:
            p = float(special.chdtrc(len(kept), statistic))
            entries.append(
                PathMove("entered", tuple(members[n] for n in kept), statistic / len(kept), p, None)
            )
    while entries:
        # p underflows for strong terms, so the statistic settles ties in p; of tied terms the earliest enters.
        strongest = min(entries, key=lambda entry: (entry.p, -(entry.f or 0.0)))
        tied, size = (strongest.f or 0.0) * (1 - TIE), len(strongest.terms)
        entry = next(e for e in entries if len(e.terms) == size and (e.f or 0.0) >= tied)
        if not isnan(share := _fitted(task, [*terms, *entry.terms], False)[3]):
            return entry._replace(sse=share)
        entries.remove(entry)
    return None
