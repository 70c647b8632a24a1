"""Reading Sudoku puzzles and checking their answers, for the batch solver and for benchmarks."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from equisolve.errors import InputError
from equisolve.records import Record
from equisolve.solving import Attempt, Domain, Verdict
from equisolve.sudoku.exact import solve_exactly
from equisolve.sudoku.files import SudokuLayout, parse_grid, to_grid
from equisolve.sudoku.grids import Grids, as_grids, describe_clashes, is_solution, to_line

Puzzle = str | ArrayLike
_GRID = re.compile(r"[0-9]{81}")
_SOLVED = Verdict("solved")


class SudokuDomain(Domain[Grids]):
    """An answer is 81 digits, with a dot or 0 for a cell left open. Any valid completion is right."""

    layout = SudokuLayout()

    @property
    def default_model(self) -> str:
        from equisolve.models import default_model  # the exact solver needs no torch
        from equisolve.sudoku.networks import SUDOKU

        return default_model(SUDOKU).name

    def read(self, text: Puzzle) -> Grids:
        if isinstance(text, str):
            return parse_grid(text)
        if len(grids := as_grids(text)) != 1:
            raise InputError(f"expected one puzzle, and found {len(grids)}")
        return grids[0]

    def read_record(self, record: Record) -> Grids:
        return to_grid(record)

    def check(self, problem: Grids, solution: str) -> Verdict:
        if not _GRID.fullmatch(digits := "".join(solution.split()).replace(".", "0")):
            return Verdict("malformed")
        if is_solution(problem, parse_grid(digits))[0]:
            return _SOLVED
        return Verdict("unsolved" if "0" in digits else "wrong")

    def check_many(self, problems: Sequence[Grids], solutions: Sequence[str]) -> Sequence[Verdict]:
        """Check all answers in one array operation, and one by one only if that finds a fault."""
        if set(map(len, solutions)) == {81} and (digits := "".join(solutions).encode()).isdigit():
            grids = np.frombuffer(digits, np.uint8).reshape(-1, 81) - np.uint8(ord("0"))
            if is_solution(np.array(problems), grids).all():
                return [_SOLVED] * len(solutions)
        return super().check_many(problems, solutions)


def exact_attempts(puzzles: Sequence[Grids], limit: int) -> list[Attempt]:
    """Each puzzle's first solution, with the ``count`` of them up to a limit. One with none is invalid."""
    found = solve_exactly(np.array(puzzles), limit=limit)
    return [
        Attempt(to_line(first), details={"count": count}) if count else _unsolvable(puzzle)
        for puzzle, count, first in zip(puzzles, found.counts.tolist(), found.grids, strict=True)
    ]


def _unsolvable(puzzle: Grids) -> Attempt:
    error = describe_clashes(puzzle) or "no solution, though no two clues clash"
    return Attempt(error=error, invalid=True, details={"count": 0})
