"""Arrays of puzzles, solved and counted exactly, or filled by singles alone."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equisolve.errors import InputError
from equisolve.runtime.jit import in_slices, kernel
from equisolve.sudoku.bitboards import load, new_stack, search
from equisolve.sudoku.grids import UNITS, UNITS_OF, Grids, as_grids

MAX_LIMIT = 10_000_000


@dataclass(frozen=True)
class Solutions:
    """For each puzzle: its solutions, counted up to the limit; the first, or zeros; and the guesses made."""

    counts: NDArray[np.int64]
    grids: Grids
    guesses: NDArray[np.int64]


def solve_exactly(puzzles: ArrayLike, *, limit: int = 2, threads: int | None = None) -> Solutions:
    """Search each puzzle until ``limit`` solutions are found. The default shows whether one is unique.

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


def fill_singles(puzzles: ArrayLike) -> Grids:
    """Each puzzle as far as singles take it: a cell's last digit, or a digit's last cell in a unit."""
    grids = as_grids(puzzles).copy()
    for grid in grids:
        fill_singles_in_place(grid)
    return grids


@kernel
def _search_all(
    puzzles: Grids, limit: int, counts: NDArray[np.int64], grids: Grids, guesses: NDArray[np.int64]
) -> None:
    stack = new_stack()
    for i in range(len(puzzles)):
        load(stack, puzzles[i])
        counts[i], guesses[i] = search(stack, limit, grids[i])


@kernel
def fill_singles_in_place(grid: Grids) -> int:
    """Returns the blanks that are left."""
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
def _free(grid: Grids, used: NDArray[np.int64], cell: int) -> int:
    taken = used[UNITS_OF[cell, 0]] | used[UNITS_OF[cell, 1]] | used[UNITS_OF[cell, 2]]
    return 0 if grid[cell] else 0b1111111110 & ~taken
