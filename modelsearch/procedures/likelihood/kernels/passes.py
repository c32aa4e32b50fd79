"""The two passes over the rows: the likelihood at some coefficients, and its derivatives."""

from math import exp, inf, sqrt
from typing import Any

from modelsearch.arrays import Floats
from modelsearch.method.algebra.lanes import (
    add_product,
    highest,
    least,
    magnitude,
    most,
    store,
    subtract_product,
    total,
    where_less,
)
from modelsearch.method.algebra.wide_lanes import WIDE_LANES, load, repeat
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.rules import STILL_MOVING
from modelsearch.procedures.likelihood.kernels import state
from modelsearch.procedures.likelihood.kernels.elementary import exponential, log_one_plus
from modelsearch.procedures.likelihood.kernels.state import Fit, Observations
from modelsearch.procedures.likelihood.kernels.sweeps import VECTOR

_LARGEST_LOG = 300.0


@kernel
def evaluate(data: Observations, fit: Fit, k: int) -> None:
    """Each row's weight and residual at the coefficients, and all the figures that follow from them."""
    _predict(data, fit, k)
    rows, outcome, zero, one = fit.rows, data.outcome, repeat(0.0), repeat(1.0)
    halves = pearson = furthest = quartic = zero
    for row in range(0, data.length, WIDE_LANES):
        linear = load(rows, state.LINEAR, row)
        events, trials = load(outcome, state.EVENTS, row), load(outcome, state.TRIALS, row)
        if data.logistic:
            odds = exponential(most(zero - magnitude(linear), repeat(-_LARGEST_LOG)))
            likelier = one / (one + odds)
            rarer = trials * odds * likelier
            weight = rarer * likelier
            residual = where_less(linear, zero, events - rarer, events - trials + rarer)
            cost = trials * (most(linear, zero) + log_one_plus(odds))
        else:
            cost = weight = trials * exponential(
                most(least(linear, repeat(_LARGEST_LOG)), repeat(-_LARGEST_LOG))
            )
            residual = events - weight
        if data.quasi:
            pearson = pearson + residual * residual / (weight + repeat(1e-300))
        halves = halves + subtract_product(cost, events, linear) + load(outcome, state.SATURATED, row)
        store(rows, state.WEIGHTS, row, weight)
        store(rows, state.RESIDUALS, row, residual)
        moved = linear - load(rows, state.ANCHOR, row)
        moved = moved * moved
        furthest = most(furthest, moved)
        quartic = add_product(quartic, moved * moved, load(rows, state.ANCHOR_WEIGHTS, row))
    drift = sqrt(highest(furthest))
    fit.figures[state.DEVIANCE], fit.figures[state.PEARSON] = 2 * total(halves), total(pearson)
    fit.figures[state.DRIFT] = drift
    # A row that moves by d has a residual within weight * d^2 * exp(d) / 2 of the quadratic approximation's.
    fit.figures[state.ERROR] = sqrt(total(quartic)) * exp(2 * drift) / 2 if drift < STILL_MOVING else inf


@inlined
def _predict(data: Observations, fit: Fit, k: int) -> None:
    rows, columns, terms, matrix = fit.rows, data.columns, fit.terms, fit.matrix
    for position in range(k + 1, k + 4):
        matrix[VECTOR, position] = 0.0
    for row in range(0, data.length, WIDE_LANES):
        store(rows, state.LINEAR, row, load(data.outcome, state.OFFSET, row))
    for first in range(0, k + 1, 4):
        a, b, c, d = (
            terms[first],
            terms[min(first + 1, k)],
            terms[min(first + 2, k)],
            terms[min(first + 3, k)],
        )
        of_a, of_b = repeat(matrix[VECTOR, first]), repeat(matrix[VECTOR, first + 1])
        of_c, of_d = repeat(matrix[VECTOR, first + 2]), repeat(matrix[VECTOR, first + 3])
        for row in range(0, data.length, WIDE_LANES):
            linear = add_product(load(rows, state.LINEAR, row), of_a, load(columns, a, row))
            linear = add_product(
                add_product(linear, of_b, load(columns, b, row)), of_c, load(columns, c, row)
            )
            store(rows, state.LINEAR, row, add_product(linear, of_d, load(columns, d, row)))


@kernel
def differentiate(data: Observations, fit: Fit, k: int) -> None:
    """Anchor the fit where it was last evaluated: `matrix` gets the information there, and the score."""
    rows, matrix = fit.rows, fit.matrix
    for row in range(0, data.length, WIDE_LANES):
        store(rows, state.ANCHOR, row, load(rows, state.LINEAR, row))
        store(rows, state.ANCHOR_WEIGHTS, row, load(rows, state.WEIGHTS, row))
    for position in range(k + 1):
        matrix[VECTOR, position] = 0.0
        for column in range(0, position + 1, WIDE_LANES):
            store(matrix, position, column, repeat(0.0))
    for start in range(0, data.length, state.ROWS_AT_ONCE):
        count = min(state.ROWS_AT_ONCE, data.length - start)
        for position in range(k + 1):
            term, score = fit.terms[position], repeat(0.0)
            for row in range(0, count, WIDE_LANES):
                values = load(data.columns, term, start + row)
                store(fit.weighted, position & 3, row, values * load(rows, state.WEIGHTS, start + row))
                score = score + values * load(rows, state.RESIDUALS, start + row)
            matrix[VECTOR, position] += total(score)
            if position & 3 == 3 or position == k:
                for column in range(0, position + 1, 3):
                    _add_tile(data, fit, k, position & -4, column, start, count)


@inlined
def _add_tile(data: Observations, fit: Fit, k: int, top: int, left: int, start: int, count: int) -> None:
    """Four weighted columns times three plain ones: twelve sums, which with their inputs fill the registers."""
    columns, weighted, matrix = data.columns, fit.weighted, fit.matrix
    first, second, third = fit.terms[left], fit.terms[min(left + 1, k)], fit.terms[min(left + 2, k)]
    a0 = a1 = a2 = b0 = b1 = b2 = c0 = c1 = c2 = d0 = d1 = d2 = repeat(0.0)
    row = 0
    while row < count:
        x, y = load(columns, first, start + row), load(columns, second, start + row)
        z, w = load(columns, third, start + row), load(weighted, 0, row)
        a0, a1, a2 = add_product(a0, w, x), add_product(a1, w, y), add_product(a2, w, z)
        w = load(weighted, 1, row)
        b0, b1, b2 = add_product(b0, w, x), add_product(b1, w, y), add_product(b2, w, z)
        w = load(weighted, 2, row)
        c0, c1, c2 = add_product(c0, w, x), add_product(c1, w, y), add_product(c2, w, z)
        w = load(weighted, 3, row)
        d0, d1, d2 = add_product(d0, w, x), add_product(d1, w, y), add_product(d2, w, z)
        row += WIDE_LANES
    _add_sums(matrix, top, left, a0, a1, a2)
    _add_sums(matrix, top + 1, left, b0, b1, b2)
    _add_sums(matrix, top + 2, left, c0, c1, c2)
    _add_sums(matrix, top + 3, left, d0, d1, d2)


@inlined
def _add_sums(matrix: Floats, row: int, column: int, first: Any, second: Any, third: Any) -> None:
    matrix[row, column] += total(first)
    matrix[row, column + 1] += total(second)
    matrix[row, column + 2] += total(third)
