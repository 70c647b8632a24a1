"""Counting the solutions of users' puzzles, with a checked first solution."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from equisolve.errors import InputError
from equisolve.runtime.paths import PathLike
from equisolve.solving import BatchSolver, Result
from equisolve.sudoku.domain import Puzzle, SudokuDomain, exact_attempts
from equisolve.sudoku.exact import check_limit
from equisolve.sudoku.grids import Grids, to_line

LIMIT = 10_000


@dataclass(frozen=True, kw_only=True)
class Count:
    """The number of solutions that one puzzle has.

    Attributes:
        status: "solved" if the puzzle has a solution, or "invalid" if it has none or cannot be read.
        count: The number of solutions found, or None if the puzzle cannot be read.
        capped: Whether counting stopped at the limit, so that there may be more solutions.
        solution: The first solution found, as 81 digits.
        error: Why the puzzle is invalid.
        puzzle: The puzzle as 81 characters with a dot for each blank, or None if it cannot be read.
    """

    status: Literal["solved", "invalid"]
    count: int | None = None
    capped: bool = False
    solution: str | None = None
    error: str | None = None
    puzzle: str | None = field(default=None, repr=False)


def count(puzzle: Puzzle, *, limit: int = LIMIT) -> Count:
    """Count one puzzle's solutions with the exact solver.

    Args:
        puzzle: The puzzle, as text or as an array [81] or [9, 9] with 0 for a blank.
        limit: Stop counting at this many solutions.

    Returns:
        The `Count`. A bad puzzle gives the status "invalid", and raises nothing.

    Example:
        >>> count("." * 72 + "4.......4").error
        'row 9 repeats a digit: r9c1 and r9c9 are both 4'
    """
    return next(count_many([puzzle], limit=limit))


def count_many(puzzles: Iterable[Puzzle], *, limit: int = LIMIT, progress: bool = False) -> Iterator[Count]:
    """Count the solutions of many puzzles, and yield one `Count` for each, in order.

    Args:
        puzzles: The puzzles, each as text or as an array [81] or [9, 9].
        limit: Stop counting a puzzle's solutions at this many.
        progress: Show a progress bar.
    """
    if isinstance(puzzles, str):
        raise InputError("count_many takes several puzzles; use count for one")
    return _counter(limit).solve_many(puzzles, progress=progress)


def count_file(path: PathLike, *, limit: int = LIMIT, progress: bool = False) -> Iterator[Count]:
    """Count the solutions of every puzzle in a file, and yield one `Count` for each, in order.

    Args:
        path: A text, CSV or JSON file, or "-" for standard input. It is streamed, so it may be large.
        limit: Stop counting a puzzle's solutions at this many.
        progress: Show a progress bar.
    """
    return _counter(limit).solve_file(path, progress=progress)


def _counter(limit: int) -> BatchSolver[Grids]:
    check_limit(limit)
    size = min(4096, max(4, 10**7 // limit))
    return BatchSolver(_Counting(limit), lambda job: exact_attempts(job.problems, limit), batch_size=size)


@dataclass
class _Counting(SudokuDomain):
    limit: int

    def format(self, problem: Grids | None, result: Result) -> Count:
        if result.status == "unsolved":
            raise AssertionError("the exact solver's answer breaks the rules")
        found = result.details.get("count")
        return Count(
            status=result.status,
            count=found,
            capped=(found or 0) >= self.limit,
            solution=result.solution,
            error=result.error,
            puzzle=None if problem is None else to_line(problem),
        )
