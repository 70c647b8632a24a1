"""The noise that a noisy network reads. It depends only on the seed, the step and the option's number."""

import numpy as np

from equisolve.runtime.jit import kernel
from equisolve.runtime.splitmix import next_word

# Training's noise is larger and changes faster, which solved fewer held-out puzzles.
HELD = 16  # steps for which one draw is kept
SIZE = 0.5  # its standard deviation
_MEAN, _DEVIATION = 4 * (2**16 - 1) / 2, 2**16 / 3**0.5  # of the sum of four 16-bit numbers


@kernel
def draw_noise(seed: int, step: int, options: int) -> np.ndarray:
    """A number for each option, with mean 0. As a sum of four, it is nearly Gaussian."""
    state, noise = np.full(1, seed, np.uint64), np.empty(options, np.float32)
    state[0] = next_word(state) + np.uint64(step // HELD)
    state[0] = next_word(state)
    for option in range(options):
        word = np.int64(next_word(state))
        total = (word & 0xFFFF) + (word >> 16 & 0xFFFF) + (word >> 32 & 0xFFFF) + (word >> 48 & 0xFFFF)
        noise[option] = SIZE * (total - _MEAN) / _DEVIATION
    return noise
