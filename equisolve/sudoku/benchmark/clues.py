"""Benchmarks of clue minimisers. A problem is a full grid, and an answer is a puzzle."""

import re

from equisolve.benchmark.protocols import Case, CaseSet
from equisolve.solving.domain import Verdict
from equisolve.sudoku import count_many, minimize, parse_grid
from equisolve.sudoku.benchmark.sets import SudokuSet
from equisolve.sudoku.clues.minimizer import Strategy, is_minimal
from equisolve.sudoku.grids import FEWEST_CLUES


class FullGrids(CaseSet):
    """The solutions of a Sudoku set. An answer is right if it is minimal, and its one solution is the grid.

    Args:
        puzzles: The set. Solvers never see its clues.
    """

    def __init__(self, puzzles: SudokuSet) -> None:
        cases, self.name = puzzles.cases(), f"the grids of {puzzles.name}"
        grids = count_many((case.problem for case in cases), limit=1)
        self._cases = [
            Case(case.id, grid.solution or "", error=case.error)
            for case, grid in zip(cases, grids, strict=True)
        ]

    def cases(self) -> list[Case]:
        return list(self._cases)

    def check(self, case: Case, solution: str) -> Verdict:
        if not re.fullmatch(r"[0-9.]{81}", answer := "".join(solution.split())):
            return Verdict("malformed", self.unanswered(case))
        if not is_minimal(parse_grid(case.problem), puzzle := parse_grid(answer)):
            return Verdict("wrong", self.unanswered(case))
        clues = int((puzzle != 0).sum())
        return Verdict("solved", {"clues": clues, "17 clues": clues == FEWEST_CLUES})

    def unanswered(self, case: Case) -> dict[str, float | bool]:
        return {"17 clues": False}


class Minimizer:
    """`equisolve.sudoku.minimize`, on one core.

    Args:
        seconds: The time for each grid.
        strategy: The search, or one of the baselines.
        seed: Of the search.
    """

    def __init__(self, seconds: float = 10.0, strategy: Strategy = "walk", seed: int = 0) -> None:
        self.seconds, self.strategy, self.seed = seconds, strategy, seed
        self.fingerprint = f"{seconds} {strategy} {seed}"
        [any_grid] = count_many(["." * 81], limit=1)
        minimize(str(any_grid.solution), seconds=min(seconds, 0), strategy=strategy, seed=seed)  # compiles

    def solve(self, grid: str) -> str | None:
        found = minimize(grid, seconds=self.seconds, strategy=self.strategy, seed=self.seed)
        if found.interrupted:  # a shortened search must not enter the journal
            raise KeyboardInterrupt
        return found.puzzle
