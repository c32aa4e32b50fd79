"""Add, drop or swap one term at a time while that lowers n ln SSE plus the terms' penalties."""

from math import inf, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.method.compiling import entry_point, inlined, kernel
from modelsearch.method.references import by_reference
from modelsearch.procedures.predictive.constants import DUPLICATE_COST, DUPLICATE_COST_PER_ROW, STRAIGHT
from modelsearch.procedures.predictive.moves.sweep import Sweep, enter, gain, leave, loss

# Closer than this, two moves are equal and the earlier term is taken, so that units do not matter.
_TIE = 1e-6
_DEPENDENT = 1e-8
_EXACT = 1e-11
_MOST_MOVES = 300
_BALLAST = 1e4
# In `Grammar.conflicts`. No number of near-duplicates adds up to a rival.
NEAR_DUPLICATE, RIVAL = 1, 2**15 - 1
_PROHIBITIVE = 1e7


class Grammar(NamedTuple):
    """Which sets of terms are well-formed. Column 0 is the intercept.

    Term t has the columns `starts[t]:starts[t + 1]`, and enters with `needs[need_starts[t]:need_starts[t + 1]]`,
    which end with itself. By `conflicts`, rivals are never together, and each pair of near-duplicates pays a
    surcharge. Nor are three terms with one `quota` above 0 ever together.
    """

    starts: Ints
    need_starts: Ints
    needs: Ints
    conflicts: NDArray[np.int16]
    quota: Ints


class Descents(NamedTuple):
    """Where each descent ended. A score is the criterion less that of the intercept alone."""

    terms: Flags
    coefficients: Floats
    scores: Floats


class _State(NamedTuple):
    """By term: its conflicts with the chosen ones, and how many need it. `owners` are the members' terms.

    By column, `bounds` has the least that its entry alone could add to n ln SSE.
    """

    bounds: Floats
    chosen: Flags
    blocked: Ints
    needed: Ints
    quota_used: Ints
    owners: Ints
    listed: Ints


class _Problem(NamedTuple):
    gram: Floats
    rows: float
    weight: float
    most: int
    full_rank: bool
    surcharge: float


