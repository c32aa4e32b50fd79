"""The ceiling model, whose SSE no subset of a node can beat: leaving a term out of it, and refitting it.

A term whose sums rounding has blurred has no effect and is never swept out. That only weakens bounds.
"""

from math import sqrt

from modelsearch.arrays import Floats
from modelsearch.method.algebra.lanes import (
    LANES,
    add_product,
    load,
    repeat,
    root,
    store,
    subtract_product,
    total,
    where_less,
)
from modelsearch.method.compiling import inlined, kernel
from modelsearch.procedures.exact.pivoting import BLOCK, combine
from modelsearch.procedures.exact.stack import (
    CEILING_EFFECT,
    CEILING_NOISE,
    CEILING_PRECISION,
    CEILING_SLOPE,
    CEILING_VIF,
    RefitSpace,
    Stack,
)

# A VIF that has cancelled by less than this keeps about nine digits, and costs are trusted to six.
_MOST_CANCELLATION = 1e7
DISCOUNT = 1 - 1e-6
# A dependent term is given this much of a direction of its own. That makes the model invertible
# and moves no subset's SSE by more than rounding does.
_LEAST_NORM = 1e-13


@inlined
def clear_ceiling(stack: Stack, k: int) -> None:
    """Start with no ceiling model: every term is blurred."""
    level = stack.levels[k]
    level.ceiling_sse, level.source, level.inverse = 0.0, k, -1
    level.first_pivot = level.last_pivot = len(stack.levels)
    for vector in range(CEILING_VIF, CEILING_PRECISION + 1):
        for term in range(len(stack.inside)):
            stack.vectors[k, vector, term] = 0.0


@inlined
def sweep_out(stack: Stack, k: int, term: int) -> None:
    level = stack.levels[k]
    before, after, last = stack.vectors[level.source], stack.vectors[k], level.last_pivot
    if not before[CEILING_NOISE, term] < _MOST_CANCELLATION * before[CEILING_VIF, term]:
        return
    scale = 1 / sqrt(before[CEILING_VIF, term])
    start = stack.inverses[level.inverse * len(stack.inside) + int(term) :]
    combine(stack.pivots[last:], start, stack.pivots[level.first_pivot : last], term, scale)
    effect = before[CEILING_SLOPE, term] * scale
    effects, growth = repeat(effect), repeat(before[CEILING_NOISE, term] * scale * scale)
    for column in range(0, before.shape[1] & -BLOCK, LANES):
        row = load(stack.pivots, last, column)
        store(after, CEILING_VIF, column, subtract_product(load(before, CEILING_VIF, column), row, row))
        store(
            after, CEILING_SLOPE, column, subtract_product(load(before, CEILING_SLOPE, column), row, effects)
        )
        store(
            after, CEILING_NOISE, column, add_product(load(before, CEILING_NOISE, column), row * row, growth)
        )
    level.ceiling_sse += DISCOUNT * effect * effect
    level.source, level.last_pivot = k, last + 1


@kernel
def fold_pivots(stack: Stack, k: int, inverse: int) -> None:
    """Write out the free terms' rows as inverse number `inverse`, so that later sweeps start from there."""
    level, count = stack.levels[k], len(stack.inside)
    pivots = stack.pivots[level.first_pivot : level.last_pivot]
    for index in range(level.free):
        term = stack.free[k, index]
        combine(
            stack.inverses[inverse * count + term :],
            stack.inverses[level.inverse * count + term :],
            pivots,
            term,
            1.0,
        )
    level.inverse, level.first_pivot = inverse, level.last_pivot


@inlined
def standardise_ceiling(vectors: Floats) -> None:
    for column in range(0, vectors.shape[1] & -BLOCK, LANES):
        vif, noise = load(vectors, CEILING_VIF, column), load(vectors, CEILING_NOISE, column)
        precision = where_less(noise, repeat(_MOST_CANCELLATION) * vif, repeat(1.0) / root(vif), repeat(0.0))
        store(vectors, CEILING_PRECISION, column, precision)
        store(vectors, CEILING_EFFECT, column, precision * load(vectors, CEILING_SLOPE, column))


