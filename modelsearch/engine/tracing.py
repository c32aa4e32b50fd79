"""One parent's way through the steps, from the kernels that decide, run again with recording on."""

from dataclasses import dataclass
from itertools import groupby
from math import exp, sqrt

import numpy as np

from modelsearch.arrays import Floats
from modelsearch.design.encoding import Encoding
from modelsearch.engine.problem import Task
from modelsearch.method import events
from modelsearch.method.algebra.bits import unpacked
from modelsearch.method.ftest import FTest
from modelsearch.method.rules import SELECTED, STATUSES
from modelsearch.method.state import new_workspace
from modelsearch.terms import Term

LARGEST_MATRIX_KEPT = 40


@dataclass(frozen=True)
class Round:
    """One look for collinear pairs. The last round removes nothing and has no case.

    `correlations` has the response first, then `terms`; it is None for a very wide model.
    """

    name: str
    terms: tuple[Term, ...]
    correlations: Floats | None
    pairs: tuple[tuple[Term, Term, float], ...]
    counts: dict[Term, int]
    with_response: dict[Term, float]
    case: str | None
    removed: tuple[Term, ...]


@dataclass(frozen=True)
class Elimination:
    """`t` is absent for a whole factor, which goes by its partial F test."""

    name: str
    terms: tuple[Term, ...]
    t: float | None
    p: float
    sse: float


@dataclass(frozen=True)
class Trace:
    parent: int
    degree: int
    order: int
    predictors: tuple[str, ...]
    terms: tuple[Term, ...]
    constant: tuple[Term, ...]
    rounds: tuple[Round, ...]
    dependent: tuple[Term, ...]
    inflated: tuple[tuple[Term, float], ...]
    unrestricted_name: str
    unrestricted_sse: float | None
    global_test: FTest | None
    eliminations: tuple[Elimination, ...]
    not_needed: tuple[Term, ...]
    restricted_sse: float | None
    wald: FTest | None
    status: str
    name: str | None
    remaining: tuple[Term, ...]


class _Recording:
    """The events of one parent, counted from 0."""

    def __init__(self, task: Task, parent: int) -> None:
        work = new_workspace(task.problem, task.pool.largest_parent, recording=True)
        self.task, self.batch = task, task.run_batch(parent, parent + 1, work)
        self._events = work.events[: work.recorded[0]]

    def of(self, kind: float) -> list[list[float]]:
        """For each event of this kind, its term and three numbers."""
        rows: list[list[float]] = self._events[self._events[:, 0] == kind, 1:].tolist()
        return rows

    def wald(self) -> FTest | None:
        problem, eliminated = self.task.problem, int(self.batch.eliminated[0])
        for _, _, f, _ in self.of(events.WALD_TEST):
            unrestricted = int(self.of(events.GLOBAL_TEST)[0][3])
            return FTest.of(f, eliminated, self.task.error_df(unrestricted), problem.alpha)
        return None


def trace_parent(task: Task, encoding: Encoding, index: int) -> Trace:
    recording, parent = _Recording(task, index), task.family.parent(index)
    problem, batch, scale = task.problem, recording.batch, task.total_squares
    named = {int(number): encoding.term(task.pool.products[number]) for number in task.parent_terms(parent)}
    gone = {int(row[0]) for kind in events.REMOVALS for row in recording.of(kind)}
    stem = f"M{index + 1}.{batch.removed[0]}"
    global_rows, wald_rows = recording.of(events.GLOBAL_TEST), recording.of(events.WALD_TEST)
    global_tests = [FTest.of(f, int(k), task.error_df(int(k)), problem.alpha) for _, _, f, k in global_rows]

    def terms(kind: float) -> tuple[Term, ...]:
        return tuple(named[int(row[0])] for row in recording.of(kind))

    return Trace(
        parent=index + 1,
        degree=parent.degree,
        order=parent.order,
        predictors=tuple(encoding.predictors[task.pool.searched[member]].name for member in parent.subset),
        terms=tuple(named.values()),
        constant=terms(events.CONSTANT)[::-1],
        rounds=_rounds(recording, named, index),
        dependent=terms(events.DEPENDENT),
        inflated=tuple((named[int(row[0])], row[1] ** -2) for row in recording.of(events.INFLATED)),
        unrestricted_name=stem,
        unrestricted_sse=global_rows[0][1] * scale if global_rows else None,
        global_test=global_tests[0] if global_tests else None,
        eliminations=_eliminations(recording, named, stem),
        not_needed=terms(events.NOT_NEEDED),
        restricted_sse=wald_rows[0][1] * scale if wald_rows else None,
        wald=recording.wald(),
        status=STATUSES[batch.status[0]],
        name=f"{stem}.{batch.eliminated[0]}" if batch.status[0] == SELECTED else None,
        remaining=tuple(term for number, term in named.items() if number not in gone),
    )


def _rounds(recording: _Recording, named: dict[int, Term], index: int) -> tuple[Round, ...]:
    problem = recording.task.problem
    present = [number for number in named if not problem.constant[number]]
    collinear, rounds = unpacked(problem.partners, len(problem.constant)), []
    for rows in [
        *(list(rows) for _, rows in groupby(recording.of(events.COLLINEAR), lambda row: row[1])),
        [],
    ]:
        inside = set(present)
        partners = {
            term: [p for p in np.flatnonzero(collinear[term]).tolist() if p in inside] for term in present
        }
        paired = [term for term in present if partners[term]]
        removed = sorted(int(row[0]) for row in rows)
        gone = len(named) - len(present)
        rounds.append(
            Round(
                name=f"M{index + 1}.{gone}" if gone else f"M{index + 1}",
                terms=tuple(named[term] for term in present),
                correlations=_correlations(recording, present),
                pairs=tuple(
                    (named[a], named[b], float(problem.correlations[a, b]))
                    for a in paired
                    for b in partners[a]
                    if a < b
                ),
                counts={named[term]: len(partners[term]) for term in paired},
                with_response={named[term]: float(problem.response_correlations[term]) for term in paired},
                case=None if not rows else "C" if rows[0][2] == 1 else "A" if rows[0][3] == 1 else "B",
                removed=tuple(named[term] for term in removed),
            )
        )
        present = [term for term in present if term not in removed]
    return tuple(rounds)


def _correlations(recording: _Recording, terms: list[int]) -> Floats | None:
    if len(terms) > LARGEST_MATRIX_KEPT:
        return None
    problem = recording.task.problem
    matrix = np.ones((len(terms) + 1, len(terms) + 1))
    matrix[1:, 1:] = problem.correlations[np.ix_(terms, terms)]
    matrix[0, 1:] = matrix[1:, 0] = problem.response_correlations[terms]
    return matrix


def _eliminations(recording: _Recording, named: dict[int, Term], stem: str) -> tuple[Elimination, ...]:
    task = recording.task
    grouped = task.constraints is not None and task.constraints.grouped
    steps, count = [], 0
    for size, group in groupby(recording.of(events.ELIMINATED), lambda row: row[2]):
        rows = list(group)
        count += len(rows)
        score, freedom = rows[0][1], task.error_df(int(size))
        p = exp(-(score**2)) if grouped else FTest.of(score**2, 1, freedom, task.problem.alpha).p
        t = None if len(rows) > 1 else sqrt(FTest.of(0.0, 1, freedom, p).critical) if grouped else score
        terms = tuple(named[number] for number in sorted(int(row[0]) for row in rows))
        steps.append(Elimination(f"{stem}.{count}", terms, t, p, rows[-1][3] * task.total_squares))
    return tuple(steps)
