"""Numba kernels: cached where that is possible, and spread over threads.

These may allocate and return arrays, so they need numba's runtime and use its cache. That of
`equisolve.kernels` loads without numba, and so can hold only code that does neither.
"""

import hashlib
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, is_jitted

from equisolve.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])
MAX_THREADS = 1024


class _OptionalCache(FunctionCache):
    """Numba's own raises when its file cannot be written, or is damaged."""

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(Exception):
            return super().load_overload(*arguments)
        with suppress(Exception):
            self.flush()  # an index that is damaged, or names a class that is gone, would stop every save too
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)

    def _index_key(self, *arguments: Any) -> Any:
        """Numba watches only the kernel's own file, though it compiles in the kernels that it calls."""
        functions = [self._py_func]
        for function in functions:
            named = (function.__globals__.get(name) for name in function.__code__.co_names)
            called = {value.py_func for value in named if is_jitted(value)}
            functions += called.difference(functions)
        files = {Path(function.__code__.co_filename) for function in functions}
        sources = sorted(hashlib.sha256(file.read_bytes()).hexdigest() for file in files)
        return *super()._index_key(*arguments), *sources


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use. Without a cache that works, each process compiles for itself."""
    compiled: Any = numba.njit(function, nogil=True, **options)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _OptionalCache(function)  # as cache=True sets it
    return cast(Function, compiled)


def float_kernel(function: Function) -> Function:
    """A `kernel` that may reorder sums so as to vectorise them, and that never raises for a division."""
    return kernel(function, fastmath={"reassoc", "contract"}, error_model="numpy")


def inlined(function: Function) -> Function:
    """For kernels only: a function that is pasted into its callers, so that their loops can vectorise."""
    return cast(Function, numba.njit(function, inline="always"))


as_word = cast(Callable[[Any], int], np.int64)
"""For kernels: numba would compile a callee once more for each literal argument."""


def _trailing_zeros(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return word(word), emit


trailing_zeros = cast(Callable[[int], int], intrinsic(_trailing_zeros))
"""For kernels only: the place of a word's lowest set bit."""


def _count_ones(_: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, arguments: builder.ctpop(arguments[0])


count_ones = cast(Callable[[int], int], intrinsic(_count_ones))
"""For kernels only: a word's set bits."""


def thread_count(threads: int | None) -> int:
    """A checked number of threads. By default, as many as there are usable cores."""
    if threads is None:
        return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if not 1 <= threads <= MAX_THREADS:
        raise InputError(f"threads must be from 1 to {MAX_THREADS:,}, not {threads}")
    return threads


def in_slices(
    work: Callable[[slice], object], size: int, step: int, threads: int | None, ended: Event | None = None
) -> None:
    """Call ``work`` on each slice of a range, on several threads. An interruption sets ``ended``.

    Numba's own ``parallel=True`` would reset torch's thread count, and kill forked workers.
    """
    threads = thread_count(threads)
    slices = [slice(start, min(size, start + step)) for start in range(0, size, step)]
    if threads == 1 or len(slices) < 2:
        for part in slices:
            work(part)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        list(pool.map(work, slices))
    finally:
        if ended:
            ended.set()
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the rest
