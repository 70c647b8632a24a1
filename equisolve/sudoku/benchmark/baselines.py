"""Benchmark solvers for Sudoku that use no network."""

from equisolve.benchmark.protocols import Answer
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.counting import count_many
from equisolve.sudoku.domain import SudokuDomain
from equisolve.sudoku.exact.solutions import BLANKS, count_solutions, with_singles
from equisolve.sudoku.search.guided import Guide, GuidedSearch, SearchSettings


class Singles:
    """A baseline that applies only the singles rules. See `equisolve.sudoku.fill_singles`.

    Args:
        shape: The puzzles' shape, as `equisolve.sudoku.Solver` takes it.
    """

    batch_size = 256

    def __init__(self, shape: str | None = None) -> None:
        self._domain = SudokuDomain(shape)
        for blank in BLANKS:
            with_singles(blank)

    def solve(self, puzzle: str) -> str:
        """Fill in one puzzle as far as singles go.

        Args:
            puzzle: The puzzle, as text.

        Returns:
            The cells, with a dot for each one left open.
        """
        return with_singles(self._domain.read(puzzle)).text()

    def solve_batch(self, puzzles: list[str]) -> list[str]:
        """Fill in several puzzles, and return one grid for each.

        Args:
            puzzles: The puzzles, as text.
        """
        return list(map(self.solve, puzzles))


class PlainSearch:
    """The network's backtracking search without the network, as a baseline for its guesses.

    It takes singles, and guesses by the same rule with all of a constraint's candidates equally likely.

    Args:
        shape: The puzzles' shape, as `equisolve.sudoku.Solver` takes it.
        seconds: A time budget for each puzzle.
    """

    def __init__(self, shape: str | None = None, *, seconds: float = 10.0) -> None:
        self._domain, self._settings = SudokuDomain(shape), SearchSettings(seconds=seconds)
        self._search(BLANKS[0])

    def solve(self, puzzle: str) -> Answer:
        """Return a puzzle's first solution, if the time allows, and the guesses that it took.

        Args:
            puzzle: The puzzle, as text.
        """
        return self._search(self._domain.read(puzzle))

    def _search(self, board: Board) -> Answer:
        search = GuidedSearch(board.shape._links, board.options, Guide(), self._settings)
        found = search.run(alone=0)
        solution = None if found is None else Board.of_options(board.shape, found).text()
        return Answer(solution, None, {"guesses": search.guesses})


class ExactSudoku:
    """The exact backtracking solver as a baseline. Its time includes the search for a second solution.

    Args:
        shape: The puzzles' shape, as `equisolve.sudoku.Solver` takes it.
    """

    batch_size = 256

    def __init__(self, shape: str | None = None) -> None:
        self._shape = shape
        count_solutions(BLANKS, limit=1)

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
