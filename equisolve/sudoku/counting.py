"""Counting the solutions of users' puzzles, with a checked first solution."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from equisolve.errors import InputError
from equisolve.io.files import PathLike
from equisolve.io.progress import progress_bar
from equisolve.io.tables import Record
from equisolve.sudoku.exact import check_limit, solve_exactly
from equisolve.sudoku.files import located, parse_grid, read_sudoku_file, to_grid
from equisolve.sudoku.grids import Grids, as_grids, describe_clashes, is_solution, to_line

Puzzle = str | ArrayLike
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
    check_limit(limit)
    return _count(iter(puzzles), limit, progress)


def count_file(path: PathLike, *, limit: int = LIMIT, progress: bool = False) -> Iterator[Count]:
    """The same for each record of a file, in flat memory. "-" is standard input."""
    check_limit(limit)
    return _count(read_sudoku_file(path), limit, progress)


def _count(items: Iterator[Puzzle | Record], limit: int, progress: bool) -> Iterator[Count]:
    with progress_bar("searching", None, show=progress, unit=" puzzles", delay=2) as bar:
        while batch := list(islice(items, min(4096, max(4, 10**7 // limit)))):
            read = list(map(_read, batch))
            grids = np.array([grid for grid in read if not isinstance(grid, Count)], np.uint8).reshape(-1, 81)
            found = solve_exactly(grids, limit=limit)
            checked = is_solution(grids, found.grids)
            if (checked != (found.counts > 0)).any():
                raise AssertionError("the exact solver's answer breaks the rules")
            answers = zip(found.counts.tolist(), found.grids, strict=True)
            bar.clear()
            for item, grid in zip(batch, read, strict=True):
                yield grid if isinstance(grid, Count) else _result(item, grid, *next(answers), limit)
            bar.update(len(batch))


def _read(item: Puzzle | Record) -> Grids | Count:
    try:
        if isinstance(item, Record):
            return to_grid(item)
        if isinstance(item, str):
            return parse_grid(item)
        if len(grids := as_grids(item)) != 1:
            raise InputError(f"expected one puzzle, and found {len(grids)}")
        return grids[0]
    except InputError as error:
        return Count(status="invalid", error=str(error))


def _result(item: Puzzle | Record, grid: Grids, solutions: int, first: Grids, limit: int) -> Count:
    if solutions:
        capped = solutions >= limit
        return Count(
            status="solved", count=solutions, capped=capped, solution=to_line(first), puzzle=to_line(grid)
        )
    problem = describe_clashes(grid) or "no solution, though no two clues clash"
    error = located(item, problem) if isinstance(item, Record) else problem
    return Count(status="invalid", count=0, error=error, puzzle=to_line(grid))
