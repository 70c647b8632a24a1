"""Numba kernels: cached where that is possible, and spread over threads."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

from equisolve.errors import InputError

Function = TypeVar("Function", bound=Callable[..., Any])
MAX_THREADS = 1024


def kernel(function: Function) -> Function:
    """Compile on first use. Without a writable cache folder, each process compiles for itself."""
    try:
        return cast(Function, numba.njit(function, nogil=True, cache=True))
    except RuntimeError:
        return cast(Function, numba.njit(function, nogil=True))


def _trailing_zeros(_: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return word(word), emit


trailing_zeros = cast(Callable[[int], int], intrinsic(_trailing_zeros))
"""For kernels only: the place of a word's lowest set bit."""


def in_slices(work: Callable[[slice], object], size: int, step: int, threads: int | None) -> None:
    """Call ``work`` on each slice of a range. By default, on as many threads as there are usable cores.

    Numba's own ``parallel=True`` would reset torch's thread count, and kill forked workers.
    """
    if threads is None:
        threads = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    elif not 1 <= threads <= MAX_THREADS:
        raise InputError(f"threads must be from 1 to {MAX_THREADS:,}, not {threads}")
    slices = [slice(start, min(size, start + step)) for start in range(0, size, step)]
    if threads == 1 or len(slices) < 2:
        for part in slices:
            work(part)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        list(pool.map(work, slices))
    finally:
        pool.shutdown(cancel_futures=True)  # so that Ctrl-C does not wait for the rest
