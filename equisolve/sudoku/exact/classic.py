"""Solving arrays of plain 9×9 puzzles without a network, by backtracking or by the singles rules alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equisolve.errors import InputError
from equisolve.runtime.jit import in_slices, kernel
from equisolve.sudoku.board.classic import UNITS, UNITS_OF, Digits, as_grids
from equisolve.sudoku.exact.bitboards import new_stack, solve_one

MAX_LIMIT = 10_000_000


@dataclass(frozen=True)
class Solutions:
    """What `solve_exactly` found for n puzzles.

    Attributes:
        counts: The number of solutions of each puzzle, up to the limit, as an array [n].
        grids: The first solution of each, as an array [n, 81]. A puzzle with none has a row of zeros.
        guesses: The number of guesses that the search made for each, as an array [n].
    """

    counts: NDArray[np.int64]
    grids: Digits
    guesses: NDArray[np.int64]


def solve_exactly(puzzles: ArrayLike, *, limit: int = 2, threads: int | None = None) -> Solutions:
    """Solve puzzles by constraint propagation and backtracking, and count their solutions.

    Args:
        puzzles: One puzzle or many, as an array [..., 81] or [..., 9, 9] with 0 for a blank.
        limit: Stop at this many solutions of a puzzle. The default is enough to show whether it is unique.
        threads: The number of threads. By default, one for each core.

    Example:
        >>> solve_exactly(np.zeros((9, 9), int), limit=50).counts.tolist()
        [50]
    """
    check_limit(limit)
    grids = as_grids(puzzles)
    found = Solutions(np.zeros(len(grids), np.int64), np.zeros_like(grids), np.zeros(len(grids), np.int64))
    in_slices(
        lambda i: _search_all(grids[i], int(limit), found.counts[i], found.grids[i], found.guesses[i]),
        len(grids),
        max(1, 2000 // int(limit)),
        threads,
    )
    return found


def check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_LIMIT:
        raise InputError(f"the limit must be from 1 to {MAX_LIMIT:,}, not {limit}")


def fill_singles(puzzles: ArrayLike) -> Digits:
    """Fill in the cells that the singles rules decide, and leave the others blank.

    A naked single is a cell with one possible digit. A hidden single is a digit with one possible cell in a
    row, column or box. Both rules are applied until neither fills a cell.

    Args:
        puzzles: One puzzle or many, as an array [..., 81] or [..., 9, 9] with 0 for a blank.

    Returns:
        A new array [n, 81].
    """
    grids = as_grids(puzzles).copy()
    for grid in grids:
        fill_singles_in_place(grid)
    return grids


@kernel
def _search_all(
    puzzles: Digits, limit: int, counts: NDArray[np.int64], grids: Digits, guesses: NDArray[np.int64]
) -> None:
    stack = new_stack()
    for i in range(len(puzzles)):
        counts[i], guesses[i] = solve_one(stack, puzzles[i], limit, grids[i])


@kernel
def fill_singles_in_place(grid: Digits) -> int:
    """Apply the singles rules to one grid [81], and return the number of blanks left."""
    used, blanks = np.zeros(27, np.int64), 0
    for cell in range(81):
        blanks += grid[cell] == 0
        for unit in UNITS_OF[cell]:
            used[unit] |= 1 << grid[cell]
    before = 82
    while 0 < blanks < before:
        before = blanks
        for unit in range(27):
            once = twice = 0
            for cell in UNITS[unit]:
                free = _free(grid, used, cell)
                twice |= once & free
                once |= free
            for cell in UNITS[unit]:
                free = _free(grid, used, cell)
                forced = free & ~twice or free
                if forced and not forced & forced - 1:
                    grid[cell], blanks = int(np.log2(forced)), blanks - 1
                    for other in UNITS_OF[cell]:
                        used[other] |= forced
    return blanks


@kernel
def _free(grid: Digits, used: NDArray[np.int64], cell: int) -> int:
    taken = used[UNITS_OF[cell, 0]] | used[UNITS_OF[cell, 1]] | used[UNITS_OF[cell, 2]]
    return 0 if grid[cell] else 0b1111111110 & ~taken
