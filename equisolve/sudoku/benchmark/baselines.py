"""Sudoku without a network."""

from equisolve.sudoku import count_many, fill_singles, parse_grid, to_line


class Singles:
    """Places a cell's last digit or a digit's last cell until there is none, and leaves the rest blank."""

    batch_size = 256

    def __init__(self) -> None:
        self.solve("." * 81)  # loads the compiled code, so that no puzzle's time includes that

    def solve(self, puzzle: str) -> str:
        return self.solve_batch([puzzle])[0]

    def solve_batch(self, puzzles: list[str]) -> list[str]:
        return list(map(to_line, fill_singles(list(map(parse_grid, puzzles)))))


class ExactSudoku:
    """The backtracking solver, with its check for a second solution."""

    batch_size = 256

    def __init__(self) -> None:
        self.solve("." * 81)

    def solve(self, puzzle: str) -> str | None:
        return self.solve_batch([puzzle])[0]

    def solve_batch(self, puzzles: list[str]) -> list[str | None]:
        return [found.solution for found in count_many(puzzles, limit=2)]
