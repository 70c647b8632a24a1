"""Benchmarks of clue minimisers. A problem is a full grid, and an answer is a puzzle."""

import re

from equisolve.benchmark.protocols import Case
from equisolve.benchmark.sets import DomainSet
from equisolve.solving.domain import Verdict
from equisolve.sudoku import count_many, minimize, parse_grid
from equisolve.sudoku.benchmark.sets import SudokuSet
from equisolve.sudoku.board.classic import FEWEST_CLUES
from equisolve.sudoku.clues.minimizer import Strategy, is_minimal


class FullGrids(DomainSet):
    """A test set for clue minimisers, made of the solutions of a Sudoku test set.

    An answer is a puzzle. It is right if its only solution is the grid, and no clue can be removed.

    Args:
        puzzles: The test set whose solutions are used. Solvers never see its clues.
    """

    def __init__(self, puzzles: SudokuSet) -> None:
        cases = puzzles.cases()
        counts = zip(cases, count_many((case.problem for case in cases), limit=1, shape="9x9"), strict=True)
        grids = [Case(case.id, found.solution or "", error=case.error) for case, found in counts]
        super().__init__(puzzles.domain, f"the grids of {puzzles.name}", grids)

    def check(self, case: Case, solution: str) -> Verdict:
        """Check that an answer is a minimal puzzle of the grid, and count its clues.

        Args:
            case: The case, whose problem is a full grid.
            solution: The proposed puzzle, as 81 characters.
        """
        if not re.fullmatch(r"[0-9.]{81}", answer := "".join(solution.split())):
            return Verdict("malformed", self.unanswered(case))
        if not is_minimal(parse_grid(case.problem), puzzle := parse_grid(answer)):
            return Verdict("wrong", self.unanswered(case))
        clues = int((puzzle != 0).sum())
        return Verdict("solved", {"clues": clues, "17 clues": clues == FEWEST_CLUES})

    def unanswered(self, case: Case) -> dict[str, float | bool]:
        """Return the metrics of a missing answer, which counts as not reaching 17 clues.

        Args:
            case: The case that got no answer.
        """
        return {"17 clues": False}


class Minimizer:
    """`equisolve.sudoku.minimize` as a benchmark solver, on one core.

    Args:
        seconds: The time budget for each grid.
        strategy: "walk", or one of the baselines "random", "seeded" and "greedy".
        seed: The seed of the search.
    """

    def __init__(self, seconds: float = 10.0, strategy: Strategy = "walk", seed: int = 0) -> None:
        self.seconds, self.strategy, self.seed = seconds, strategy, seed
        self.fingerprint = f"{seconds} {strategy} {seed}"
        [any_grid] = count_many(["." * 81], limit=1)
        minimize(str(any_grid.solution), seconds=min(seconds, 0), strategy=strategy, seed=seed)  # compiles

    def solve(self, grid: str) -> str | None:
        """Return the puzzle with the fewest clues found, or None if the grid is invalid.

        Args:
            grid: A full grid, as 81 digits.
        """
        found = minimize(grid, seconds=self.seconds, strategy=self.strategy, seed=self.seed)
        if found.interrupted:  # a shortened search must not enter the journal
            raise KeyboardInterrupt
        return found.puzzle
