"""Sets of terms as rows of 64-bit words, in which term t is bit t % 64 of word t // 64."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from modelsearch.arrays import Flags, Ints


def words_for(terms: int) -> int:
    return -(-terms // 64)


def packed(table: Flags) -> Ints:
    """Each row as a set."""
    octets = np.zeros((len(table), 8 * words_for(table.shape[1])), np.uint8)
    octets[:, : -(-table.shape[1] // 8)] = np.packbits(table, axis=1, bitorder="little")
    return octets.view("<i8")


def unpacked(sets: Ints, terms: int) -> Flags:
    return np.unpackbits(sets.view(np.uint8), axis=1, count=terms, bitorder="little").view(np.bool_)


def _count(_: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


def _lowest(_: Any, word: Any) -> Any:
    never_zero = ir.IntType(1)(1)
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.cttz(arguments[0], never_zero)


def _highest(_: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sub(arguments[0].type(63), builder.ctlz(arguments[0], ir.IntType(1)(1)))

    return types.int64(types.int64), generate


count_bits, lowest_bit, highest_bit = intrinsic(_count), intrinsic(_lowest), intrinsic(_highest)
