"""A grid's unavoidable sets: cells whose digits can be rearranged into another valid grid."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from equisolve.errors import InputError
from equisolve.runtime.jit import kernel
from equisolve.runtime.progress import progress_bar
from equisolve.sudoku.board.classic import UNITS, UNITS_OF, Digits, is_solution, to_line
from equisolve.sudoku.board.shapes import CLASSIC
from equisolve.sudoku.domain import SudokuDomain
from equisolve.sudoku.exact.bitboards import new_stack, solve_one
from equisolve.sudoku.reading.files import PuzzleInput

MAX_SIZE = 16  # each further cell takes three times as long


@dataclass(frozen=True)
class UnavoidableSet:
    """Cells of a full grid whose digits can be rearranged into another valid grid.

    A puzzle needs a clue in one of these cells, or both grids would solve it.

    Attributes:
        cells: The cells, numbered from 0 to 80 in reading order.
        grid: The full grid, as 81 digits.
        other: A valid grid that differs from ``grid`` in exactly these cells.
    """

    cells: tuple[int, ...]
    grid: str = field(repr=False)
    other: str = field(repr=False)


def unavoidable_sets(
    grid: PuzzleInput, *, max_size: int = 12, progress: bool = False
) -> list[UnavoidableSet]:
    """Find a grid's minimal unavoidable sets, which are those that contain no smaller one.

    Every puzzle whose only solution is this grid has a clue in each `UnavoidableSet`.

    Args:
        grid: A full grid, or a puzzle with one solution, as text or as an array [81] or [9, 9].
        max_size: The most cells in a set, up to 16. Each further cell takes about three times as long.
        progress: Show a progress bar.

    Returns:
        Every such set, the smallest first.

    Raises:
        InputError: If the grid cannot be read, or does not have exactly one solution.
    """
    if max_size not in range(1, MAX_SIZE + 1):
        raise InputError(f"the size of a set may be from 1 to {MAX_SIZE}, not {max_size}")
    full, others = SudokuDomain(CLASSIC).read_proper(grid)[1].numbers, []
    holders = np.zeros((27, 10), np.int64)
    np.put_along_axis(holders, full[UNITS], UNITS, 1)
    with progress_bar("unavoidable sets", 81, show=progress, unit=" cells", delay=2) as bar:
        for first in range(81):
            others += _rearrangements(full, holders, first, int(max_size))
            bar.update()
    kept: dict[int, UnavoidableSet] = {}
    candidates = [_checked(full, other) for other in others]
    for candidate in sorted(candidates, key=lambda found: (len(found.cells), found.cells)):
        mask = sum(1 << cell for cell in candidate.cells)
        if not any(smaller & mask == smaller for smaller in kept):
            kept[mask] = candidate
    return list(kept.values())


def missed_set(grid: Digits, puzzle: Digits) -> UnavoidableSet | None:
    """Find a small unavoidable set that holds none of the clues, or None if their solution is unique."""
    nearest, size, grids = None, 82, np.empty((64, 81), np.uint8)
    while True:
        rivals = grids[: solve_one(new_stack(), puzzle, len(grids), grids.ravel())[0]]
        if not len(rivals := rivals[(rivals != grid).any(1)]):
            return None
        if (sizes := (rivals != grid).sum(1)).min() == size:
            return nearest
        other, size = rivals[sizes.argmin()], sizes.min()
        nearest, puzzle = _checked(grid, other), grid * (other == grid)


def _checked(grid: Digits, other: Digits) -> UnavoidableSet:
    if not is_solution(np.zeros_like(other), other)[0] or (grid == other).all():
        raise AssertionError("an unavoidable set's other solution is not one")
    return UnavoidableSet(tuple(np.flatnonzero(grid != other).tolist()), to_line(grid), to_line(other))


@kernel
def _rearrangements(grid: Digits, holders: NDArray[np.int64], first: int, max_size: int) -> list[Digits]:
    """Valid grids that differ in ``first`` and in later cells, where each change is forced by another.

    A cell that takes a new digit drives that digit out of its row, column and box, and those three cells
    must change in turn. The difference is complete when every cell so driven out has its new digit.
    ``holders`` has the cell that holds each [unit, digit].
    """
    other, found = grid.copy(), [grid.copy() for _ in range(0)]
    queue, ends = np.zeros(max_size + 4, np.int64), np.ones(max_size + 1, np.int64)
    digits = np.zeros(81, np.int64)
    queued, taken = np.zeros(81, np.bool_), np.zeros(27, np.int64)  # taken: the new digits in each unit
    queue[0], queued[first], depth = first, True, 0
    while depth >= 0:
        cell = queue[depth]
        row, column, box = UNITS_OF[cell, 0], UNITS_OF[cell, 1], UNITS_OF[cell, 2]
        if other[cell] != grid[cell]:  # take back the last digit tried here
            for unit in (row, column, box):
                taken[unit] ^= 1 << digits[cell]
            for place in range(ends[depth], ends[depth + 1]):
                queued[queue[place]] = False
            other[cell] = grid[cell]
        digit, end = digits[cell] + 1, 0
        barred = taken[row] | taken[column] | taken[box] | 1 << np.int64(grid[cell])
        while digit <= 9:
            if not barred >> digit & 1:
                a, b, c = holders[row, digit], holders[column, digit], holders[box, digit]
                end = ends[depth] + (not queued[a]) + (not queued[b]) + (not queued[c] and c != a and c != b)
                if end <= max_size and min(a, b, c) >= first:
                    break
            digit += 1
        if digit > 9:
            digits[cell], depth = 0, depth - 1
            continue
        digits[cell], other[cell], ends[depth + 1] = digit, digit, ends[depth]
        for unit in (row, column, box):
            taken[unit] |= 1 << digit
            driven = holders[unit, digit]
            if not queued[driven]:
                queue[ends[depth + 1]], queued[driven] = driven, True
                ends[depth + 1] += 1
        if depth + 1 == end:
            found.append(other.copy())
        else:
            depth += 1
    return found
