"""Seeded randomness inside kernels. Numba's own has a state for each thread, and is slow to seed."""

import secrets

import numpy as np
from numpy.typing import NDArray

from equisolve.errors import check_seed
from equisolve.runtime.jit import kernel

State = NDArray[np.uint64]


def new_state(seed: int | None, *stream: int) -> State:
    """One word. Each stream of a seed is independent of the others."""
    check_seed(seed)
    entropy = secrets.randbits(64) if seed is None else seed
    return np.random.SeedSequence(entropy, spawn_key=stream).generate_state(1, np.uint64).astype(np.uint64)


@kernel
def next_word(state: State) -> np.uint64:
    """SplitMix64."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    z = (state[0] ^ state[0] >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.uint64(z ^ z >> np.uint64(31))


@kernel
def below(state: State, size: int | np.int64) -> int:
    return int(np.int64(next_word(state) >> np.uint64(1)) % size)


@kernel
def random_order(state: State, size: int) -> NDArray[np.int64]:
    order = np.arange(size)
    for i in range(1, size):
        j = below(state, i + 1)
        order[i], order[j] = order[j], order[i]
    return order
