"""What earlier parents of a batch found, since eliminations from different parents soon meet.

A set of terms is known by the exclusive or of 128 random bits for each term.
"""

from functools import lru_cache
from math import inf
from typing import NamedTuple

import numpy as np

from modelsearch.arrays import Flags, Floats, Ints
from modelsearch.method.compiling import inlined, kernel
from modelsearch.method.state import Workspace
from modelsearch.procedures.likelihood.kernels.state import Fit, Observations, deviance
from modelsearch.procedures.likelihood.kernels.sweeps import VECTOR

UNKNOWN = -1
_RECENT = 32


class Memory(NamedTuple):
    """A slot holds one set's key, the `ending` that eliminating from it leads to, and its global test.

    The last is a status, a deviance and a dispersion, if the set was a parent's. The `used[0]` endings each
    have a size, a deviance, whether their signs agree, and terms with coefficients. `trail` is for slots.
    """

    bits: Ints
    keys: Ints
    ending: Ints
    tests: Floats
    trail: Ints
    used: Ints
    sizes: Ints
    deviances: Floats
    agrees: Flags
    terms: Ints
    coefficients: Floats


def new_memory(pool: int, parents: int, largest: int) -> Memory:
    slots = 1 << (8 * parents).bit_length()
    return Memory(
        bits=_bits(pool),
        keys=np.zeros((slots, 2), np.int64),
        ending=np.full(slots, UNKNOWN),
        tests=np.empty((slots, 3)),
        trail=np.empty(largest + 1, np.int64),
        used=np.zeros(1, np.int64),
        sizes=np.empty(parents, np.int64),
        deviances=np.empty(parents),
        agrees=np.empty(parents, np.bool_),
        terms=np.empty((parents, largest + 1), np.uint16),
        coefficients=np.empty((parents, largest + 1)),
    )


@lru_cache(maxsize=16)
def _bits(pool: int) -> Ints:
    return np.random.default_rng(0).integers(-(2**63), 2**63, (pool, 2))


@kernel
def slot_of(memory: Memory, work: Workspace, k: int) -> int:
    """The slot of the current terms. If another set had it, that one is forgotten."""
    first = second = 1
    for position in range(1, k + 1):
        first ^= memory.bits[work.terms[position], 0]
        second ^= memory.bits[work.terms[position], 1]
    slot = first & (len(memory.keys) - 1)
    if memory.keys[slot, 0] != first or memory.keys[slot, 1] != second:
        memory.keys[slot, 0], memory.keys[slot, 1] = first, second
        memory.ending[slot] = memory.tests[slot, 0] = UNKNOWN
    return slot


@inlined
def remember_ending(memory: Memory, fit: Fit, k: int, agrees: bool) -> int:
    ending = int(memory.used[0])
    memory.used[0] = ending + 1
    memory.sizes[ending], memory.deviances[ending], memory.agrees[ending] = k, deviance(fit), agrees
    for position in range(k + 1):
        memory.terms[ending, position] = fit.terms[position]
        memory.coefficients[ending, position] = fit.matrix[VECTOR, position]
    return ending


@inlined
def warm_start(memory: Memory, work: Workspace, data: Observations, fit: Fit, k: int) -> None:
    """Take the coefficients of the best recent ending that lies within the current terms."""
    best, lowest = UNKNOWN, inf
    for ending in range(max(memory.used[0] - _RECENT, 0), memory.used[0]):
        within = memory.deviances[ending] < lowest
        for position in range(1, memory.sizes[ending] + 1 if within else 0):
            within &= work.present[memory.terms[ending, position]]
        if within:
            best, lowest = ending, memory.deviances[ending]
    for position in range(k + 1):
        fit.matrix[VECTOR, position] = 0.0 if position else data.null_intercept
        for place in range(0 if best == UNKNOWN else memory.sizes[best] + 1):
            if memory.terms[best, place] == fit.terms[position]:
                fit.matrix[VECTOR, position] = memory.coefficients[best, place]
