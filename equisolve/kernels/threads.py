"""Running one kernel on several cores. Its copies share out the work through a counter."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import torch


def on_threads(work: Callable[[np.ndarray], None], parts: int) -> None:
    """Call ``work(counter)`` on as many threads as torch has, but on no more than there are parts.

    The caller is one of them. So a helper that is late, or busy with another search, delays nothing.
    """
    counter, helpers = np.zeros(1, np.int64), min(parts, torch.get_num_threads()) - 1
    futures = [_pool(os.getpid(), torch.get_num_threads()).submit(work, counter) for _ in range(helpers)]
    try:
        work(counter)
    finally:
        for future in futures:
            if not future.cancel():
                future.result()


@cache
def _pool(process: int, threads: int) -> ThreadPoolExecutor:
    """One for each process, since a fork keeps no threads."""
    return ThreadPoolExecutor(threads - 1, thread_name_prefix=f"equisolve-{process}")
