"""Making 9×9 puzzles harder, by a best-first search over swaps of one clue for another."""

import heapq

import numpy as np
from numpy.typing import ArrayLike

from equisolve.errors import InputError
from equisolve.runtime.jit import in_slices, kernel
from equisolve.runtime.splitmix import State, new_state
from equisolve.sudoku.board.classic import Digits, as_grids
from equisolve.sudoku.exact.bitboards import Words, decisive_guesses, new_stack, solve_one
from equisolve.sudoku.exact.classic import solve_exactly
from equisolve.sudoku.generation.classic import shuffled, thin
from equisolve.sudoku.generation.puzzles import Puzzles

MAX_SWAPS = 100_000_000
_VIEWS = 16  # symmetries over which the guesses are averaged, as they depend on the order of the cells
_DISCOUNT = 0.95  # for each decisive guess; without it, a puzzle grows hard for the exact solver alone
_SOLUTIONS = 512  # a clue stays if the puzzle has so many solutions without it
_SWAPS_A_CLUE = 200  # about how many others could replace a clue; they are all tried at once


def harden(puzzles: ArrayLike, swaps: int = 20_000, *, seed: int = 0, threads: int | None = None) -> Puzzles:
    """Turn 9×9 puzzles into harder ones that have one solution, which is usually another grid.

    A puzzle is harder if it costs the exact solver more guesses, and if fewer of its candidates lead
    straight to a contradiction or the solution.

    Args:
        puzzles: Puzzles with one solution each, as an array [..., 81] or [..., 9, 9].
        swaps: How many times to try replacing one clue by another. A million take a few seconds.
        seed: The seed of the search.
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
def _cost(random: State, stack: Words, puzzle: Digits, rival: float) -> float:
    """The discounted mean of the guesses. A puzzle that falls far behind its rival gets fewer views."""
    weight = _DISCOUNT ** decisive_guesses(stack, puzzle)
    total, views, scratch = 0.0, 0, np.empty(81, np.uint8)
    while views < _VIEWS and total >= rival * views * (0.4 + 0.5 * views / _VIEWS):
        total += weight * solve_one(stack, shuffled(random, puzzle), np.int64(2), scratch)[1]
        views += 1
    return total / views


@kernel
def _swaps(stack: Words, puzzle: Digits, cell: int) -> list[Digits]:
    """The puzzles with one solution that lack a cell's clue, and have another only if they need it."""
    rest, solutions = puzzle.copy(), np.empty((_SOLUTIONS, 81), np.uint8)
    rest[cell] = 0
    found, made = solve_one(stack, rest, np.int64(_SOLUTIONS), solutions.reshape(-1))[0], [rest]
    if found == 1:
        return made
    counts = np.zeros((81, 10), np.int64)
    for solution in solutions[: found if found < _SOLUTIONS else 0]:
        for place in range(81):
            counts[place, solution[place]] += 1
    for clue in np.flatnonzero(counts == 1):
        made.append(rest.copy())
        made[-1][clue // 10] = clue % 10
    return made[1:]


def _harden(puzzle: Digits, swaps: int, random: State) -> None:
    stack = new_stack()
    best = -_cost(random, stack, puzzle, 0.0), puzzle.tobytes()
    queue, seen = [best], {best[1]}
    while queue and swaps > 0:
        rival, key = heapq.heappop(queue)
        parent = np.frombuffer(key, np.uint8).copy()
        for cell in np.flatnonzero(parent).tolist():
            swaps -= _SWAPS_A_CLUE
            for child in _swaps(stack, parent, cell):
                if child.tobytes() not in seen:
                    entry = -_cost(random, stack, child, -rival), child.tobytes()
                    seen.add(entry[1])
                    heapq.heappush(queue, entry)
                    best = min(best, entry)
    puzzle[:] = np.frombuffer(best[1], np.uint8)
    thin(random, stack, puzzle, np.int64(0), False)
