"""Rounds of the proof, and between them of neighbourhood search, whose incumbents shorten the proof.

Only counts of nodes decide their sizes, never the clock or the number of workers.
"""

import numpy as np

from modelsearch.arrays import Flags
from modelsearch.engine.models import Models
from modelsearch.method import ranking
from modelsearch.procedures.exact.nodes import FREE, IN, OUT, Nodes
from modelsearch.procedures.exact.subsets import SubsetProblem

_FEWEST_ITEM_NODES = 2048
# A running kernel cannot be interrupted.
_MOST_ITEM_WORK = 5e7
_SMALL_POOL = 64
_USUAL_ITEMS = 16
_MOST_ITEMS = 256
# Scouting matters early: past this many nodes it gets only a small share.
_EAGER_SCOUTING = 400_000
_FEWEST_SCOUTS = 12
# A round that finds nothing better counts this many times against scouting's share.
FRUITLESS = 4
PATIENCE = 300
_MOST_FIXED = 0.9
_NEWCOMERS = 10, 30
_MOST_SEEDS = 256


def proof_round(pool: int, spent: int, allowed: int) -> tuple[int, int]:
    """How many items, of how many nodes. Rounds grow with the search, since early bounds change fast."""
    nodes = int(min(max(spent // 2, 2 * _FEWEST_ITEM_NODES), allowed))
    longest = _longest_item(pool)
    items = max(min(nodes // _FEWEST_ITEM_NODES, _USUAL_ITEMS), min(nodes // (2 * longest), _MOST_ITEMS))
    items = _evenly(items if spent else 1)
    return items, min(nodes // items, longest)


def neighbourhood_round(pool: int, spent: int, scouted: int, allowed: int) -> tuple[int, int]:
    """How many items, of how many neighbourhoods; no items if scouting has had its share.

    A neighbourhood is small whatever the pool, so in a large pool its nodes are the cheaper ones.
    """
    share = min(spent / 2, _EAGER_SCOUTING + spent / 50) * max(1, pool / _SMALL_POOL) ** 2
    if min(share - scouted, allowed) < _FEWEST_SCOUTS * PATIENCE:
        return 0, 0
    scouts = int(min(max(scouted / 4 / PATIENCE, _FEWEST_SCOUTS), allowed / PATIENCE))
    items = _evenly(min(2 * scouts // _FEWEST_SCOUTS, _USUAL_ITEMS))
    return items, min(scouts // items, 4 * _FEWEST_SCOUTS, _longest_item(pool) // PATIENCE)


def work_of(pool: int, nodes: int) -> float:
    """In the units of `method.costs`. A node costs up to the square of the pool's size."""
    return nodes * max(pool, _SMALL_POOL) ** 2 / 8


def _evenly(items: int) -> int:
    """Round down to a power of two, which the usual numbers of workers divide."""
    return 1 << (max(items, 1).bit_length() - 1)


def _longest_item(pool: int) -> int:
    return int(_MOST_ITEM_WORK / work_of(pool, 1))


def seed_nodes(search: SubsetProblem, seeds: Models) -> Nodes:
    """For each of the best models already known, a node that leads to it in one step."""
    order = ranking.rank(search.problem.rows, seeds.sizes, seeds.sse)[0]
    order = order[seeds.sizes[order] <= search.space.largest][:_MOST_SEEDS]
    states = np.full((len(order), len(search.space.forced)), OUT, np.uint8)
    for row, model in enumerate(order):
        *others, last = seeds.terms_of(model)
        states[row, others], states[row, last] = IN, FREE
    return Nodes(states, np.zeros(len(order)), np.zeros(len(order)))


def neighbourhoods(search: SubsetProblem, centres: Flags, count: int, seed: int) -> Nodes:
    """Each fixes a random part of one centre, and frees the rest of it and some other terms."""
    space, random = search.space, np.random.default_rng(seed)
    if not len(centres):
        centres = np.zeros((1, len(space.forced)), np.bool_)
    members = random.choice(centres, count)
    draws = random.random(members.shape)
    fixed = members & (draws < random.uniform(0, _MOST_FIXED, (count, 1)))
    free = members | space.forced | (draws * draws.shape[1] < random.uniform(*_NEWCOMERS, (count, 1)))
    if space.linked:
        free |= free @ space.needs
    free &= ~(search.problem.constant | (fixed.astype(np.float32) @ space.bars > 0))
    return Nodes(
        np.where(fixed, IN, np.where(free, FREE, OUT)).astype(np.uint8), np.zeros(count), np.zeros(count)
    )
