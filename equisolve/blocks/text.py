"""Boards and pieces as users write them."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from equisolve.blocks.pieces import PIECES, from_words, to_text, words
from equisolve.blocks.rules import cleared
from equisolve.errors import InputError, errors_in

BoardInput = int | str | ArrayLike
PieceInput = int | str | ArrayLike
MAX_TEXT = 10_000
_FILLED, _EMPTY = "#xX1*@█■", ".0_·□"
_NUMBERS = {piece: number for number, piece in enumerate(PIECES)}


def parse_board(board: BoardInput) -> int:
    """Read a 9×9 board, and return it as a bitboard.

    A bitboard is an integer in which bit ``9 * row + column`` is set if that cell is filled.

    Args:
        board: Text with ``#`` for a filled cell and ``.`` for an empty one, as 81 cells or as 9 rows
            separated by ``/`` or line breaks. It may also be an array [81] or [9, 9] of 0 and 1, or a
            bitboard.

    Raises:
        InputError: If the board cannot be read, or has a full row, column or box.

    Example:
        >>> parse_board("#.#" + "." * 78)
        5
    """
    if isinstance(board, int | np.integer):
        if not 0 <= (bits := int(board)) < 1 << 81:
            raise InputError("a bitboard is from 0 to 2^81 − 1")
    else:
        rows = _rows(board, "the board")
        if len(rows) == 9 and (odd := [i for i, row in enumerate(rows) if len(row) != 9]):
            raise InputError(f"row {odd[0] + 1} of the board has {len(rows[odd[0]])} cells, not 9")
        if [len(row) for row in rows] not in ([81], [9] * 9):
            cells = sum(map(len, rows))
            raise InputError(f"a board is 81 cells or 9 rows of 9, and this has {cells} in {len(rows)} rows")
        bits = sum(1 << i for i, filled in enumerate(cell for row in rows for cell in row) if filled)
    if (after := cleared(*words(bits))) != words(bits):
        gone = bits & ~from_words(*after)
        row, column = divmod((gone & -gone).bit_length() - 1, 9)
        raise InputError(f"a row, column or box through r{row + 1}c{column + 1} is full, and would clear")
    return bits


def parse_piece(piece: PieceInput) -> int:
    """Read a piece, and return its index in `PIECES`.

    Args:
        piece: A drawing such as ``"##/#."``, an array [rows, columns] of 0 and 1, or an index.

    Raises:
        InputError: If it is not one of the game's pieces.

    Example:
        >>> PIECES[parse_piece("x.\\nxx")]
        '#./##'
    """
    if isinstance(piece, int | np.integer):
        if not 0 <= piece < len(PIECES):
            raise InputError(f"pieces are numbered from 0 to {len(PIECES) - 1}, not {piece}")
        return int(piece)
    rows = _rows(piece, "a piece")
    points = np.array([(r, c) for r, row in enumerate(rows) for c, filled in enumerate(row) if filled])
    if not 1 <= len(points) <= 5 or np.ptp(points, axis=0).max() > 4:
        raise InputError(f"a piece has 1 to 5 cells within 5×5, not {len(points)}: see blocks.PIECES")
    cells = np.zeros(np.ptp(points, axis=0) + 1, bool)
    cells[tuple((points - points.min(0)).T)] = True
    if (text := to_text(cells)) not in _NUMBERS:
        raise InputError(f"{text} is not one of the {len(PIECES)} pieces: see blocks.PIECES")
    return _NUMBERS[text]


def parse_hand(pieces: Sequence[PieceInput]) -> tuple[int, ...]:
    if isinstance(pieces, str) or not hasattr(pieces, "__len__") or not 1 <= len(pieces) <= 3:
        raise InputError("a hand is a list of 1 to 3 pieces")
    hand = []
    for number, piece in enumerate(pieces, start=1):
        with errors_in(f"piece {number}"):
            hand.append(parse_piece(piece))
    return tuple(hand)


def board_text(board: int) -> str:
    """Nine rows of # and ., with / between them."""
    return to_text(np.array([board >> cell & 1 for cell in range(81)]).reshape(9, 9))


def _rows(drawing: object, name: str) -> list[list[bool]]:
    """Spaces, commas and the lines between boxes are skipped."""
    if isinstance(drawing, list | tuple) and all(isinstance(row, str) for row in drawing):
        drawing = "/".join(drawing)
    if not isinstance(drawing, str):
        try:
            array = np.atleast_2d(np.asarray(drawing, float))
        except (ValueError, TypeError):
            raise InputError(f"{name} must be text, or an array whose rows have one length") from None
        if array.ndim != 2 or array.size > MAX_TEXT or not np.isin(array, (0, 1)).all():
            raise InputError(f"{name} must be a small array of 0 and 1, in one or two dimensions")
        return array.astype(bool).tolist()
    if len(drawing) > MAX_TEXT:
        raise InputError(f"{name} is longer than the limit of {MAX_TEXT:,} characters")
    lines = [line for line in re.split(r"[/\r\n]", drawing) if not re.fullmatch(r"[-+=|\s\ufeff]*", line)]
    rows = [re.sub(r"[\s,;|\[\]\ufeff]", "", line) for line in lines]
    for number, row in enumerate(rows, start=1):
        if odd := next((cell for cell in row if cell not in _FILLED + _EMPTY), None):
            raise InputError(f"row {number} of {name} has {odd!r}: write # for filled, and . for empty")
    return [[cell in _FILLED for cell in row] for row in rows if row]
