"""Heuristic costs of boards, written as plain loops over many boards so that they vectorise."""

from typing import NamedTuple

import numpy as np
from numba import uint64 as at

from equisolve.blocks.pieces import HIGH, LOW, OFFSETS
from equisolve.blocks.rules import BOX_CORNERS, FIRST_COLUMN, PIECE_COUNT, Words
from equisolve.runtime.jit import count_ones, inlined, kernel

CHUNK = 64  # boards whose shifted copies fit the first cache
LAST_COLUMN = FIRST_COLUMN << 8
BOX_RIGHTS, BOX_BOTTOMS = 0b100100100 * FIRST_COLUMN, 511 << 18 | 511 << 45
BOX_CENTRE_COLUMNS, BOX_CENTRE_ROWS = BOX_RIGHTS >> 1, BOX_BOTTOMS >> 9


class Weights(NamedTuple):
    """The integer weights of a heuristic board cost, which `TreePlayer` minimises.

    The cost is a weighted sum of the counts below. A side of a cell is blocked if a filled cell or the edge
    of the board lies beyond it.

    Attributes:
        filled: The cost of each filled cell.
        edges: The cost of each blocked side of an empty cell.
        box_edges: The extra cost of each such side that lies on the border of a 3×3 box.
        squeezed: The cost of each empty cell that is blocked on two opposite sides.
        corners: The cost of each empty cell that is blocked on two adjacent sides.
        boxes: The cost of each box that has a filled cell.
        open_squares: The cost of each empty 3×3 square, anywhere on the board.
        triads: The cost of each full row or column of three cells within a box.
    """

    filled: int = 0
    edges: int = 0
    box_edges: int = 0
    squeezed: int = 0
    corners: int = 0
    boxes: int = 0
    open_squares: int = 0
    triads: int = 0


SIMPLE = Weights(filled=1, edges=1, squeezed=2, boxes=3)
TUNED = Weights(100, 56, -9, 11, 41, 44, 18, -11)
"""From experiments/blocks_tune.py."""


@kernel
def weigh(lows: Words, highs: Words, weights: Weights, costs: Words) -> None:
    for i in range(len(lows)):
        low, high = lows[at(i)], highs[at(i)]
        costs[at(i)] = (
            _weigh(low, low << 9 | 511, low >> 9 | high << 45, LOW, weights)
            + _weigh(high, high << 9 | low >> 45, high >> 9 | 511 << 18, HIGH, weights)
            + (weights.edges + weights.box_edges) * count_ones(~low & 511 | (~low & FIRST_COLUMN) << 1 & ~511)
            + (weights.edges + weights.box_edges) * count_ones((~high & FIRST_COLUMN & HIGH) << 1 | ~low & 1)
        )


@inlined
def _weigh(word: int, above: int, below: int, cells: int, w: Weights) -> int:
    """One word's share, without the top and left walls."""
    left, right, empty = word << 1 | FIRST_COLUMN, word >> 1 | LAST_COLUMN, ~word & cells
    across, down = (word ^ right) & cells, (word ^ below) & cells
    tall, wide = word | above | below, word | word >> 1 | word >> 2
    return (
        w.filled * count_ones(word)
        + w.edges * (count_ones(across) + count_ones(down))
        + w.box_edges * (count_ones(across & BOX_RIGHTS) + count_ones(down & BOX_BOTTOMS))
        + w.squeezed * count_ones(empty & (left & right | above & below))
        + w.corners * count_ones(empty & (left | right) & (above | below))
        + w.boxes * count_ones((wide | wide >> 9 | wide >> 18) & BOX_CORNERS)
        + w.open_squares * count_ones(~(tall | tall << 1 | tall >> 1 | FIRST_COLUMN | LAST_COLUMN) & cells)
        + w.triads * count_ones(word & left & right & BOX_CENTRE_COLUMNS)
        + w.triads * count_ones(word & above & below & BOX_CENTRE_ROWS)
    )


@kernel
def count_placements(lows: Words, highs: Words, counts: Words) -> None:
    """Each piece's legal placements on each board, into [pieces, boards]; or their sum, into [1, boards]."""
    free = np.empty((25, 2, CHUNK), np.int64)  # where the cell so far down and right is empty
    counts[:] = 0
    for first in range(0, len(lows), CHUNK):
        size = min(CHUNK, len(lows) - first)
        for offset in range(25):
            shift, kept = offset // 5 * 9 + offset % 5, FIRST_COLUMN * (511 >> offset % 5)
            for i in range(size):
                low, high = ~lows[at(first + i)] & LOW, ~highs[at(first + i)] & HIGH
                free[at(offset), 0, at(i)] = (low >> shift | high << 54 - shift) & kept
                free[at(offset), 1, at(i)] = high >> shift & kept
        for piece in range(PIECE_COUNT):
            a, b, c, d, e = OFFSETS[piece]
            a, b, c, d, e, row = at(a), at(b), at(c), at(d), at(e), at(piece % len(counts))
            for i in range(size):
                j = at(i)
                low = free[a, 0, j] & free[b, 0, j] & free[c, 0, j] & free[d, 0, j] & free[e, 0, j]
                high = free[a, 1, j] & free[b, 1, j] & free[c, 1, j] & free[d, 1, j] & free[e, 1, j]
                counts[row, at(first + i)] += count_ones(low) + count_ones(high)
