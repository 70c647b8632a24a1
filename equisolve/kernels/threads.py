"""Running one kernel on several cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache

import numpy as np
import torch

from equisolve.kernels.loader import Argument, Kernel, Packed

_MOST_ROWS = 2**12  # of one call, after which Ctrl-C has its chance


class RowKernel:
    """A kernel ``f(states, outputs, ...)`` that fills one row of outputs for each state.

    Python calls it on all cores. The compiled beam calls it too, through `words`.

    Args:
        name: The kernel's name.
        states: An empty array [0, pieces] of the states' type.
        outputs: The same for the outputs.
        others: Returns the other arguments. Each thread calls it once, so they may include scratch.
        least: The fewest rows that are worth another thread.
    """

    def __init__(
        self,
        name: str,
        states: np.ndarray,
        outputs: np.ndarray,
        others: Callable[[], tuple[Argument, ...]],
        least: int,
    ) -> None:
        self.states, self.outputs, self._others, self._least = states, outputs, others, least
        self._kernel, self._local = Kernel(name), threading.local()

    def words(self) -> np.ndarray:
        """Return this thread's call: the code's address, and then the arguments as `Kernel` packs them."""
        if not hasattr(self._local, "words"):
            self._local.packed = packed = Packed(self.states, self.outputs, *self._others())
            self._local.function = self._kernel.load(packed.signature)
            self._local.words = np.array([self._local.function.address, *packed.words])
        return self._local.words

    def __call__(self, states: np.ndarray) -> np.ndarray:
        states = np.ascontiguousarray(states, self.states.dtype)
        outputs = np.empty((len(states), self.outputs.shape[1]), self.outputs.dtype)
        if len(states) <= self._least:
            self._fill(states, outputs)
            return outputs
        size = min(_MOST_ROWS, self._least * -(-len(states) // (self._least * torch.get_num_threads())))
        parts = deque(slice(first, first + size) for first in range(0, len(states), size))

        def work() -> None:
            with suppress(IndexError):  # no part is left
                while part := parts.popleft():
                    self._fill(states[part], outputs[part])

        with helpers(work, len(parts), stop=parts.clear):
            work()
        return outputs

    def _fill(self, states: np.ndarray, outputs: np.ndarray) -> None:
        words = self.words()
        words[1], words[4] = states.ctypes.data, outputs.ctypes.data
        words[2] = words[5] = len(states)
        self._local.function(words.ctypes.data + words.itemsize)


@contextmanager
def helpers(work: Callable[[], None], most: int, stop: Callable[[], object]) -> Iterator[None]:
    """Run ``work`` on torch's other threads, up to ``most`` with the caller's, and then ``stop`` them.

    The caller does the same work meanwhile. So a helper that is late, or busy elsewhere, delays nothing.
    """
    threads, futures = torch.get_num_threads(), []
    try:
        for _ in range(min(most, threads) - 1):
            futures.append(_pool(os.getpid(), threads).submit(work))
        yield
    finally:
        stop()
        for future in futures:
            if not future.cancel():
                future.result()


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """One for each process, since a fork keeps no threads."""
    return ThreadPoolExecutor(threads - 1, thread_name_prefix=f"equisolve-{process}")
