"""How kernels are compiled and cached. Kernels allocate nothing: callers pass every buffer in."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

KERNEL_PARTS = ("method", "engine")
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
# A later numba may have moved its private hooks, so it is used as it comes.
_HOOKED = tuple(numba.version_info[:2]) <= (0, 68)
if _HOOKED:
    from modelsearch.method import numba_hooks

    _OPTIONS |= numba_hooks.OPTIONS


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return _callee(function)


def inlined(function: Function) -> Function:
    """Compile a small function into each kernel that calls it."""
    return _callee(function, forceinline=True)


def _callee(function: Function, **options: bool) -> Function:
    options |= _OPTIONS
    return cast(
        Function, numba_hooks.callee(function, options) if _HOOKED else numba.njit(**options)(function)
    )


def entry_point(function: Function) -> Function:
    """Compile a function that Python calls, cached on disk where a folder is writable."""
    # numba names cache files after the function and misses changes in its callees' files.
    function.__qualname__ += f"_{_sources_digest(Path(function.__code__.co_filename).parent)}"
    try:
        dispatcher = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:
        return cast(Function, numba.njit(**_OPTIONS)(function))
    if _HOOKED:
        numba_hooks.load_directly(dispatcher)
    return cast(Function, dispatcher)


@cache
def _sources_digest(folder: Path) -> str:
    """Kernels take functions and constants only from these parts, and from their own folder."""
    digest, method = hashlib.sha256(), Path(__file__).parent
    folders = *(method.with_name(part).rglob("*.py") for part in KERNEL_PARTS), folder.glob("*.py")
    for path in sorted(set().union(*folders)):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
