"""One interface to both exact solvers, which gives each board to the faster one that takes its shape."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from equisolve.runtime.jit import in_slices
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.shapes import CLASSIC, square
from equisolve.sudoku.exact.backtracking import count_covers
from equisolve.sudoku.exact.classic import fill_singles, solve_exactly
from equisolve.sudoku.exact.partial import start, take_singles, taken

BLANKS = [Board(shape, np.zeros(len(shape.cells), np.uint8)) for shape in (CLASSIC, square(4, "", None))]
"""A board for each solver. Solving them loads the compiled code, so that no puzzle's time includes that."""


class Tally(NamedTuple):
    """A board's solutions.

    Attributes:
        number: How many were found, up to the limit.
        first: The first of them, or None.
        guesses: The guesses that the search made.
        decided: False if counting gave up or ran out of time, which it never does on the plain 9×9.
        seconds: The time that it took, or None if it shared that with other boards.
    """

    number: int
    first: Board | None
    guesses: int
    decided: bool = True
    seconds: float | None = None

    @property
    def unique(self) -> bool | None:
        """Whether there is just one solution. None if there is none, or that is not known."""
        is_known = self.number > 1 or (self.number == 1 and self.decided)
        return self.number == 1 if is_known else None


def count_solutions(boards: Sequence[Board], limit: int, seconds: float | None = None) -> list[Tally]:
    """Count each board's solutions up to a limit, in so many seconds each."""
    classic = [row for row, board in enumerate(boards) if board.shape == CLASSIC]
    tallies = {}
    if classic:
        found = solve_exactly(np.array([boards[row].numbers for row in classic]), limit=limit)
        columns = zip(classic, found.counts.tolist(), found.grids, found.guesses.tolist(), strict=True)
        for row, number, grid, guesses in columns:
            tallies[row] = Tally(number, Board(CLASSIC, grid) if number else None, guesses)
    others = [row for row in range(len(boards)) if row not in tallies]

    def count(part: slice) -> None:
        [row], began = others[part], time.perf_counter()
        shape = boards[row].shape
        covers = count_covers(shape._links, boards[row].options, limit, began + (seconds or math.inf))
        first = None if covers.first is None else Board.of_options(shape, covers.first)
        tallies[row] = Tally(
            covers.number, first, covers.guesses, covers.decided, time.perf_counter() - began
        )

    in_slices(count, len(others), 1, None)
    return [tallies[row] for row in range(len(boards))]


def with_singles(board: Board) -> Board:
    """The board with every cell filled that singles decide."""
    if board.shape == CLASSIC:
        return Board(CLASSIC, fill_singles(board.numbers)[0])
    partial, _ = start(board.shape._links, board.options)
    take_singles(board.shape._links, partial)
    return Board.of_options(board.shape, taken(partial))
