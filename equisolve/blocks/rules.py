"""Placing, clearing and dealing, on bitboards."""

import numpy as np
from numba import uint64 as at
from numpy.typing import NDArray

from equisolve.blocks.pieces import CORNER_COUNTS, CORNERS, MASKS, PIECES
from equisolve.runtime.jit import as_word, count_ones, kernel
from equisolve.runtime.splitmix import State, below

Words = NDArray[np.int64]

PIECE_COUNT = len(PIECES)
FIRST_COLUMN = sum(1 << 9 * row for row in range(6))
BOX_CORNERS = 0b1001001 * (1 | 1 << 27)


@kernel
def _full_units(word: int) -> tuple[int, int]:
    """The first cell of each full row, and of each full box."""
    triads = word & word >> 1 & word >> 2
    return (
        triads & triads >> 3 & triads >> 6 & FIRST_COLUMN,
        triads & triads >> 9 & triads >> 18 & BOX_CORNERS,
    )


@kernel
def _full_columns(low: int, high: int) -> int:
    band = low & low >> 27 & high
    return band & band >> 9 & band >> 18


@kernel
def _covered(word: int, columns: int) -> int:
    """Shifts stand for products here, which vector instructions lack."""
    rows, boxes = _full_units(word)
    band = (boxes << 3) - boxes | columns | columns << 27
    return (rows << 9) - rows | band | band << 9 | band << 18


@kernel
def cleared(low: int, high: int) -> tuple[int, int]:
    """The board without its full rows, columns and boxes, which all go together."""
    columns = _full_columns(low, high)
    return low & ~_covered(low, columns), high & ~_covered(high, columns)


@kernel
def place(low: int, high: int, piece: int, corner: int) -> tuple[int, int, int]:
    """The next board, and the points: k² for k units, or −1 if the piece does not fit there."""
    mask_low, mask_high = MASKS[piece, corner, 0], MASKS[piece, corner, 1]
    if mask_low | mask_high == 0 or low & mask_low | high & mask_high:
        return low, high, -1
    low, high = low | mask_low, high | mask_high
    units = count_ones(_full_columns(low, high))
    for firsts in (*_full_units(low), *_full_units(high)):
        units += count_ones(firsts)
    low, high = cleared(low, high)
    return low, high, units * units


@kernel
def add_children(low: int, high: int, piece: int, path: int, nodes: Words, size: int) -> int:
    """Append the piece's legal placements, in row order and not yet cleared. Returns the new size.

    ``nodes`` is [3, n]: the two words, and ``path`` plus the corner. It needs room for 81 more.
    """
    for i in range(CORNER_COUNTS[at(piece)]):
        corner = CORNERS[at(piece), at(i)]
        mask_low, mask_high = MASKS[at(piece), at(corner), 0], MASKS[at(piece), at(corner), 1]
        nodes[0, at(size)], nodes[1, at(size)] = low | mask_low, high | mask_high
        nodes[2, at(size)] = path + corner
        size += low & mask_low | high & mask_high == 0  # a branch here would be mispredicted
    return size


@kernel
def clear_all(lows: Words, highs: Words) -> None:
    for i in range(len(lows)):
        lows[at(i)], highs[at(i)] = cleared(lows[at(i)], highs[at(i)])


@kernel
def children(low: int, high: int, piece: int) -> Words:
    """[3, legal placements]: the two words of each next board, and the corner."""
    nodes = np.empty((3, 82), np.int64)
    size = add_children(low, high, piece, as_word(0), nodes, as_word(0))
    clear_all(nodes[0, :size], nodes[1, :size])
    return nodes[:, :size].copy()


@kernel
def deal(state: State) -> tuple[int, int, int]:
    """Three distinct pieces, uniformly."""
    while True:
        a, b, c = below(state, PIECE_COUNT), below(state, PIECE_COUNT), below(state, PIECE_COUNT)
        if a != b and b != c and a != c:
            return a, b, c
