"""The baselines: strategies that make one minimal puzzle after another, and learn nothing between them."""

from collections.abc import Sequence

import numpy as np

from equisolve.runtime.jit import as_word, kernel
from equisolve.runtime.splitmix import State, below, random_order
from equisolve.sudoku.board.classic import FEWEST_CLUES, Digits
from equisolve.sudoku.exact.bitboards import new_stack, solve_one
from equisolve.sudoku.generation.classic import thin


class Restarts:
    """Each try fixes ``start`` clues, adds random ones until the solution is unique, and drops any spare.

    The first clues come from those of ``sets`` that have none yet, in order, and the rest are random.
    """

    proven = False

    def __init__(self, puzzle: Digits, state: State, start: int, sets: Sequence[Sequence[int]] = ()) -> None:
        self.best, self._puzzle, self._state, self._start = puzzle, puzzle, state, start
        self._sets = np.array([np.isin(np.arange(81), cells) & (puzzle != 0) for cells in sets], np.uint8)

    def advance(self, seconds_left: float = 0.0) -> None:
        found = _try(self._puzzle, self._sets.reshape(-1, 81), self._start, self._state, 20)
        self.best = min(self.best, found, key=np.count_nonzero)


@kernel
def _try(given: Digits, sets: Digits, start: int, state: State, tries: int) -> Digits:
    stack, scratch, best = new_stack(), np.empty(81, np.uint8), given
    for _ in range(tries):
        puzzle, clues = np.zeros(81, np.uint8), 0
        for members in sets:
            if clues < start and not (puzzle * members).any():
                cell = below(state, 81)
                while not members[cell]:
                    cell = below(state, 81)
                puzzle[cell], clues = given[cell], clues + 1
        for cell in random_order(state, 81):
            if given[cell] and not puzzle[cell]:
                is_enough = clues >= max(start, FEWEST_CLUES)
                if is_enough and solve_one(stack, puzzle, as_word(2), scratch)[0] == 1:
                    break
                puzzle[cell], clues = given[cell], clues + 1
        if thin(state, stack, puzzle, as_word(0), False) < np.count_nonzero(best):
            best = puzzle
    return best
