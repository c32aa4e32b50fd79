"""Four doubles at a time, for kernels.

The matrices here are a few dozen wide. At that size the compiler's own vectorised loops spend
their time in set-up and remainders, and sums are not vectorised at all without fastmath.
Nothing is bounds-checked: callers pad their buffers to a multiple of `LANES`.
"""

from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from modelsearch.arrays import Floats

LANES = 4

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INDEX = ir.IntType(32)


def padded(count: int) -> int:
    return -(-count // LANES) * LANES


def aligned_zeros(*shape: int) -> Floats:
    """Rows start on cache lines, an odd number apart so that a column does not crowd one cache set."""
    width = (-(-shape[-1] // 8) | 1) * 8
    size = prod(shape[:-1]) * width
    buffer = np.zeros(size + 8)
    start = -buffer.ctypes.data % 64 // 8
    return buffer[start : start + size].reshape(*shape[:-1], width)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _LanesType()


def _address(context: Any, builder: Any, matrix_type: Any, matrix: Any, row: Any, column: Any) -> Any:
    array = context.make_array(matrix_type)(context, builder, matrix)
    return cgutils.get_item_pointer(context, builder, matrix_type, array, [row, column])


def _broadcast(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, LANES)(None))


def _load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, matrix, *arguments)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=8)

    return _LANES(matrix, types.intp, types.intp), generate


def _load_repeated(_: Any, matrix: Any, row: Any, column: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _broadcast(builder, builder.load(_address(context, builder, matrix, *arguments)))

    return _LANES(matrix, types.intp, types.intp), generate


def _store(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, matrix, *arguments[:3])
        builder.store(arguments[3], builder.bitcast(address, _VECTOR.as_pointer()), align=8)

    return types.void(matrix, types.intp, types.intp, _LANES), generate


def _repeat(_: Any, value: Any) -> Any:
    return _LANES(types.float64), lambda _, builder, __, arguments: _broadcast(builder, arguments[0])


def _multiply(_: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES), lambda _, builder, __, arguments: builder.fmul(*arguments)


def _fused(builder: Any, start: Any, left: Any, right: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.fmuladd.v{LANES}f64")
    return builder.call(function, [left, right, start])


def _add_product(_: Any, start: Any, left: Any, right: Any) -> Any:
    return _LANES(_LANES, _LANES, _LANES), lambda _, builder, __, arguments: _fused(builder, *arguments)


def _subtract_product(_: Any, start: Any, left: Any, right: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _fused(builder, arguments[0], builder.fneg(arguments[1]), arguments[2])

    return _LANES(_LANES, _LANES, _LANES), generate


def _total(_: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], _INDEX(lane)) for lane in range(LANES))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(_LANES), generate


load = intrinsic(_load)
load_repeated = intrinsic(_load_repeated)
store = intrinsic(_store)
repeat = intrinsic(_repeat)
multiply = intrinsic(_multiply)
add_product = intrinsic(_add_product)
subtract_product = intrinsic(_subtract_product)
total = intrinsic(_total)
