"""Fitting a node's ceiling model afresh by QR, whatever its rank."""

from math import sqrt

from modelsearch.engine.exact.path import Path, Scratch
from modelsearch.engine.exact.rows import BLOCK, combine
from modelsearch.method.algebra.lanes import LANES, add_product, load, repeat, store, subtract_product, total
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.state import Problem

# A dependent term is given this much of a direction of its own. That makes the model invertible
# and moves no subset's SSE by more than rounding does.
_LEAST_NORM = 1e-13


@kernel
def refit(problem: Problem, path: Path, k: int, inverse: int) -> None:
    """Fit level k's ceiling, keeping its inverse cross-products as number `inverse`."""
    level, ceiling, scratch = path.levels[k], path.ceiling, path.scratch
    count, size = len(path.inside), k + level.free
    for index in range(size):
        scratch.members[index] = path.levels[index].term if index < k else path.free[k, index - k]
    _load_columns(problem, scratch, size)
    for position in range(size):
        _orthogonalise_rest(scratch, position, size)
    # Row j of the duals now combines terms into the j-th orthonormal vector; the last gives the residual.
    for term in range(count):
        ceiling.slopes[k, term] = -scratch.duals[size, term]
        ceiling.diagonal[k, term] = scratch.duals[size, term] = 0.0
    for position in range(size):
        term = scratch.members[position]
        row = inverse * count + term
        combine(ceiling.inverses, row, scratch.duals, size, scratch.duals, position, size, term, -1.0)
        ceiling.diagonal[k, term] = ceiling.noise[k, term] = ceiling.inverses[row, term]
    level.ceiling_sse = scratch.squares[size]
    level.source, level.inverse, level.first_pivot = k, inverse, level.last_pivot


@inlined
def _load_columns(problem: Problem, scratch: Scratch, size: int) -> None:
    for position in range(size + 1):
        for column in range(0, scratch.duals.shape[1] & -BLOCK, LANES):
            store(scratch.duals, position, column, repeat(0.0))
        scratch.squares[position] = 1.0
    for column in range(0, scratch.basis.shape[1], LANES):
        store(scratch.basis, size, column, load(problem.response, 0, column))
    for position in range(size):
        term = scratch.members[position]
        scratch.duals[position, term] = 1.0
        for column in range(0, scratch.basis.shape[1], LANES):
            store(scratch.basis, position, column, load(problem.columns, term, column))


@inlined
def _orthogonalise_rest(scratch: Scratch, position: int, size: int) -> None:
    """One step of modified Gram-Schmidt, on the longest column left."""
    basis, duals, squares = scratch.basis, scratch.duals, scratch.squares
    width, terms = basis.shape[1], duals.shape[1] & -BLOCK
    longest = position
    for other in range(position + 1, size):
        longest = other if squares[other] > squares[longest] else longest
    square = squares[longest]
    squares[longest] = squares[position]
    scratch.members[position], scratch.members[longest] = scratch.members[longest], scratch.members[position]
    scale = 1 / max(sqrt(square), _LEAST_NORM)
    for column in range(0, width, LANES):
        values = load(basis, longest, column)
        store(basis, longest, column, load(basis, position, column))
        store(basis, position, column, add_product(repeat(0.0), values, repeat(scale)))
    for column in range(0, terms, LANES):
        values = load(duals, longest, column)
        store(duals, longest, column, load(duals, position, column))
        store(duals, position, column, add_product(repeat(0.0), values, repeat(scale)))
    if square < _LEAST_NORM**2:
        return
    for other in range(position + 1, size + 1):
        sums = repeat(0.0)
        for column in range(0, width, LANES):
            sums = add_product(sums, load(basis, position, column), load(basis, other, column))
        share, sums = repeat(total(sums)), repeat(0.0)
        for column in range(0, width, LANES):
            left = subtract_product(load(basis, other, column), share, load(basis, position, column))
            store(basis, other, column, left)
            sums = add_product(sums, left, left)
        squares[other] = total(sums)
        for column in range(0, terms, LANES):
            left = subtract_product(load(duals, other, column), share, load(duals, position, column))
            store(duals, other, column, left)
