"""The one door to Numba."""

import functools
import hashlib
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, NullCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])

signed = cast(Callable[[Any], int], np.int64)
"""Make an integer a plain one. Numba compiles a callee anew for each constant that it is given."""
unsigned = cast(Callable[[Any], int], np.uint64)
"""Make an index one that Numba need not check for being negative."""
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def jit(function: Function) -> Function:
    """Compile ``function`` at its first call, keep the code on disk, and run it without the GIL."""
    return _compile(function)


def hot(function: Function) -> Function:
    """Like :func:`jit`, for inner loops, which may not allocate and in return count no references."""
    return _compile(function, _nrt=False)


def inline(function: Function) -> Function:
    """Like :func:`hot`, for small pieces that only other compiled functions call, and then absorb."""
    return cast(
        Function, numba.njit(**_OPTIONS, _nrt=False, forceinline=True, no_cpython_wrapper=True)(function)
    )


def by_address(entry: Callable[..., None], function: Callable[..., None]) -> Any:
    """Compile ``entry``, a wrapper of ``function`` that is only called by address, and cache it under that name."""
    modules = function.__module__, entry.__module__
    entry.__module__, entry.__qualname__ = function.__module__, f"{function.__qualname__}_entry"
    dispatcher = numba.njit(**_OPTIONS, _nrt=False, no_cpython_wrapper=True)(entry)
    dispatcher._cache = _Cache(function, modules)
    return dispatcher


def _compile(function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(**_OPTIONS, nogil=True, **options)(function)
    dispatcher._cache = _Cache(function, (function.__module__,))
    return cast(Function, dispatcher)


class _Cache(NullCache):  # type: ignore[misc]
    """Numba's cache on disk, opened at the first call. Where nothing can be written, code is compiled each time."""

    def __init__(self, function: Callable[..., Any], modules: tuple[str, ...]) -> None:
        self._function, self._modules = function, modules

    @functools.cached_property
    def _disk(self) -> Any:
        try:
            disk = FunctionCache(self._function)
        except RuntimeError:
            return None
        # Numba opens an index only if this matches. Its own check would miss a change to a callee in another file.
        disk._cache_file._version = numba.__version__, *map(_digest, self._modules)
        return disk

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's public method would first import its whole compiler, which takes longer than a small fit does.
        rtsys.initialize(context)
        compiled = None
        with suppress(OSError):
            compiled = self._disk and self._disk._load_overload(signature, context)
        if compiled is None:
            _announce_compiling(is_kept=self._disk is not None)
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if self._disk is not None:
            with suppress(OSError):
                self._disk.save_overload(signature, compiled)


@functools.cache
def _announce_compiling(*, is_kept: bool) -> None:
    later = (
        "It is kept for later runs." if is_kept else "To keep it, set NUMBA_CACHE_DIR to a writable folder."
    )
    logging.getLogger("ursprache").warning("Compiling, which takes up to 45 seconds. %s", later)


@functools.cache
def _digest(module_name: str) -> str:
    """Hash a module's source together with that of the modules whose compiled parts it imports."""
    module = sys.modules[module_name]
    sources = {getattr(value, "__module__", "") for value in vars(module).values() if _is_compiled(value)}
    others = sorted(name for name in sources - {module_name} if name.startswith("ursprache."))
    own = Path(module.__file__ or "").read_bytes()
    return hashlib.sha256(own + "".join(map(_digest, others)).encode()).hexdigest()


def _is_compiled(value: object) -> bool:
    is_record = isinstance(value, type) and issubclass(value, tuple)
    return is_record or type(value).__module__.startswith("numba.")


@inline
def copy(source: np.ndarray, destination: np.ndarray) -> None:
    """Copy a vector in compiled code, without the checks and the temporary array that assigning to a slice brings."""
    for i in range(len(source)):
        destination[i] = source[i]
