"""Deciding whether a node can hold a subset that matters, with every bound in turn."""

from typing import Any

from modelsearch.arrays import Flags, Floats
from modelsearch.method.compiling import inlined
from modelsearch.method.state import Problem
from modelsearch.procedures.exact.bounds import list_costs, narrow, narrow_by_sums
from modelsearch.procedures.exact.floor import keep_last_terms
from modelsearch.procedures.exact.moves import shed
from modelsearch.procedures.exact.path import Basis, Path, Scratch, spare_inverse
from modelsearch.procedures.exact.refitting import refit
from modelsearch.procedures.exact.significance import mark_hopeless
from modelsearch.procedures.exact.space import Space


@inlined
def stays_open(
    problem: Problem,
    space: Space,
    reach: Floats,
    path: Path,
    scratch: Scratch,
    basis: Basis,
    cursor: Any,
    leaving: Flags,
) -> bool:
    """Shed the `leaving` terms, if any, and then all that the bounds rule out."""
    k = cursor.k
    level = path.levels[k]
    if level.largest == k + 1:
        keep_last_terms(path, k, reach[k + 1])
    while level.free:
        if len(leaving):
            shed(path, k, leaving)
        sharp = list_costs(path, scratch.listed, k)
        if not narrow(path, scratch.listed, k, reach):
            break
        cursor.summed = sharp and len(space.spreads) > 0
        if cursor.summed and not narrow_by_sums(space.spreads, path, scratch, k, reach):
            break
        if level.largest == k + 1:
            keep_last_terms(path, k, level.reach)
            return bool(level.free)
        inverse = spare_inverse(path, k, cursor.top)
        if not sharp and inverse >= 0 and k + level.free < space.saturating and _worth_refitting(level, k):
            refit(problem.columns, problem.response, path, basis, k, inverse)
            cursor.nodes += k + level.free
            leaving = leaving[:0]
            continue
        hopeless = mark_hopeless(space, path, scratch, k) if space.rules else 0
        if hopeless <= 0:
            return hopeless == 0
        leaving = scratch.hopeless
    return False


@inlined
def _worth_refitting(level: Any, k: int) -> bool:
    """A refit takes about as long as one node for each term. Is visiting every node several times that?"""
    nodes = ways = 1.0
    for taken in range(1, min(level.largest - k, 12)):
        ways *= (level.free - taken + 1) / taken
        nodes += ways
    return bool(nodes > 4 * (k + level.free))
