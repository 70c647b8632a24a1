"""What a network sees of a board, and how the square's symmetries permute it."""

from collections.abc import Hashable, Iterable
from functools import cache
from itertools import pairwise, product

import numpy as np
from numba import uint64 as at
from numpy.typing import NDArray

from equisolve.blocks.costs import count_placements
from equisolve.blocks.pieces import CORNER_COUNTS, PIECES, SPLIT, to_array, words
from equisolve.blocks.rules import PIECE_COUNT, Words
from equisolve.blocks.text import BoardInput, parse_board
from equisolve.runtime.jit import kernel
from equisolve.symmetry import Action, Group

Floats = NDArray[np.float32]

_CELLS = np.arange(81).reshape(9, 9)
_UNITS = np.concatenate([_CELLS, _CELLS.T, _CELLS.reshape(3, 3, 3, 3).swapaxes(1, 2).reshape(9, 9)])
_WALL = 81
_WALLED = np.pad(_CELLS, 1, constant_values=_WALL)
_SIDES = np.array([pair for grid in (_WALLED, _WALLED.T) for row in grid[1:-1] for pair in pairwise(row)])
_FIRST_UNIT = 81 + len(_SIDES)
_FIRST_PIECE = _FIRST_UNIT + 3 * 27
FEATURE_COUNT = _FIRST_PIECE + 2 * PIECE_COUNT


@kernel
def features(lows: Words, highs: Words) -> Floats:
    """`board_features`, as [460, boards]."""
    size, one = len(lows), np.float32(1)
    x, counts = np.empty((FEATURE_COUNT, size), np.float32), np.empty((PIECE_COUNT, size), np.int64)
    cells, share = np.ones((82, size), np.float32), np.empty(size, np.float32)
    for cell in range(81):
        words, bit = (lows, cell) if cell < SPLIT else (highs, cell - SPLIT)
        for i in range(size):
            x[at(cell), at(i)] = cells[at(cell), at(i)] = np.int32(words[at(i)] >> bit & 1)
    for side in range(len(_SIDES)):
        a, b = at(_SIDES[side, 0]), at(_SIDES[side, 1])
        for i in range(size):
            x[at(81 + side), at(i)] = abs(cells[a, at(i)] - cells[b, at(i)])
    for unit in range(27):
        share[:], row = 0, _FIRST_UNIT + 3 * unit
        for cell in _UNITS[unit]:
            for i in range(size):
                share[at(i)] += cells[at(cell), at(i)]
        for i in range(size):
            square = share[at(i)] * share[at(i)] * np.float32(1 / 81)
            x[at(row), at(i)], x[at(row + 1), at(i)] = square == 0, square
            x[at(row + 2), at(i)] = square * square * square
    count_placements(lows, highs, counts)
    for piece in range(PIECE_COUNT):
        row, most = _FIRST_PIECE + 2 * piece, np.float32(CORNER_COUNTS[piece])
        for i in range(size):
            count = np.float32(np.int32(counts[at(piece), at(i)]))
            x[at(row), at(i)], x[at(row + 1), at(i)] = np.sqrt(count / most), one / (one + count)
    return x


def board_features(boards: Iterable[BoardInput]) -> Floats:
    """Compute the features that a network takes as its input.

    They are the 81 cells; 180 sides, each 1 if it divides an empty cell from a filled one or a wall; for each
    row, column and box, whether it is empty, and its filled share squared and to the sixth; and for each of
    the 59 pieces, the root of the share of its placements that are legal, and 1 / (1 + their number).

    Args:
        boards: The boards, each in any form that `parse_board` reads.

    Returns:
        A float32 array [boards, 460], with values from 0 to 1.

    Example:
        >>> board_features(["." * 81]).shape
        (1, 460)
    """
    lows, highs = np.array([words(parse_board(board)) for board in boards], np.int64).reshape(-1, 2).T.copy()
    return features(lows, highs).T


@cache
def feature_action() -> Action:
    """Return the group action by which the board's 8 rotations and reflections permute the 460 features."""
    group = Group.from_generators([[[0, -1, 0], [1, 0, 0], [0, 0, 1]], np.diag([1, -1, 1])])
    numbers = {name: number for number, name in enumerate(_names(np.eye(3)))}
    return Action(group, np.array([[numbers[name] for name in _names(m)] for m in group.matrices]))  # type: ignore[union-attr]


def _names(matrix: np.ndarray) -> list[Hashable]:
    """Each feature as the points that it is about, measured from the centre, after a symmetry."""
    turn = matrix[:2, :2].round().astype(int).T

    def moved(points: np.ndarray) -> frozenset[tuple[int, ...]]:
        return frozenset(map(tuple, (points @ turn).tolist()))

    cells = np.array(list(product(range(-8, 9, 2), repeat=2)))  # doubled, so that a side has a whole midpoint
    across = np.array(list(product(range(-8, 9, 2), range(-9, 10, 2))))
    shapes = [2 * np.argwhere(cells) + 1 - cells.shape for cells in map(to_array, PIECES)]
    return [
        *(moved(point[None]) for point in (*cells, *across, *across[:, ::-1])),
        *(("unit", moved(cells[unit]), kind) for unit in _UNITS for kind in range(3)),
        *(("piece", moved(shape), kind) for shape in shapes for kind in range(2)),
    ]
