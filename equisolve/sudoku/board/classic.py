"""Plain 9×9 grids as arrays, as bitboards and the public functions take them. Cell r2c3 is number 11."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equisolve.errors import InputError
from equisolve.sudoku.board.shapes import CLASSIC

Digits = NDArray[np.uint8]
"""A byte for each cell in reading order, with 0 for a blank."""

UNITS = CLASSIC.regions
"""The cells of the 9 rows, then the 9 columns, then the 9 boxes."""
UNITS_OF = np.array([np.flatnonzero(np.equal(UNITS, cell).any(1)) for cell in range(81)])
FEWEST_CLUES = 17
"""No puzzle with 16 clues has one solution (McGuire, Tugemann and Civario, 2012)."""
_SYMBOLS = bytes.maketrans(bytes(range(10)), b".123456789")


def as_digits(cells: ArrayLike, largest: int) -> Digits:
    """A user's array, in its own shape, once it is checked to hold only digits and blanks."""
    try:
        array = np.asarray(cells)
    except ValueError:
        raise InputError("the rows of the grid differ in length") from None
    whole = array.dtype.kind in "iu" or (array.dtype.kind == "f" and bool((array == array.round()).all()))
    if not whole or (array.size and not 0 <= array.min() <= array.max() <= largest):
        raise InputError(f"a grid's cells are whole numbers from 1 to {largest}, with 0 for a blank")
    return np.require(array, np.uint8, ["C", "W"])


def as_grids(grids: ArrayLike) -> Digits:
    """One grid or many, flat or 9×9, as a checked array [n, 81]."""
    array = as_digits(grids, 9)
    if array.shape[-1:] != (81,) and array.shape[-2:] != (9, 9):
        raise InputError(f"a grid has 81 cells or 9×9, and this array has shape {array.shape}")
    return array.reshape(-1, 81)


def to_line(grid: Digits) -> str:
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
