"""What the kernels read and write. Terms are numbered in term order."""

import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.method.algebra.bits import words_for
from modelsearch.method.algebra.lanes import aligned_zeros, padded
from modelsearch.method.algebra.tiles import WIDE
from modelsearch.method.compiling import inlined
from modelsearch.method.rules import residual_df

_MOST_WAITING = 12  # Rank-one updates that are applied together.
_MOST_TERMS_KEPT = 500
_this_thread = threading.local()


class Problem(NamedTuple):
    """One response on one compressed design. Terms and response are centred, with unit norm.

    `columns[t]` and `response[0]` are coordinates in an orthonormal basis (the columns of a QR
    factor), so any regression on them is the regression on the rows. `partners[t]` has a bit for
    each term that t is collinear with. The critical values are indexed by k.
    """

    rows: int
    columns: Floats
    correlations: Floats
    constant: Flags
    partners: Ints
    response: Floats
    response_correlations: Floats
    exact_limit: float
    most_terms: int
    critical_t: Floats
    critical_f: Floats
    alpha: float
    rows_per_term: float


class Constraints(NamedTuple):
    """The user's options. `locking` says that some term is forced or needed.

    Terms with one `group` go together: it is the first of them, and the rest follow it.
    Term t needs `needs[need_starts[t]:need_starts[t + 1]]`. Each row of `slopes`, times the coefficients,
    must not be negative. `vif_limit` 0 is none. `step_order` lists the terms as `in_step_order` does.
    """

    forced: Flags
    group: Ints
    grouped: bool
    need_starts: Ints
    needs: Ints
    locking: bool
    slopes: Floats
    vif_limit: float
    step_order: Ints


def in_step_order(forced: Flags) -> Ints:
    """All terms, latest first and forced ones last. Step 4 starts from the end, and so keeps those."""
    return np.lexsort((-np.arange(len(forced)), forced)).astype(np.uint16)


def kernel_constraints(constraints: Constraints | None, problem: Problem) -> Constraints:
    """For kernels, which would be compiled all over again for None."""
    return constraints or _unconstrained(len(problem.constant))


@lru_cache(maxsize=16)
def _unconstrained(pool: int) -> Constraints:
    forced = np.zeros(pool, np.bool_)
    return Constraints(
        forced=forced,
        group=np.arange(pool, dtype=np.uint16),
        grouped=False,
        need_starts=np.zeros(pool + 1, np.uint32),
        needs=np.zeros(0, np.uint16),
        locking=False,
        slopes=np.zeros((0, pool)),
        vif_limit=0.0,
        step_order=in_step_order(forced),
    )


class Workspace(NamedTuple):
    """One thread's buffers. A model of k terms is `terms[1 : k + 1]`, latest term first.

    Position 0 of `matrix` is the response. `present`, `locked` and `counts` are indexed by term.
    """

    terms: Ints
    unrestricted: Ints
    spare: Ints
    present: Flags
    locked: Flags
    counts: Ints
    bits: Ints  # The terms present, during step 2.
    suspects: Ints  # Those of them that had partners, and may be removed.
    blames: Floats  # One row, by term.
    members: Ints
    group_sizes: Ints
    least_f: Floats
    scores: Floats
    matrix: Floats
    root: Floats
    basis: Floats
    edges: Floats
    pivots: Floats
    multipliers: Floats
    wald: Floats  # The F statistic of the last Wald test.
    cutoff: Floats  # No model with a higher SSE / SST is wanted.
    events: Floats
    recorded: Ints


df_left = inlined(residual_df)


@inlined
def fitted_sse(work: Workspace) -> float:
    """SSE / SST of the model last fitted."""
    return float(work.matrix[0, 0])


@inlined
def coefficient(work: Workspace, position: int) -> float:
    """In swept form, like `inflation`."""
    return float(work.matrix[position, 0])


@inlined
def inflation(work: Workspace, position: int) -> float:
    return float(-work.matrix[position, position])


def reused_workspace(problem: Problem, largest: int) -> Workspace:
    """This thread's last workspace if it is small and fits: touching fresh pages costs more than a short batch."""
    sizes = problem.columns.shape, problem.most_terms, largest
    if largest > _MOST_TERMS_KEPT:
        return new_workspace(problem, largest)
    if getattr(_this_thread, "sizes", None) != sizes:
        _this_thread.work, _this_thread.sizes = new_workspace(problem, largest), sizes
    work: Workspace = _this_thread.work
    work.locked[:], work.cutoff[0] = False, np.inf
    return work


def new_workspace(problem: Problem, largest: int, *, recording: bool = False) -> Workspace:
    """Buffers for models that start with up to `largest` terms."""
    pool = len(problem.constant)
    side = padded(min(largest, problem.most_terms) + 1)
    squares = aligned_zeros(2 * side + 2 + 2 * _MOST_WAITING, padded(side, WIDE))
    vectors = squares[2 * side :]
    return Workspace(
        terms=np.zeros(largest + 2, np.uint16),
        unrestricted=np.zeros(largest + 1, np.uint16),
        spare=np.zeros(largest + 1, np.uint16),
        present=np.zeros(pool, np.bool_),
        locked=np.zeros(pool, np.bool_),
        counts=np.zeros(pool, np.int32),
        bits=np.zeros(words_for(pool), np.int64),
        suspects=np.zeros(words_for(pool), np.int64),
        blames=aligned_zeros(1, 64 * words_for(pool)),
        members=np.zeros(side, np.uint16),
        group_sizes=np.zeros(side, np.uint16),
        least_f=np.zeros(side),
        scores=np.zeros(side),
        matrix=squares[:side],
        root=squares[side : 2 * side],
        basis=aligned_zeros(side, problem.columns.shape[1]),
        edges=vectors[:2],
        pivots=vectors[2 : 2 + _MOST_WAITING],
        multipliers=vectors[2 + _MOST_WAITING :],
        wald=np.zeros(1),
        cutoff=np.full(1, np.inf),
        events=np.zeros((largest + 4 if recording else 0, 5)),
        recorded=np.zeros(1, np.int64),
    )
