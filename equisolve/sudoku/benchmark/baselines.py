"""Benchmark solvers for Sudoku that use no network."""

from functools import partial

import numpy as np

from equisolve.benchmark.protocols import Answer
from equisolve.sudoku import count_many, fill_singles, to_line
from equisolve.sudoku.backtracking import Limits
from equisolve.sudoku.cover.partial import start, take_singles, taken
from equisolve.sudoku.cover.search import GuidedSearch, NoNetwork
from equisolve.sudoku.domain import SudokuDomain, as_board, exact_attempts
from equisolve.sudoku.shapes import CLASSIC, Board
from equisolve.sudoku.text import write

_BLANK = Board(CLASSIC, np.zeros(81, np.uint8))


class Singles:
    """A baseline that applies only the singles rules. See `equisolve.sudoku.fill_singles`.

    Args:
        shape: The puzzles' shape, as `equisolve.sudoku.Solver` takes it.
    """

    batch_size = 256

    def __init__(self, shape: str | None = None) -> None:
        self._domain = SudokuDomain(shape)
        for blank in (
            _BLANK,
            _BLANK.numbers,
        ):  # loads the compiled code, so that no puzzle's time includes that
            _fill(blank)

    def solve(self, puzzle: str) -> str:
        """Fill in one puzzle as far as singles go.

        Args:
            puzzle: The puzzle, as text.

        Returns:
            The cells, with a dot for each one left open.
        """
        return _fill(self._domain.read(puzzle))

    def solve_batch(self, puzzles: list[str]) -> list[str]:
        """Fill in several puzzles, and return one grid for each.

        Args:
            puzzles: The puzzles, as text.
        """
        return list(map(self.solve, puzzles))


def _fill(problem: Board | np.ndarray) -> str:
    if not isinstance(problem, Board):
        return to_line(fill_singles(problem)[0])
    state, _ = start(problem.shape._links, problem.options)
    take_singles(problem.shape._links, state)
    return write(problem.filled(taken(state)))


class PlainSearch:
    """The network's backtracking search without the network, as a baseline for its guesses.

    It takes singles, and guesses by the same rule with all of a constraint's candidates equally likely.

    Args:
        shape: The puzzles' shape, as `equisolve.sudoku.Solver` takes it.
        seconds: A time budget for each puzzle.
    """

    def __init__(self, shape: str | None = None, *, seconds: float = 10.0) -> None:
        self._domain, self._limits = SudokuDomain(shape), Limits(seconds=seconds).checked()
        self._search(_BLANK)

    def solve(self, puzzle: str) -> Answer:
        """Return a puzzle's first solution, if the time allows, and the guesses that it took.

        Args:
            puzzle: The puzzle, as text.
        """
        return self._search(as_board(self._domain.read(puzzle)))

    def _search(self, board: Board) -> Answer:
        found = self._limits.run(
            partial(GuidedSearch, board.shape._links, board.options, NoNetwork()), alone=False
        )
        solution = None if found.solution is None else write(board.filled(found.solution))
        return Answer(solution, None, {"guesses": found.guesses})


class ExactSudoku:
    """The exact backtracking solver as a baseline. Its time includes the search for a second solution.

    Args:
        shape: The puzzles' shape, as `equisolve.sudoku.Solver` takes it.
    """

    batch_size = 256

    def __init__(self, shape: str | None = None) -> None:
        self._shape = shape
        exact_attempts([_BLANK, _BLANK.numbers], limit=1)

    def solve(self, puzzle: str) -> str | None:
        """Return a puzzle's first solution, or None if it has none.

        Args:
            puzzle: The puzzle, as text.
        """
        return self.solve_batch([puzzle])[0]

    def solve_batch(self, puzzles: list[str]) -> list[str | None]:
        """Solve several puzzles, and return a solution or None for each.

        Args:
            puzzles: The puzzles, as text.
        """
        return [found.solution for found in count_many(puzzles, limit=2, shape=self._shape)]
