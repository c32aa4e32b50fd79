"""Walking down the family: a parent contains those of lower degree, lower order or fewer predictors."""

from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Floats, Ints
from modelsearch.method.compiling import inlined
from modelsearch.method.family import Family
from modelsearch.method.pool import Membership
from modelsearch.method.state import Constraints, Workspace

_DEGREE, _ORDER, _SIZE = range(3)


class Cursor(NamedTuple):
    """The current parent: `place` is its degree, order and size. `outside` has a bit for each predictor it lacks."""

    predictors: int
    interactions: int
    max_predictors: int
    membership: Membership
    place: Ints
    subset: Ints
    outside: Ints

    @classmethod
    def at(cls, family: Family, membership: Membership, index: int) -> "Cursor":
        degree, order, subset = family.parent(index)
        return cls(
            family.predictors,
            family.interactions,
            family.max_predictors,
            membership,
            np.array([degree, order, len(subset)]),
            np.array(subset + (0,) * (family.max_predictors - len(subset))),
            np.zeros(len(membership.predictors), np.uint64),
        )


class Pruning(NamedTuple):
    """What a search that needs only its winner may skip. Either array may be empty.

    A model wins no criterion if its SSE is above `reach[k]` times that of a model of k terms.
    `cut[degree - 1, subset as bits]` counts the orders, from 0, whose parents can give no winner.
    """

    reach: Floats
    cut: Ints


@inlined
def list_terms(constraints: Constraints, cursor: Cursor, work: Workspace) -> int:
    """Put the parent's terms into `work.terms` in step order, and count them."""
    degree, order, held, terms = cursor.place[_DEGREE], cursor.place[_ORDER], work.present, work.terms
    membership, outside, pool = cursor.membership, cursor.outside, len(held)
    for word in range(len(outside)):
        outside[word] = ~np.uint64(0)
    for index in range(cursor.place[_SIZE]):
        outside[cursor.subset[index] >> 6] ^= np.uint64(1) << np.uint64(cursor.subset[index] & 63)
    for term in range(pool):
        held[term] = (membership.degree[term] <= degree) & (membership.order[term] <= order)
    for word in range(len(outside)):
        lacking = outside[word]
        for term in range(pool):
            held[term] &= not membership.predictors[word, term] & lacking
    if constraints.locking:
        for term in range(pool):
            held[term] |= constraints.forced[term]
    size = 0
    for index in range(pool):
        term = constraints.step_order[index]
        terms[size + 1] = term
        size += held[term]
    return size


@inlined
def step_back(cursor: Cursor) -> None:
    """Go to the parent before: by subset, then size, then order, then degree."""
    place, subset = cursor.place, cursor.subset
    moving = place[_SIZE] - 1
    while moving >= 0 and subset[moving] == (subset[moving - 1] + 1 if moving else 0):
        moving -= 1
    if moving >= 0:
        subset[moving] -= 1
    else:
        place[_SIZE] -= 1
        if place[_SIZE] == place[_ORDER]:
            place[_ORDER], place[_SIZE] = place[_ORDER] - 1, cursor.max_predictors
            if place[_ORDER] < 0:
                place[_DEGREE], place[_ORDER] = place[_DEGREE] - 1, cursor.interactions
    for index in range(moving + 1, place[_SIZE]):
        subset[index] = cursor.predictors - place[_SIZE] + index


@inlined
def is_cut(pruning: Pruning, cursor: Cursor) -> bool:
    place = cursor.place
    return len(pruning.cut) > 0 and pruning.cut[place[_DEGREE] - 1, _bits(cursor)] > place[_ORDER]


@inlined
def cut_below(pruning: Pruning, cursor: Cursor) -> None:
    """Mark the parents one step below this one. Each hands the mark on in its turn."""
    cut, bits = pruning.cut, _bits(cursor)
    row, orders = cursor.place[_DEGREE] - 1, cursor.place[_ORDER] + 1
    for lower in range(row + 1):
        cut[lower, bits] = max(cut[lower, bits], orders)
    for index in range(cursor.place[_SIZE]):
        fewer = bits ^ (1 << cursor.subset[index])
        cut[row, fewer] = max(cut[row, fewer], orders)


@inlined
def _bits(cursor: Cursor) -> int:
    bits = 0
    for index in range(cursor.place[_SIZE]):
        bits |= 1 << cursor.subset[index]
    return bits
