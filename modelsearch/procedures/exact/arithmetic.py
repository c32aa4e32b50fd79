"""Operators on four doubles at a time, so that a formula over whole rows reads as a formula.

The compiler does not vectorise these loops itself, since it cannot tell that rows never overlap.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, overload

from modelsearch.method.algebra.lanes import LANES


def _are_lanes(*kinds: Any) -> bool:
    return all(kind.name == "Lanes" for kind in kinds)


def _unary(name: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(arguments[0].type, [arguments[0].type])
        return builder.call(
            cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{LANES}f64"), arguments
        )

    return intrinsic(lambda _, values: (values(values), generate))


def _binary(emit: Callable[[Any, Any, Any], Any]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return emit(builder, *arguments)

    return intrinsic(lambda _, left, right: (left(left, right), generate))


def _define(symbol: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    operation = _binary(emit)

    overload(symbol, jit_options={"forceinline": True})(
        lambda left, right: (lambda left, right: operation(left, right)) if _are_lanes(left, right) else None
    )


def _where_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return left(left, right, then, otherwise), generate


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)

root = _unary("sqrt")
magnitude = _unary("fabs")
least = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
most = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
where_less = intrinsic(_where_less)
