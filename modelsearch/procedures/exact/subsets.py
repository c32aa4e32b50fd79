"""The subsets to search: what the rules and the user's options say about them, as arrays."""

from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.engine.problem import Task
from modelsearch.errors import ModelSearchError
from modelsearch.method.algebra.bits import unpacked
from modelsearch.method.criteria import mean_multiplier, multipliers
from modelsearch.method.rules import residual_df
from modelsearch.method.state import Constraints, Problem, kernel_constraints
from modelsearch.options import SearchOptions, opt
from modelsearch.procedures.exact.pivoting import row_buffer

MAX_POOL = 500
# With terms more entangled than this, the additive bounds cost more time than they save.
_MOST_ENTANGLED = 3.5


class Space(NamedTuple):
    """In the square tables, row u marks the terms that u `needs`, `takes` out with it, or `bars`.

    A `tested` term must pass its own t test, and an `exposed` one the VIF limit, in every subset.
    `spreads` is a diagonal that is at least the inverse
    of the correlations, or empty. `least_effects[k]` is the critical t over the root of its freedom.
    A fit is exact at or below `exact_limit`, with or without rules. Above `passing_sse[k]`, a subset of
    k terms fails the global test.
    """

    rules: bool
    linked: bool
    exact_limit: float
    vif_limit: float
    largest: int
    saturating: int
    correlations: Floats
    forced: Flags
    needs: Flags
    takes: Flags
    bars: Flags
    tested: Floats
    exposed: Flags
    spreads: Floats
    least_effects: Floats
    passing_sse: Floats
    multipliers: Floats
    mean_multipliers: Floats


class SubsetProblem(NamedTuple):
    """All that a worker needs."""

    problem: Problem
    constraints: Constraints
    space: Space


def define_subsets(task: Task, options: SearchOptions) -> SubsetProblem:
    count = len(task.problem.constant)
    if count > MAX_POOL:
        raise ModelSearchError(
            f"{opt.exact} takes up to {MAX_POOL} terms, and this family has {count:,}. "
            f"Lower {opt.degree} or {opt.interactions}, or name fewer {opt.predictors}."
        )
    problem = task.problem if options.rules else _without_rules(task.problem)
    constraints, usable = kernel_constraints(task.constraints, problem), ~problem.constant
    forced, needs, lockable, alone = _structure(constraints, usable)
    takes = needs.T | np.eye(count, dtype=np.bool_)
    # The steps tolerate a collinear pair only when both of its terms are locked.
    clashes = unpacked(problem.partners, count) & ~np.outer(lockable, lockable)
    sizes = np.arange(_largest_size(problem, options) + 1)
    freedom = residual_df(problem.rows, sizes)
    space = Space(
        rules=options.rules,
        linked=bool(needs.any()),
        exact_limit=task.problem.exact_limit,
        vif_limit=constraints.vif_limit,
        largest=len(sizes) - 1,
        saturating=_saturating_size(problem),
        correlations=_as_rows(problem.correlations),
        forced=forced,
        needs=needs,
        takes=np.ascontiguousarray(takes),
        bars=clashes.astype(np.float32) @ takes.astype(np.float32) > 0,
        tested=_as_rows((~lockable & alone)[None, :]),
        exposed=~lockable,
        spreads=_spreads(problem.correlations, usable),
        least_effects=problem.critical_t[sizes] / np.sqrt(freedom),
        passing_sse=1 / (1 + problem.critical_f[sizes] * sizes / freedom),
        multipliers=multipliers(problem.rows, sizes + 1),
        mean_multipliers=mean_multiplier(problem.rows, sizes + 1),
    )
    return SubsetProblem(problem, constraints, space)


def _without_rules(problem: Problem) -> Problem:
    """Settings under which only steps 1, 3 and 4 can object to a subset."""
    return problem._replace(
        partners=np.zeros_like(problem.partners),
        exact_limit=-1.0,
        critical_t=np.zeros_like(problem.critical_t),
        critical_f=np.full_like(problem.critical_f, -1e-6),
        alpha=1.0,
        rows_per_term=0.0,
    )


def _largest_size(problem: Problem, options: SearchOptions) -> int:
    sizes = np.arange(1, min(problem.most_terms, int(np.count_nonzero(~problem.constant))) + 1)
    largest = int(np.count_nonzero(problem.rows >= problem.rows_per_term * sizes))
    return largest if options.max_terms is None else max(0, min(largest, options.max_terms))


def _structure(constraints: Constraints, usable: Flags) -> tuple[Flags, Flags, Flags, Flags]:
    """Which terms are forced, need which others, can be locked, and are alone in their group.

    A constant term is in no subset, so nothing waits for it.
    """
    count = len(usable)
    both_usable = np.outer(usable, usable)
    lower = _table(constraints.need_starts, constraints.needs) & both_usable
    fellows = (constraints.group[:, None] == constraints.group) & both_usable & ~np.eye(count, dtype=np.bool_)
    forced = constraints.forced & usable
    return forced, lower | fellows, forced | lower.any(axis=0), ~fellows.any(axis=0)


def _as_rows(values: Floats | Flags) -> Floats:
    rows = row_buffer(*values.shape)
    rows[:, : values.shape[1]] = values
    return rows


def _saturating_size(problem: Problem) -> int:
    """From this size up, a ceiling model is all but sure to fit exactly, and so to bound nothing."""
    count = len(problem.constant)
    if count < problem.rows - 1 or np.linalg.matrix_rank(problem.columns) < problem.rows - 1:
        return count + 1
    return problem.rows - 1


def _table(starts: Ints, entries: Ints) -> Flags:
    count = len(starts) - 1
    table = np.zeros((count, count), np.bool_)
    table[np.repeat(np.arange(count), np.diff(starts)), entries[: starts[-1]]] = True
    return table


def _spreads(correlations: Floats, usable: Flags) -> Floats:
    """The variance inflation factors, scaled up until their diagonal matrix covers the whole inverse."""
    values, vectors = np.linalg.eigh(correlations[np.ix_(usable, usable)])
    if not len(values) or values[0] < 1e-4:
        return np.empty(0)
    inverse = (vectors / values) @ vectors.T
    inflation = np.diag(inverse)
    entanglement = np.linalg.eigvalsh(inverse / np.sqrt(np.outer(inflation, inflation)))[-1]
    if entanglement > _MOST_ENTANGLED:
        return np.empty(0)
    spreads = np.ones(len(usable))
    spreads[usable] = inflation * entanglement * (1 + 1e-6)
    return spreads
