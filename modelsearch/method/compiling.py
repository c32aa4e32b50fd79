"""How kernels are compiled and cached.

Kernels allocate nothing: callers pass every buffer in. That lets numba drop reference counting,
whose atomic updates on shared arrays would otherwise make threads queue.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from llvmlite.binding import Linkage, parse_assembly
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return _callee(function)


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return _callee(function, forceinline=True)


def _callee(function: Function, **options: bool) -> Function:
    """Left to itself, numba compiles a function again for every integer constant passed to it."""
    dispatcher = numba.njit(no_cpython_wrapper=True, pipeline_class=_CalleeCompiler, **options, **_OPTIONS)(
        function
    )
    resolve = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(numba.types.unliteral, args)), kws)
    return cast(Function, dispatcher)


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


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, cached on disk where a folder is writable."""
    # numba names cache files after the function and misses changes in its callees' files.
    function.__qualname__ += f"_{_sources_digest(Path(function.__code__.co_filename).parent)}"
    try:
        return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        return cast(Function, numba.njit(**_OPTIONS)(function))


@cache
def _sources_digest(folder: Path) -> str:
    """Kernels call only kernels of the method, of the engine, or of their own folder."""
    digest, method = hashlib.sha256(), Path(__file__).parent
    folders = method.rglob("*.py"), method.with_name("engine").glob("*.py"), folder.glob("*.py")
    for path in sorted(set().union(*folders)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
