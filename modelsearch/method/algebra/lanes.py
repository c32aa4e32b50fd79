"""Four doubles at a time, for kernels. The four arithmetic operators work on them.

The matrices here are a few dozen wide. At that size the compiler's own vectorised loops spend
their time in set-up and remainders, and sums are not vectorised at all without fastmath.
Nothing is bounds-checked: callers pad their buffers to a multiple of `LANES`.
"""

import operator
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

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


def _llvm(builder: Any, name: str, *arguments: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR] * len(arguments))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{LANES}f64")
    return builder.call(function, arguments)


def lanewise(emit: Callable[..., Any]) -> Any:
    """A function from lanes to lanes, whose code `emit(builder, *arguments)` writes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, *cgutils.unpack_tuple(builder, arguments[0]))

    return intrinsic(lambda _, *lanes: (_LANES(types.StarArgTuple.from_types(lanes)), generate))


def _define(symbol: Any, emit: Callable[..., Any]) -> None:
    type_callable(symbol)(lambda _: lambda left, right: _LANES if left == right == _LANES else None)
    lower_builtin(symbol, _LanesType, _LanesType)(lambda _, builder, __, arguments: emit(builder, *arguments))


def _where_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


def _total(_: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, b, c, d = (builder.extract_element(arguments[0], _INDEX(lane)) for lane in range(LANES))
        return builder.fadd(builder.fadd(a, c), builder.fadd(b, d))

    return types.float64(_LANES), generate


load = intrinsic(_load)
load_repeated = intrinsic(_load_repeated)
store = intrinsic(_store)
repeat = intrinsic(_repeat)
total = intrinsic(_total)
add_product = lanewise(lambda builder, start, a, b: _llvm(builder, "fmuladd", a, b, start))
subtract_product = lanewise(lambda builder, start, a, b: _llvm(builder, "fmuladd", builder.fneg(a), b, start))
root = lanewise(lambda builder, a: _llvm(builder, "sqrt", a))
magnitude = lanewise(lambda builder, a: _llvm(builder, "fabs", a))
where_less = lanewise(_where_less)
least = lanewise(lambda builder, a, b: _where_less(builder, a, b, a, b))
most = lanewise(lambda builder, a, b: _where_less(builder, b, a, a, b))
_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
