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

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"nogil": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def pasted(function: Function) -> Function:
    """Paste a function that calls large kernels into its callers, before types are known.

    numba optimises a kernel's callees all over again, so each level of calls costs seconds of
    compilation. A pasted function cannot test whether an argument is None.
    """
    return cast(Function, numba.njit(inline="always", **_OPTIONS)(function))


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
    """Kernels call only kernels of the method, or of their own folder."""
    digest = hashlib.sha256()
    for path in sorted({*Path(__file__).parent.rglob("*.py"), *folder.glob("*.py")}):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
