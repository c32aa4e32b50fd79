"""Fitting a node's ceiling model afresh by QR, whatever its rank."""

from math import sqrt

from modelsearch.arrays import Floats
from modelsearch.method.algebra.lanes import LANES, add_product, load, repeat, store, subtract_product, total
from modelsearch.method.compiling import inlined, kernel
from modelsearch.procedures.exact.ceiling import standardise_ceiling
from modelsearch.procedures.exact.path import CEILING_NOISE, CEILING_SLOPE, CEILING_VIF, Basis, Path
from modelsearch.procedures.exact.rows import BLOCK, combine

# A dependent term is given this much of a direction of its own. That makes the model invertible
# and moves no subset's SSE by more than rounding does.
_LEAST_NORM = 1e-13


@kernel
def refit(columns: Floats, response: Floats, path: Path, basis: Basis, k: int, inverse: int) -> None:
    """Fit level k's ceiling, keeping its inverse cross-products as number `inverse`."""
    level, ceiling, duals = path.levels[k], path.vectors[k], basis.duals
    count, size = len(path.inside), k + level.free
    for index in range(size):
        basis.members[index] = path.levels[index].term if index < k else path.free[k, index - k]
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
        combine(path.inverses[row:], duals[size:], duals[position:size], term, -1.0)
        ceiling[CEILING_VIF, term] = ceiling[CEILING_NOISE, term] = path.inverses[row, term]
    standardise_ceiling(ceiling)
    level.ceiling_sse = basis.squares[size]
    level.source, level.inverse, level.first_pivot = k, inverse, level.last_pivot


@inlined
def _load_columns(columns: Floats, response: Floats, basis: Basis, size: int) -> None:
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
def _orthogonalise_rest(basis: Basis, position: int, size: int) -> None:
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
