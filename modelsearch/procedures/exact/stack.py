"""One worker's buffers: the stack of nodes from a root to the current node.

A node has some terms in, some out and the rest free, and stands for every subset between its floor
model (the terms that are in) and its ceiling model (those and the free ones). Level k of the stack is
the node with k terms in. Taking a term in goes down a level; leaving one out changes a level in place.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.method.compiling import inlined
from modelsearch.procedures.exact.pivoting import row_buffer
from modelsearch.procedures.exact.subsets import SubsetProblem

Records: TypeAlias = NDArray[Any]

_MOST_INVERSE_CELLS = 2**22

# A level's vectors, with an entry for each term. An effect is the signed root of what the term takes
# off SSE, and a deviation is the root of its VIF; for a free term the floor's are those once it is in.
(
    FLOOR_DIAGONAL,  # Minus the VIF of a term that is in; the squared norm of any other's residual.
    FLOOR_SLOPE,  # The coefficient of a term that is in; any other's residual times the response.
    FLOOR_EFFECT,
    FLOOR_DEVIATION,
    CEILING_VIF,
    CEILING_SLOPE,
    CEILING_NOISE,  # The size of the numbers that cancelled to give the VIF.
    CEILING_EFFECT,
    CEILING_PRECISION,  # 1 / deviation, or 0 where rounding has blurred the term's sums.
) = _VECTORS = range(9)

_LEVEL = np.dtype(
    [
        ("term", np.uint64),  # The term taken in on the way to the next level.
        ("nodes", np.int64),  # How many nodes had been visited by then.
        ("free", np.int64),  # How many terms are free; 0 closes the node.
        ("owed", np.int64),  # How many terms must still come in, for --keep or for those that are in.
        ("smallest", np.int64),  # The sizes that may still matter.
        ("largest", np.int64),
        ("reach", np.float64),  # The highest SSE that matters at any of those sizes.
        ("share", np.float64),  # Of the whole tree, for reporting progress.
        ("floor_sse", np.float64),
        ("floor_error", np.float64),  # What rounding may have done to the floor model's sums.
        ("ceiling_sse", np.float64),
        ("source", np.uint64),  # The level that holds the ceiling's vectors.
        ("inverse", np.int64),  # The inverse last computed on this stack, or -1,
        ("first_pivot", np.int64),  # and the pivot rows taken out of it since.
        ("last_pivot", np.int64),
    ]
)


class Stack(NamedTuple):
    """No level holds a matrix: a row of one is worked out, when needed, from the `pivots` before it.

    The first pivots are the floor's, one for each level, and the ceiling's follow. `free[k]` lists a
    level's free terms, and `wanted` counts the reasons why a term must be in.
    """

    levels: Records
    vectors: Floats
    pivots: Floats
    inverses: Floats
    free: Ints
    inside: Flags
    wanted: Ints


class Scratch(NamedTuple):
    """What is known of the current node only.

    `listed` and `ordered` have an entry for each free term, `lower` a bound for each size.
    """

    listed: Floats
    ordered: Floats
    lower: Floats
    margins: Floats
    hopeless: Flags


class RefitSpace(NamedTuple):
    """For fitting a ceiling model afresh."""

    members: Ints
    squares: Floats
    columns: Floats
    duals: Floats


@inlined
def spare_inverse(stack: Stack, k: int, top: int) -> int:
    """The number of an inverse that level k may overwrite, or -1 if there is no room for one."""
    inverse = 0 if k == top else stack.levels[k - 1].inverse + 1
    return inverse if inverse * len(stack.inside) < len(stack.inverses) else -1


def new_buffers(search: SubsetProblem) -> tuple[Stack, Scratch, RefitSpace]:
    count, depth = len(search.space.forced), search.space.largest + 1
    pivots = row_buffer(depth + count, count)
    stack = Stack(
        levels=np.zeros(depth, _LEVEL),
        vectors=row_buffer(depth * len(_VECTORS), count).reshape(depth, len(_VECTORS), -1),
        pivots=pivots,
        inverses=np.empty((min(depth, _MOST_INVERSE_CELLS // count**2) * count, pivots.shape[1])),
        free=np.empty((depth, count), np.uint16),
        inside=np.zeros(count, np.bool_),
        wanted=np.zeros(count, np.int32),
    )
    basis = RefitSpace(
        members=np.empty(count, np.uint16),
        squares=np.empty(count + 1),
        columns=np.empty((count + 1, search.problem.columns.shape[1])),
        duals=row_buffer(count + 1, count),
    )
    scratch = Scratch(
        listed=row_buffer(2, count),
        ordered=np.empty(count),
        lower=np.empty(depth),
        margins=row_buffer(1, count),
        hopeless=np.zeros(count, np.bool_),
    )
    return stack, scratch, basis
