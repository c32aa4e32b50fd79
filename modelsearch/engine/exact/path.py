"""One worker's buffers: the path from a subtree's root to the current node.

A node has some terms in, some out and the rest free, and stands for every subset between its floor
model (the terms that are in) and its ceiling model (those and the free ones). Level k of the path is
the node with k terms in. Taking a term in goes down a level; leaving one out changes a level in place.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.engine.exact.rows import row_buffer
from modelsearch.engine.exact.space import Search

Records: TypeAlias = NDArray[Any]

_MOST_INVERSE_CELLS = 2**22

_LEVEL = np.dtype(
    [
        ("term", np.uint64),  # The term taken in on the way to the next level.
        ("free", np.int64),  # How many terms are free; 0 closes the node.
        ("owed", np.int64),  # How many terms must still come in, for --keep or for those that are in.
        ("smallest", np.int64),  # The sizes that may still matter.
        ("largest", np.int64),
        ("reach", np.float64),  # The highest SSE that matters at any of those sizes.
        ("share", np.float64),  # Of the whole tree, for reporting progress.
        ("floor_sse", np.float64),
        ("floor_error", np.float64),  # What rounding may have done to the floor model's sums.
        ("ceiling_sse", np.float64),
        ("blurred", np.int64),  # How many free terms have a cost that rounding has made useless.
        ("source", np.int64),  # The row of the ceiling's vectors that is current.
        ("inverse", np.int64),  # The inverse last computed on this path, or -1,
        ("first_pivot", np.int64),  # and the pivot rows taken out of it since.
        ("last_pivot", np.int64),
    ]
)


class Floor(NamedTuple):
    """The correlations swept on the terms that are in, kept as one pivot row for each level.

    For a term that is in, `slopes` has its coefficient and `diagonal` minus its VIF. For any other,
    they have its residual's product with the response, and its squared norm.
    """

    pivots: Floats
    diagonal: Floats
    slopes: Floats


class Ceiling(NamedTuple):
    """The ceiling model's coefficients (`slopes`) and VIFs (`diagonal`), by level.

    Its inverse cross-products are one of `inverses`, less a pivot row for each term left out since.
    `noise` is the size of the numbers that cancelled to give each VIF.
    """

    inverses: Floats
    pivots: Floats
    diagonal: Floats
    slopes: Floats
    noise: Floats


class Scratch(NamedTuple):
    """For fitting a ceiling model afresh."""

    members: Ints
    squares: Floats
    basis: Floats
    duals: Floats


class Path(NamedTuple):
    """`free[k]` lists a level's free terms by rising `costs[k]`: what leaving each out adds to SSE.

    `wanted` counts the reasons why a term must be in. `lower` has the current node's bound for each size.
    """

    levels: Records
    free: Ints
    costs: Floats
    inside: Flags
    wanted: Ints
    lower: Floats
    ordered: Floats
    floor: Floor
    ceiling: Ceiling
    scratch: Scratch


def new_path(search: Search) -> Path:
    count, depth = len(search.space.forced), search.space.largest + 1
    inverses = min(depth, _MOST_INVERSE_CELLS // count**2)
    block = row_buffer(6 * depth + 2 * count + 1, count)
    by_level = block[: 6 * depth].reshape(6, depth, -1)
    pivots, duals = block[6 * depth : 6 * depth + count], block[6 * depth + count :]
    return Path(
        levels=np.zeros(depth, _LEVEL),
        free=np.empty((depth, count), np.uint16),
        costs=np.empty((depth, count)),
        inside=np.zeros(count, np.bool_),
        wanted=np.zeros(count, np.int32),
        lower=np.empty(depth),
        ordered=np.empty(count),
        floor=Floor(*by_level[:3]),
        ceiling=Ceiling(np.empty((inverses * count, block.shape[1])), pivots, *by_level[3:]),
        scratch=Scratch(
            np.empty(count, np.uint16),
            np.empty(count + 1),
            np.empty((count + 1, search.problem.columns.shape[1])),
            duals,
        ),
    )
