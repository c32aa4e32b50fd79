"""Several doubles at a time, for kernels. The four arithmetic operators work on them.

The matrices here are a few dozen wide. At that size the compiler's own vectorised loops spend
their time in set-up and remainders, and sums are not vectorised at all without fastmath.
Nothing is bounds-checked: callers pad their buffers to a multiple of the width.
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

_INDEX = ir.IntType(32)


def padded(count: int, lanes: int = LANES) -> int:
    return -(-count // lanes) * lanes


def aligned_zeros(*shape: int) -> Floats:
    """Rows start on cache lines, an odd number apart so that a column does not crowd one cache set."""
    width = (-(-shape[-1] // 8) | 1) * 8
    size = prod(shape[:-1]) * width
    buffer = np.zeros(size + 8)
    start = -buffer.ctypes.data % 64 // 8
    return buffer[start : start + size].reshape(*shape[:-1], width)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(name=f"Lanes{width}")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _vector(numba_type.width))


def _vector(width: int) -> Any:
    return ir.VectorType(ir.DoubleType(), width)


def _address(context: Any, builder: Any, matrix_type: Any, matrix: Any, row: Any, column: Any) -> Any:
    array = context.make_array(matrix_type)(context, builder, matrix)
    return cgutils.get_item_pointer(context, builder, matrix_type, array, [row, column])


def _broadcast(builder: Any, value: Any, width: int) -> Any:
    first = builder.insert_element(_vector(width)(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, width)(None))


def sources(width: int) -> tuple[Any, Any, Any]:
    """`load`, `load_repeated` and `repeat`, for lanes of this width. All else takes any width."""

    def load(_: Any, matrix: Any, row: Any, column: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, matrix, *arguments)
            return builder.load(builder.bitcast(address, _vector(width).as_pointer()), align=8)

        return _Lanes(width)(matrix, types.intp, types.intp), generate

    def load_repeated(_: Any, matrix: Any, row: Any, column: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _broadcast(builder, builder.load(_address(context, builder, matrix, *arguments)), width)

        return _Lanes(width)(matrix, types.intp, types.intp), generate

    def repeat(_: Any, value: Any) -> Any:
        return _Lanes(width)(types.float64), lambda _, builder, __, given: _broadcast(
            builder, given[0], width
        )

    return intrinsic(load), intrinsic(load_repeated), intrinsic(repeat)


def _store(_: Any, matrix: Any, row: Any, column: Any, values: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, matrix, *arguments[:3])
        builder.store(arguments[3], builder.bitcast(address, arguments[3].type.as_pointer()), align=8)

    return types.void(matrix, types.intp, types.intp, values), generate


def _llvm(builder: Any, name: str, *arguments: Any) -> Any:
    vector = arguments[0].type
    signature = ir.FunctionType(vector, [vector] * len(arguments))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{vector.count}f64")
    return builder.call(function, arguments)


def lanewise(emit: Callable[..., Any]) -> Any:
    """A function from lanes to lanes, whose code `emit(builder, *arguments)` writes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, *cgutils.unpack_tuple(builder, arguments[0]))

    return intrinsic(lambda _, *lanes: (lanes[0](types.StarArgTuple.from_types(lanes)), generate))


def _define(symbol: Any, emit: Callable[..., Any]) -> None:
    type_callable(symbol)(
        lambda _: lambda left, right: left if isinstance(left, _Lanes) and left == right else None
    )
    lower_builtin(symbol, _Lanes, _Lanes)(lambda _, builder, __, arguments: emit(builder, *arguments))


def _where_less(builder: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


def _most(builder: Any, left: Any, right: Any) -> Any:
    return _where_less(builder, right, left, left, right)


def _folding(emit: Callable[..., Any]) -> Any:
    """A function from lanes to one number, which `emit` makes of their halves, then of its own, and so on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes, width = arguments[0], arguments[0].type.count
        while width := width // 2:
            halves = (ir.VectorType(_INDEX, width)(list(range(start, start + width))) for start in (0, width))
            lanes = emit(builder, *(builder.shuffle_vector(lanes, lanes, half) for half in halves))
        return builder.extract_element(lanes, _INDEX(0))

    return intrinsic(lambda _, values: (types.float64(values), generate))


def _where_set(_: Any, bits: Any, values: Any) -> Any:
    """The lanes whose bit is set, and 0 in the others."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words = ir.VectorType(ir.IntType(64), values.width)
        word = builder.bitcast(
            _broadcast(builder, builder.bitcast(arguments[0], ir.DoubleType()), values.width), words
        )
        own = builder.and_(word, words([1 << lane for lane in range(values.width)]))
        return builder.select(
            builder.icmp_unsigned("!=", own, words(None)), arguments[1], arguments[1].type(None)
        )

    return values(types.int64, values), generate


def _bits_at_least(_: Any, values: Any, limits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.fcmp_ordered(">=", *arguments)
        return builder.zext(builder.bitcast(flags, ir.IntType(values.width)), ir.IntType(64))

    return types.int64(values, limits), generate


load, load_repeated, repeat = sources(LANES)
store = intrinsic(_store)
total, highest = _folding(ir.IRBuilder.fadd), _folding(_most)
where_set, bits_at_least = intrinsic(_where_set), intrinsic(_bits_at_least)
add_product = lanewise(lambda builder, start, a, b: _llvm(builder, "fmuladd", a, b, start))
subtract_product = lanewise(lambda builder, start, a, b: _llvm(builder, "fmuladd", builder.fneg(a), b, start))
root = lanewise(lambda builder, a: _llvm(builder, "sqrt", a))
magnitude = lanewise(lambda builder, a: _llvm(builder, "fabs", a))
where_less = lanewise(_where_less)
least = lanewise(lambda builder, a, b: _where_less(builder, a, b, a, b))
most = lanewise(_most)
_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