def descend(
    grammar: Grammar,
    gram: Floats,
    responses: Floats,
    penalties: Floats,
    rows: int,
    *,
    full_rank: bool = True,
    noise: float | None = 1.0,
    start: Flags | None = None,
    duplicates: bool = True,
) -> Descents:
    """One descent for each row of `responses` (its products with the columns, then with itself).

    `penalties` has one row for each, or one for all: infinity bars a term, and a large negative one forces
    it in. Without `full_rank`, a term may enter without its dependent columns, as when a fold lacks a level.
    `noise` says how many times the variance of the real errors the responses carry. With None that
    variance is known to be 1, and the criterion is SSE itself. All begin with no terms, or at `start`, where
    another descent on these rows ended. Without `duplicates`, no reward brings near-duplicates together.
    """
    count, terms = len(responses), len(grammar.quota)
    most = min(max(2 * rows // 3, 2), 2 * STRAIGHT)
    found = Descents(np.zeros((count, terms), np.bool_), np.zeros((count, len(gram))), np.empty(count))
    if start is not None:
        found.terms[:] = start
    if noise is None:  # Beside a large constant, the logarithm is straight.
        noise, responses = _BALLAST, responses.copy()
        responses[:, -1] += _BALLAST * rows
    surcharge = DUPLICATE_COST + DUPLICATE_COST_PER_ROW * rows if duplicates else _PROHIBITIVE
    quotas = int(grammar.quota.max()) + 1
    counts = (np.empty(size, np.int64) for size in (terms, terms, quotas, most + 2, len(gram)))
    _descend_all(
        grammar,
        _Problem(gram, float(rows), float(rows * noise), most, full_rank, surcharge),
        np.ascontiguousarray(responses),
        np.ascontiguousarray(penalties),
        Sweep.empty(len(gram), most),
        _State(np.empty(len(gram)), np.empty(terms, np.bool_), *counts),
        found,
    )
    return found


@entry_point
def _descend_all(
    grammar: Grammar,
    problem: _Problem,
    responses: Floats,
    all_penalties: Floats,
    fit: Sweep,
    state: _State,
    found: Descents,
) -> None:
    grammar, fit, state = by_reference(grammar), by_reference(fit), by_reference(state)
    gram, response = problem.gram, len(problem.gram)
    for index in range(len(responses)):
        penalties = all_penalties[index % len(all_penalties)]
        for column in range(response + 1):
            fit.covariances[column] = responses[index, column]
            fit.variances[column] = gram[column, column] if column < response else responses[index, column]
        for term in range(len(penalties)):
            state.chosen[term] = False
            state.blocked[term] = state.needed[term] = state.quota_used[grammar.quota[term]] = 0
        enter(fit, gram, 0, 0)
        k, score, total = 1, 0.0, fit.variances[response]
        floor = _EXACT * total + 1e-300
        for term in range(len(penalties)):
            if found.terms[index, term]:
                k = _add(grammar, gram, fit, state, k, term)
                score += penalties[term] + problem.surcharge * state.blocked[term]
        if k > 1:
            score += problem.weight * log(max(fit.variances[response], floor) / max(total, floor))
            score += _crowding(problem, k) - _crowding(problem, 1)
        for _ in range(_MOST_MOVES):
            change, leaving, entering = _best_step(grammar, problem, penalties, fit, state, k, floor)
            if leaving < 0 and entering < 0:
                change, leaving, entering = _best_swap(grammar, problem, penalties, fit, state, k, floor)
            if leaving < 0 and entering < 0:
                break
            score += change
            if leaving >= 0:
                k = _drop(grammar, fit, state, k, leaving)
            if entering >= 0:
                k = _add(grammar, gram, fit, state, k, entering)
        for term in range(len(penalties)):
            found.terms[index, term] = state.chosen[term]
        for member in range(k):
            found.coefficients[index, fit.members[member]] = fit.slopes[member, response]
        found.scores[index] = score


@inlined
def _crowding(problem: _Problem, k: int) -> float:
    """What AICc adds to AIC, for few rows."""
    return 2.0 * k * (k + 1) / max(problem.rows - k - 1, 0.5)


@inlined
def _surcharge(problem: _Problem, blocked: int) -> float:
    return inf if blocked >= RIVAL else problem.surcharge * blocked


@kernel
def _bound_entries(
    problem: _Problem, fit: Sweep, bounds: Floats, member: int, scale: float, floor: float
) -> None:
    """`scale` is 0, or one over the inverse's diagonal for a member that leaves. Having no branch, it is quick."""
    response, slopes, variances, covariances = len(bounds), fit.slopes[member], fit.variances, fit.covariances
    sse, least = max(variances[response], floor), _DEPENDENT * problem.gram[0, 0]
    coefficient = slopes[response]
    without = (variances[response] if scale else sse) + coefficient * coefficient * scale
    for column in range(response):
        variance = variances[column] + slopes[column] * slopes[column] * scale
        covariance = covariances[column] + slopes[column] * coefficient * scale
        fall = covariance * covariance / variance if variance > least else 0.0
        bounds[column] = problem.weight * (1 - sse / max(without - fall, floor))


@inlined
def _best_step(
    grammar: Grammar, problem: _Problem, penalties: Floats, fit: Sweep, state: _State, k: int, floor: float
) -> tuple[float, int, int]:
    """The best term to drop, or to add with those that it needs: the change, and the term in its place."""
    sse, least = max(fit.variances[len(problem.gram)], floor), _DEPENDENT * problem.gram[0, 0]
    best, leaving, entering, crowding = 0.0, -1, -1, _crowding(problem, k)
    _bound_entries(problem, fit, state.bounds, 0, 0.0, floor)
    for term in range(len(penalties)):
        count, cost = 0, 0.0
        if state.chosen[term]:
            if state.needed[term]:
                continue
            for member in range(1, k):
                state.listed[count] = member
                count += state.owners[member] == term
            after = fit.variances[len(problem.gram)] + loss(fit, state.listed, count)
            cost = _crowding(problem, k - count) - crowding - penalties[term]
            cost -= problem.surcharge * state.blocked[term]
        else:
            first = grammar.starts[term]
            alone = (
                grammar.need_starts[term + 1] - grammar.need_starts[term]
                == grammar.starts[term + 1] - first
                == 1
            )
            if alone and state.bounds[first] + penalties[term] >= best:
                continue
            if penalties[term] == inf or (grammar.quota[term] and state.quota_used[grammar.quota[term]] > 1):
                continue
            for place in range(grammar.need_starts[term], grammar.need_starts[term + 1]):
                need = grammar.needs[place]
                if not state.chosen[need]:
                    cost += penalties[need] + _surcharge(problem, state.blocked[need])
                    for column in range(grammar.starts[need], grammar.starts[need + 1]):
                        state.listed[count] = column
                        count += 1
            if cost == inf or k + count > problem.most or (count == 1 and state.bounds[first] + cost >= best):
                continue
            fall, dependent = gain(fit, problem.gram, k, state.listed, count, least)
            if dependent and problem.full_rank and cost > 0:
                continue
            after, cost = sse - fall, cost + _crowding(problem, k + count) - crowding
        after = max(after, floor)
        if problem.weight * (1 - sse / after) + cost < best:  # A bound that spares most logarithms.
            change = problem.weight * log(after / sse) + cost
            if change < best - _TIE:
                best, leaving, entering = (change, term, -1) if state.chosen[term] else (change, -1, term)
    return best, leaving, entering


@inlined
def _best_swap(
    grammar: Grammar, problem: _Problem, penalties: Floats, fit: Sweep, state: _State, k: int, floor: float
) -> tuple[float, int, int]:
    """The best exchange of one single-column term for another, such as a knot for the next."""
    response, starts, quota = len(problem.gram), grammar.starts, grammar.quota
    sse, least = max(fit.variances[response], floor), _DEPENDENT * problem.gram[0, 0]
    best, leaving, entering = 0.0, -1, -1
    for member in range(1, k):
        old = state.owners[member]
        if state.needed[old] or starts[old + 1] - starts[old] > 1:
            continue
        scale, coefficient = 1 / fit.inverse[member, member], fit.slopes[member, response]
        without = fit.variances[response] + coefficient * coefficient * scale
        _bound_entries(problem, fit, state.bounds, member, scale, floor)
        refund = penalties[old] + problem.surcharge * state.blocked[old]
        for term in range(len(penalties)):
            if state.bounds[starts[term]] + penalties[term] - refund >= best:
                continue
            column, blocked = starts[term], state.blocked[term] - grammar.conflicts[old, term]
            if starts[term + 1] - column > 1 or blocked >= RIVAL:
                continue
            cost = penalties[term] - penalties[old] + problem.surcharge * (blocked - state.blocked[old])
            slope = fit.slopes[member, column]
            variance = fit.variances[column] + slope * slope * scale
            covariance = fit.covariances[column] + slope * coefficient * scale
            after = max(without - covariance * covariance / variance, floor)
            if variance <= least or state.chosen[term] or problem.weight * (1 - sse / after) + cost >= best:
                continue
            allowed = not quota[term] or state.quota_used[quota[term]] - (quota[old] == quota[term]) < 2
            for place in range(grammar.need_starts[term], grammar.need_starts[term + 1] - 1):
                allowed &= state.chosen[grammar.needs[place]] & (grammar.needs[place] != old)
            change = problem.weight * log(after / sse) + cost
            if allowed and change < best - _TIE:
                best, leaving, entering = change, old, term
    return best, leaving, entering


@kernel
def _add(grammar: Grammar, gram: Floats, fit: Sweep, state: _State, k: int, term: int) -> int:
    for place in range(grammar.need_starts[term], grammar.need_starts[term + 1]):
        need = grammar.needs[place]
        if not state.chosen[need]:
            for column in range(grammar.starts[need], grammar.starts[need + 1]):
                if fit.variances[column] > _DEPENDENT * gram[0, 0]:
                    enter(fit, gram, k, column)
                    state.owners[k] = need
                    k += 1
            _toggle(grammar, state, need)
    return k


@inlined
def _drop(grammar: Grammar, fit: Sweep, state: _State, k: int, term: int) -> int:
    for member in range(k - 1, 0, -1):
        if state.owners[member] == term:
            leave(fit, k, member)
            k -= 1
            state.owners[member] = state.owners[k]
    _toggle(grammar, state, term)
    return k


@kernel
def _toggle(grammar: Grammar, state: _State, term: int) -> None:
    step = -1 if state.chosen[term] else 1
    state.chosen[term] = step > 0
    state.quota_used[grammar.quota[term]] += step
    for other in range(len(state.blocked)):
        state.blocked[other] += step * grammar.conflicts[term, other]
    for place in range(grammar.need_starts[term], grammar.need_starts[term + 1] - 1):
        state.needed[grammar.needs[place]] += step
