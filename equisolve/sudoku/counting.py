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
    """A puzzle's solutions. One with none is "invalid" with a count of 0; an unreadable one has no count.

    If ``capped``, counting stopped at the limit. ``solution`` is the first found, as 81 digits.
    """

    status: Literal["solved", "invalid"]
    count: int | None = None
    capped: bool = False
    solution: str | None = None
    error: str | None = None
    puzzle: str | None = field(default=None, repr=False)


def count(puzzle: Puzzle, *, limit: int = LIMIT) -> Count:
    """Count one puzzle's solutions. A bad puzzle is an "invalid" result, not an exception.

    >>> count("." * 72 + "4.......4").error
    'row 9 repeats a digit: r9c1 and r9c9 are both 4'
    """
    return next(count_many([puzzle], limit=limit))


def count_many(puzzles: Iterable[Puzzle], *, limit: int = LIMIT, progress: bool = False) -> Iterator[Count]:
    """One result for each puzzle, in order."""
    if isinstance(puzzles, str):
        raise InputError("count_many takes several puzzles; use count for one")
    return _counter(limit).solve_many(puzzles, progress=progress)


def count_file(path: PathLike, *, limit: int = LIMIT, progress: bool = False) -> Iterator[Count]:
    """The same for each record of a file, in flat memory. "-" is standard input."""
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
