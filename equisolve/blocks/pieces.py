"""The 59 pieces, and where each can lie.

A board is an integer whose bit 9·row + column is a filled cell. Kernels take it as two words: `low` has
the first six rows, and `high` the last three.
"""

import numpy as np

SHAPES = (
    *("#", "##", "###", "####", "#####", "#./.#", "#../.#./..#", "##/#.", "##/##", "#./#./##", "##./.##"),
    *(".#./###", "#./#./#./##", "###/#../#..", "##./.#./.##", ".#./###/.#.", "###/.#./.#.", "###/#.#"),
)
SPLIT = 54
LOW, HIGH = (1 << SPLIT) - 1, (1 << 81 - SPLIT) - 1


def to_array(piece: str) -> np.ndarray:
    return np.array([[cell == "#" for cell in row] for row in piece.split("/")])


def to_text(cells: np.ndarray) -> str:
    return "/".join("".join(".#"[int(cell)] for cell in row) for row in cells)


def images(cells: np.ndarray) -> list[np.ndarray]:
    """An array under the square's eight symmetries, the identity first."""
    return [np.rot90(side, turns) for side in (cells, cells.T) for turns in range(4)]


PIECES = tuple(dict.fromkeys(to_text(image) for shape in SHAPES for image in images(to_array(shape))))
"""The 59 pieces, drawn as rows of ``#`` and ``.`` joined by ``/``. A piece's number is its index here."""


def words(board: int) -> tuple[int, int]:
    return board & LOW, board >> SPLIT


def from_words(low: int, high: int) -> int:
    return int(low) | int(high) << SPLIT


def mask(piece: str, corner: int) -> int:
    """The board that has only this piece, with its top left corner at that cell; 0 if it sticks out."""
    cells, (row, column) = to_array(piece), divmod(corner, 9)
    if row + cells.shape[0] > 9 or column + cells.shape[1] > 9:
        return 0
    return sum(1 << corner + 9 * r + c for r, c in np.argwhere(cells).tolist())


MASKS = np.array([[words(mask(piece, corner)) for corner in range(81)] for piece in PIECES])
"""[piece, cell, word]: each `mask`."""
CORNERS = np.argsort(~MASKS.any(2), axis=1, kind="stable")
CORNER_COUNTS = MASKS.any(2).sum(1)
"""A piece's first `CORNER_COUNTS` of `CORNERS` are those where it is on the board, in row order."""
OFFSETS = np.array([np.resize(np.argwhere(to_array(piece)) @ (5, 1), 5) for piece in PIECES])
"""[piece, 5]: its cells within a 5×5 box, repeated if they are fewer."""
