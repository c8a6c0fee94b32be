"""The one place that knows how Numba compiles and caches Glasswood's kernels.

Kernels allocate nothing and hold no lock. Without Numba's reference counting they compile sooner, and passing
arrays between them is free.
"""

import hashlib
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.types import unliteral
from numba.cpython.unsafe import numbers

Function = TypeVar("Function", bound=Callable[..., Any])

Int = Any
"""An integer of any width. Kernels index with unsigned ones, which spares the check for a negative."""

trailing_zeros: Any = numbers.trailing_zeros

_IMPORT = re.compile(r"^from (glasswood[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@cache
def _kernel_source(module: str) -> bytes:
    """Empty for a module that holds no compiled code."""
    path = Path(__file__).parent.parent.joinpath(*module.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    source = path.read_bytes() if path.exists() else b""
    return source if b"glasswood.jit" in source else b""


@cache
def _imports(module: str) -> list[str]:
    """The modules that `from glasswood.a import b` may name: both a and a.b."""
    found = []
    for package, names in _IMPORT.findall(_kernel_source(module).decode()):
        found += [package, *(f"{package}.{name}" for name in re.findall(r"\w+", names))]
    return found


@cache
def _sources_digest(module: str) -> bytes:
    """Covers a module's kernels and all that they can call."""
    reached, pending = {__name__}, [module]
    while pending:
        if (name := pending.pop()) not in reached and _kernel_source(name):
            reached.add(name)
            pending += _imports(name)
    return hashlib.sha256(b"".join(map(_kernel_source, sorted(reached)))).digest()


@cache
def _announce_compiling() -> None:
    logging.getLogger("glasswood").warning("Compiling for this machine; later runs reuse the result.")


class _KernelCache(FunctionCache):
    """Numba's own cache misses an edit to a callee in another file; this one follows the imports."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _sources_digest(function.__module__)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import all that compiling needs, SciPy included: a quarter of a short command.
        compiled = None
        with self._guard_against_spurious_io_errors():
            compiled = self._load_overload(sig, target_context)
        if compiled is None:
            _announce_compiling()
        return compiled


def kernel(function: Function) -> Function:
    """Compile a function that Python calls, and cache it on disk."""
    dispatcher: Any = njit(**_OPTIONS)(function)
    # With no writable folder anywhere, each run compiles afresh.
    with suppress(RuntimeError):
        dispatcher._cache = _KernelCache(function)
    return cast(Function, dispatcher)


def _callee(function: Function, **options: Any) -> Function:
    options["no_cpython_wrapper"] = True
    dispatcher: Any = njit(**_OPTIONS, **options)(function)
    resolve = dispatcher.get_call_template
    # Numba would compile a callee once more for each constant that is passed to it.
    dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(unliteral, args)), kws)
    return cast(Function, dispatcher)


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return _callee(function)


def inlined(function: Function) -> Function:
    """A subroutine that is merged into its callers, where constant arguments select its branches."""
    return _callee(function, forceinline=True)
