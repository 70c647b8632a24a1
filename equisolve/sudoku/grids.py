"""Grids as arrays: 81 bytes in reading order, with 0 for a blank. Cell r2c3 is number 11."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equisolve.errors import InputError

Grids = NDArray[np.uint8]

_CELLS = np.arange(81).reshape(9, 9)
UNITS = np.concatenate([_CELLS, _CELLS.T, _CELLS.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)])
"""The cells of the 9 rows, then the 9 columns, then the 9 boxes."""
UNITS_OF = np.array([np.flatnonzero(np.equal(UNITS, cell).any(1)) for cell in range(81)])
FEWEST_CLUES = 17
"""No puzzle with 16 clues has one solution (McGuire, Tugemann and Civario, 2012)."""
_KINDS = (("row", "rows"), ("column", "columns"), ("box", "boxes"))
_SYMBOLS = bytes.maketrans(bytes(range(10)), b".123456789")


class Frame(NamedTuple):
    """A snapshot of a network's grid while it solves a puzzle.

    Attributes:
        step: The number of network evaluations so far.
        attempt: The attempt that the network is on, counted from 1.
        grid: The network's digit for each cell, in the form of a `Result`'s solution.
        confidence: The probability that it gives each of those digits.
    """

    step: int
    attempt: int
    grid: str
    confidence: tuple[float, ...]


def as_grids(grids: ArrayLike) -> Grids:
    """One grid or many, flat or 9×9, as a checked array [n, 81]."""
    try:
        array = np.asarray(grids)
    except ValueError:
        raise InputError("the rows of the grids differ in length") from None
    if array.shape[-1:] != (81,) and array.shape[-2:] != (9, 9):
        raise InputError(f"a grid has 81 cells or 9×9, and this array has shape {array.shape}")
    whole = array.dtype.kind in "iu" or (array.dtype.kind == "f" and bool((array == array.round()).all()))
    if not whole or (array.size and not 0 <= array.min() <= array.max() <= 9):
        raise InputError("a grid's cells are whole numbers from 1 to 9, with 0 for a blank")
    return np.require(array.reshape(-1, 81), np.uint8, ["C", "W"])


def to_line(grid: Grids) -> str:
    """Write a grid as 81 characters, with a dot for each blank.

    Args:
        grid: An array [81] or [9, 9], with 0 for a blank.
    """
    return np.asarray(grid, np.uint8).tobytes().translate(_SYMBOLS).decode()


def is_solution(puzzles: ArrayLike, grids: ArrayLike) -> NDArray[np.bool_]:
    """Check whether each grid is full, breaks no rule, and keeps its puzzle's clues.

    Args:
        puzzles: One puzzle or many, as an array [..., 81] or [..., 9, 9] with 0 for a blank.
        grids: The proposed solution of each puzzle, in either shape.

    Returns:
        A boolean array [n].
    """
    puzzles, grids = as_grids(puzzles), as_grids(grids)
    digits = np.bitwise_or.reduce((np.uint16(1) << grids.astype(np.uint16))[:, UNITS], axis=2)
    return np.asarray((digits == 0b1111111110).all(1) & ((puzzles == 0) | (puzzles == grids)).all(1))


def describe_clashes(grid: Grids) -> str | None:
    """The units that hold a digit twice, with the first such pair of cells. None if there is none."""
    cells = grid.tolist()
    for kind, (one, several) in enumerate(_KINDS):
        clashes = {
            number: pair
            for number, unit in enumerate(UNITS[9 * kind : 9 * kind + 9].tolist(), start=1)
            if (pair := next(((a, b) for a, b in combinations(unit, 2) if cells[a] == cells[b] != 0), None))
        }
        if clashes:
            *others, last = map(str, clashes)
            units = f"{several} {', '.join(others)} and {last} repeat" if others else f"{one} {last} repeats"
            a, b = next(iter(clashes.values()))
            return f"{units} a digit: {cell_name(a)} and {cell_name(b)} are both {cells[a]}"
    return None


def cell_name(cell: int) -> str:
    return f"r{cell // 9 + 1}c{cell % 9 + 1}"
