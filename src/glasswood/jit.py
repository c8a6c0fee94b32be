"""The one place that knows how Numba compiles and caches Glasswood's kernels.

Kernels allocate nothing and hold no lock. Without Numba's reference counting they compile sooner, and passing
arrays between them is free.
"""

import hashlib
import logging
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

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


@cache
def _kernel_sources_digest() -> bytes:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return hashlib.sha256(b"".join(source for source in sources if b"glasswood.jit" in source)).digest()


@cache
def _announce_compiling() -> None:
    logging.getLogger("glasswood").warning("Compiling for this machine; later runs reuse the result.")


class _KernelCache(FunctionCache):
    """Numba's own cache misses an edit to a callee in another file; this one watches every kernel."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _kernel_sources_digest()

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
