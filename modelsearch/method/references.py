"""Passing a named tuple of arrays between kernels as one pointer.

numba passes a tuple field by field, and an array as seven values or more. A call with the problem and
the workspace then has 250 arguments, and compiling those takes longer than compiling the arithmetic.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model

Record = TypeVar("Record")


class _Reference(types.Type):  # type: ignore[misc]
    def __init__(self, record: Any) -> None:
        self.record = record
        super().__init__(name=f"Reference({record})")


@register_model(_Reference)
class _ReferenceModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, manager[numba_type.record].get_value_type().as_pointer())


@infer_getattr
class _Fields(AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, reference: Any, name: str) -> Any:
        return dict(zip(reference.record.fields, reference.record, strict=True)).get(name)


@lower_getattr_generic(_Reference)  # type: ignore[untyped-decorator]
def _load_field(context: Any, builder: Any, reference: Any, pointer: Any, name: str) -> Any:
    field = builder.load(cgutils.gep_inbounds(builder, pointer, 0, reference.record.fields.index(name)))
    field.set_metadata("invariant.load", builder.module.add_metadata([]))
    return impl_ret_borrowed(context, builder, reference.record[reference.record.fields.index(name)], field)


def _by_reference(_: Any, record: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = cgutils.alloca_once_value(builder, arguments[0])
        # An empty instruction hands the pointer on, so that no invariant load moves ahead of the store.
        return builder.asm(
            ir.FunctionType(pointer.type, [pointer.type]), "", "=r,0,~{memory}", [pointer], True
        )

    return _Reference(record)(record), generate


# For an entry point to call once: the reference lasts until that returns.
by_reference: Callable[[Record], Record] = intrinsic(_by_reference)
