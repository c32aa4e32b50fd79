"""Private hooks of numba that shorten compiling and loading, and change no result."""

from typing import Any

import numba
from llvmlite.binding import Linkage, parse_assembly
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

# Kernels allocate nothing, so numba can drop reference counting, whose atomic updates would make threads queue.
OPTIONS = {"_nrt": False}


def callee(function: Any, options: dict[str, Any]) -> Any:
    """Left to itself, numba compiles a function again for every integer constant passed to it."""
    dispatcher = numba.njit(no_cpython_wrapper=True, pipeline_class=_CalleeCompiler, **options)(function)
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(numba.types.unliteral, args)), kws)
    return dispatcher


def load_directly(dispatcher: Any) -> None:
    """numba imports its whole library of implementations before it reads a cache, though only compiling needs them."""
    cache = dispatcher._cache

    def load(signature: Any, context: Any) -> Any:
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(signature, context)

    cache.load_overload = load


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), "callee")


class _CalleeLibrary(JITCodeLibrary):  # type: ignore[misc]
    """A callee is linked into its entry point, which optimises it and makes its machine code. Once is enough."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        """numba looks up a function's global variables in the machine code, so those alone are compiled."""
        whole = self._final_module  # type: ignore[has-type]
        names = [variable.name for variable in whole.global_variables if variable.linkage == Linkage.common]
        self._final_module = parse_assembly(
            "".join(f'@"{name}" = common global i8* null\n' for name in names)
        )
        super()._finalize_final_module()
        self._final_module = whole
