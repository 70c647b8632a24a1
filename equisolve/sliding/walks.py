"""Long, independent random walks of the blank."""

import numpy as np
import torch

from equisolve.cayley import Batch, Puzzle, Walks
from equisolve.cayley.walks import LATER_MOVES, MAX_LENGTH
from equisolve.errors import InputError
from equisolve.runtime.jit import as_word, kernel
from equisolve.sliding.puzzle import SlidingPuzzle


class SlidingWalks(Walks):
    """Gives each sample a walk of its own, whose length is drawn uniformly. No step undoes the one before.

    A sliding puzzle needs hundreds of steps to be well mixed, and neighbouring states of one walk are much
    alike. These walks run in compiled code on the CPU, so each sample can afford its own.

    Args:
        length: The most steps in a walk.
    """

    def __init__(self, length: int = 300) -> None:
        if not 1 <= length <= MAX_LENGTH:
            raise InputError(f"a walk's length must be from 1 to {MAX_LENGTH}, not {length}")
        self.length = length

    def __call__(self, puzzle: Puzzle, size: int, generator: torch.Generator) -> Batch:
        """Generate `size` samples."""
        if not isinstance(puzzle, SlidingPuzzle):
            raise InputError(f"SlidingWalks needs a sliding puzzle, not {puzzle.name}")
        draws = torch.randint(2**62, (2, size), generator=generator, device=generator.device).cpu().numpy()
        depths, states = draws[0] % self.length + 1, np.empty((size, puzzle.size), puzzle.dtype)
        recent = np.full((size, 1 + LATER_MOVES), -1)
        _walk(puzzle.steps, puzzle.moves, depths, draws[1].astype(np.uint64), states, recent)
        arrays = states, recent[:, 0], depths, recent[:, 1:]  # a swap is its own inverse
        return Batch(*(torch.tensor(array, device=generator.device) for array in arrays))


@kernel
def _walk(
    steps: np.ndarray,
    moves: np.ndarray,
    depths: np.ndarray,
    seeds: np.ndarray,
    states: np.ndarray,
    recent: np.ndarray,
) -> None:
    cells = len(steps)
    onward = np.zeros((cells, len(moves) + 1, 4), np.int64)
    counts = np.zeros((cells, len(moves) + 1), np.uint64)
    for cell in range(cells):
        for last in range(len(moves) + 1):
            for move in steps[cell]:
                if move >= 0 and move != last:
                    onward[cell, last, counts[cell, last]] = move
                    counts[cell, last] += np.uint64(1)
    for row in range(len(depths)):
        pieces, blank, last, random = np.arange(cells), cells - 1, len(moves), seeds[row]
        for left in range(depths[row] - 1, -1, -1):
            random = random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)  # Knuth's MMIX
            last = onward[blank, last, (random >> np.uint64(32)) * counts[blank, last] >> np.uint64(32)]
            pieces[blank], blank = pieces[moves[last, blank]], as_word(moves[last, blank])
            if left < recent.shape[1]:
                recent[row, left] = last
        pieces[blank] = cells - 1
        for cell in range(cells):
            states[row, pieces[cell]] = cell
