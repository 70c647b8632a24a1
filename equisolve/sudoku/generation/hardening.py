"""Making 9×9 puzzles harder, by swapping clues and keeping what costs the exact solver more guesses."""

import numpy as np
from numpy.typing import ArrayLike

from equisolve.errors import InputError
from equisolve.runtime.jit import in_slices, kernel
from equisolve.runtime.splitmix import State, below, new_state
from equisolve.sudoku.board.classic import UNITS, UNITS_OF, Digits, as_grids
from equisolve.sudoku.exact.bitboards import Words, new_stack, solve_one
from equisolve.sudoku.exact.classic import solve_exactly
from equisolve.sudoku.generation.classic import shuffled, thin
from equisolve.sudoku.generation.puzzles import Puzzles

MAX_SWAPS = 100_000_000
_VIEWS = 4  # symmetries over which the guesses are summed, as they depend on the order of the cells
_TOLERANCE = 0.9  # a slightly easier puzzle is kept too, so that the walk does not stick


def harden(puzzles: ArrayLike, swaps: int = 20_000, *, seed: int = 0, threads: int | None = None) -> Puzzles:
    """Turn 9×9 puzzles into harder ones that have one solution, which is usually another grid.

    Args:
        puzzles: Puzzles with one solution each, as an array [..., 81] or [..., 9, 9].
        swaps: How many times to try replacing one clue by a random other.
        seed: The seed of those choices.
        threads: The number of threads. By default, one for each core.

    Example:
        >>> from equisolve.sudoku import generate
        >>> before = generate(4, seed=0).puzzles
        >>> after = harden(before, 5000).puzzles
        >>> bool(solve_exactly(after).guesses.sum() > solve_exactly(before).guesses.sum())
        True
    """
    if not 0 <= swaps <= MAX_SWAPS:
        raise InputError(f"swaps must be from 0 to {MAX_SWAPS:,}, not {swaps}")
    grids = as_grids(puzzles).copy()
    if len(improper := np.flatnonzero(solve_exactly(grids, threads=threads).counts != 1)):
        raise InputError(f"puzzle {improper[0]} does not have exactly one solution")
    in_slices(lambda i: _harden(grids[i.start], int(swaps), new_state(seed, i.start)), len(grids), 1, threads)
    return Puzzles(grids, solve_exactly(grids, threads=threads).grids)


@kernel
def _cost(random: State, stack: Words, puzzle: Digits, scratch: Digits) -> int:
    total = 0
    for _ in range(_VIEWS):
        total += solve_one(stack, shuffled(random, puzzle), np.int64(2), scratch)[1]
    return total


@kernel
def _harden(puzzle: Digits, swaps: int, random: State) -> None:
    stack, scratch = new_stack(), np.empty(81, np.uint8)
    here, cost = puzzle.copy(), _cost(random, stack, puzzle, scratch)
    highest = cost
    for _ in range(swaps):
        trial, clues = here.copy(), np.flatnonzero(here)
        trial[clues[below(random, len(clues))]] = 0
        cell, digit = below(random, np.int64(81)), 1 + below(random, np.int64(9))
        clash = trial[cell] > 0 or here[cell] == digit
        for unit in UNITS_OF[cell]:
            for other in UNITS[unit]:
                clash |= trial[other] == digit
        if clash:
            continue
        trial[cell] = digit
        count, guesses = solve_one(stack, trial, np.int64(2), scratch)
        if count != 1 or 2 * _VIEWS * guesses < cost:
            continue
        new = _cost(random, stack, trial, scratch)
        if new >= _TOLERANCE * cost:
            here, cost = trial, new
            if new > highest:
                puzzle[:], highest = trial, new
    thin(random, stack, puzzle, np.int64(0), False)