@kernel
def refit(columns: Floats, response: Floats, stack: Stack, basis: RefitSpace, k: int, inverse: int) -> None:
    """Fit level k's ceiling, keeping its inverse cross-products as number `inverse`.

    The steps' QR keeps term order and drops dependent terms. This one must invert a model of any
    rank, which only pivoting does accurately.
    """
    level, ceiling, duals = stack.levels[k], stack.vectors[k], basis.duals
    count, size = len(stack.inside), k + level.free
    for index in range(size):
        basis.members[index] = stack.levels[index].term if index < k else stack.free[k, index - k]
    _load_columns(columns, response, basis, size)
    for position in range(size):
        _orthogonalise_rest(basis, position, size)
    # Row j of the duals now combines terms into the j-th orthonormal vector; the last gives the residual.
    for term in range(count):
        ceiling[CEILING_SLOPE, term] = -duals[size, term]
        ceiling[CEILING_VIF, term] = ceiling[CEILING_NOISE, term] = duals[size, term] = 0.0
    for position in range(size):
        term = basis.members[position]
        row = inverse * count + term
        combine(stack.inverses[row:], duals[size:], duals[position:size], term, -1.0)
        ceiling[CEILING_VIF, term] = ceiling[CEILING_NOISE, term] = stack.inverses[row, term]
    standardise_ceiling(ceiling)
    level.ceiling_sse = basis.squares[size]
    level.source, level.inverse, level.first_pivot = k, inverse, level.last_pivot


@inlined
def _load_columns(columns: Floats, response: Floats, basis: RefitSpace, size: int) -> None:
    for position in range(size + 1):
        for column in range(0, basis.duals.shape[1] & -BLOCK, LANES):
            store(basis.duals, position, column, repeat(0.0))
        basis.squares[position] = 1.0
    for column in range(0, basis.columns.shape[1], LANES):
        store(basis.columns, size, column, load(response, 0, column))
    for position in range(size):
        term = basis.members[position]
        basis.duals[position, term] = 1.0
        for column in range(0, basis.columns.shape[1], LANES):
            store(basis.columns, position, column, load(columns, term, column))


@inlined
def _orthogonalise_rest(basis: RefitSpace, position: int, size: int) -> None:
    """One step of modified Gram-Schmidt, on the longest column left."""
    columns, duals, squares = basis.columns, basis.duals, basis.squares
    width, terms = columns.shape[1], duals.shape[1] & -BLOCK
    longest = position
    for other in range(position + 1, size):
        longest = other if squares[other] > squares[longest] else longest
    square = squares[longest]
    squares[longest] = squares[position]
    basis.members[position], basis.members[longest] = basis.members[longest], basis.members[position]
    scale = 1 / max(sqrt(square), _LEAST_NORM)
    for column in range(0, width, LANES):
        values = load(columns, longest, column)
        store(columns, longest, column, load(columns, position, column))
        store(columns, position, column, add_product(repeat(0.0), values, repeat(scale)))
    for column in range(0, terms, LANES):
        values = load(duals, longest, column)
        store(duals, longest, column, load(duals, position, column))
        store(duals, position, column, add_product(repeat(0.0), values, repeat(scale)))
    if square < _LEAST_NORM**2:
        return
    for other in range(position + 1, size + 1):
        sums = repeat(0.0)
        for column in range(0, width, LANES):
            sums = add_product(sums, load(columns, position, column), load(columns, other, column))
        share, sums = repeat(total(sums)), repeat(0.0)
        for column in range(0, width, LANES):
            left = subtract_product(load(columns, other, column), share, load(columns, position, column))
            store(columns, other, column, left)
            sums = add_product(sums, left, left)
        squares[other] = total(sums)
        for column in range(0, terms, LANES):
            left = subtract_product(load(duals, other, column), share, load(duals, position, column))
            store(duals, other, column, left)
