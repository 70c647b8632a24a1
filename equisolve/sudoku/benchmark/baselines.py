"""Benchmark solvers for Sudoku that use no network."""

from equisolve.sudoku import count_many, fill_singles, parse_grid, to_line


class Singles:
    """A baseline that applies only the singles rules. See `equisolve.sudoku.fill_singles`."""

    batch_size = 256

    def __init__(self) -> None:
        self.solve("." * 81)  # loads the compiled code, so that no puzzle's time includes that

    def solve(self, puzzle: str) -> str:
        """Fill in one puzzle as far as singles go.

        Args:
            puzzle: The puzzle, as text.

        Returns:
            81 characters, with a dot for each cell left open.
        """
        return self.solve_batch([puzzle])[0]

    def solve_batch(self, puzzles: list[str]) -> list[str]:
        """Fill in several puzzles, and return one grid for each.

        Args:
            puzzles: The puzzles, as text.
        """
        return list(map(to_line, fill_singles(list(map(parse_grid, puzzles)))))


class ExactSudoku:
    """The exact backtracking solver as a baseline. Its time includes the search for a second solution."""

    batch_size = 256

    def __init__(self) -> None:
        self.solve("." * 81)

    def solve(self, puzzle: str) -> str | None:
        """Return a puzzle's first solution as 81 digits, or None if it has none.

        Args:
            puzzle: The puzzle, as text.
        """
        return self.solve_batch([puzzle])[0]

    def solve_batch(self, puzzles: list[str]) -> list[str | None]:
        """Solve several puzzles, and return a solution or None for each.

        Args:
            puzzles: The puzzles, as text.
        """
        return [found.solution for found in count_many(puzzles, limit=2)]
