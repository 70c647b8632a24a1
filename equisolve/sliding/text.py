"""Boards as people write them."""

import math
import re
import unicodedata
from itertools import chain

import numpy as np

from equisolve.errors import InputError
from equisolve.sliding.puzzle import MAX_SIDE, MIN_SIDE

_SEPARATORS = re.compile(r"[\s,;/|\[\](){}\"'\u2500-\u257f]+")
_ROW_MARKS = (r"[/\n\r\])}]", ";", r"\|", ",", "\t")  # the first that a board has may end its rows
_BLANK = re.compile(r"_+|[.*xX-]")
TILE = re.compile(rf"[0-9]{{1,15}}|{_BLANK.pattern}")
COMMENT = re.compile(r"(?:#|//).*")
COUNTS = {side**2 for side in range(MIN_SIDE, MAX_SIDE + 1)}


def parse_board(text: str) -> np.ndarray:
    """The tile in each cell, with 0 for the blank, which may also be a mark or the number of cells."""
    if not isinstance(text, str):
        raise InputError(f"a board is text, not {type(text).__name__}")
    rows = split_rows(COMMENT.sub("", text))
    words = list(chain(*rows))
    if stray := next((word for word in words if not TILE.fullmatch(word)), None):
        raise InputError(f"{stray[:20]!r} is not a tile; write numbers, with 0 or _ for the blank")
    widths = [len(row) for row in rows]
    if len(set(widths)) > 1:
        listed = ", ".join(map(str, widths[:10]))
        raise InputError(f"the rows have {listed} cells; make them equal, with 0 or _ for the blank")
    if len(rows) > 1 and len(rows) != widths[0]:
        height, width = len(rows), widths[0]
        raise InputError(
            f"the board is {height}x{width} ({height} rows of {width}), and boards must be square"
        )
    if len(words) - 1 in COUNTS:
        raise InputError(
            f"found {len(words)} cells; if the first is the row's number, put a tab or a comma after it alone"
        )
    if len(words) not in COUNTS:
        raise InputError(
            f"found {len(words)} cells; a board has 9, 16, 25 and so on up to {MAX_SIDE**2}, with the blank"
        )
    tiles = to_tiles(words)
    if missing := set(range(len(tiles))) - set(tiles):
        extra = next(tile for tile in tiles if tiles.count(tile) > 1 or tile >= len(tiles))
        fault = "is too large" if extra >= len(tiles) else "appears twice"
        raise InputError(f"{_name(extra)} {fault}, and {_name(min(missing))} is missing")
    return np.array(tiles)


def draw_board(board: np.ndarray) -> str:
    """The board as a grid, with a dot for the blank."""
    rows = board.reshape(math.isqrt(len(board)), -1)
    return "\n".join(" ".join(f"{tile or '.':>2}" for tile in row) for row in rows)


def _name(tile: int) -> str:
    return f"tile {tile}" if tile else "the blank"


def split_words(text: str) -> list[str]:
    words = _SEPARATORS.split(unicodedata.normalize("NFKC", text))
    return [re.sub(r"(?<=[0-9])\.0+$", "", word) if "." in word else word for word in words if word]


def split_rows(text: str) -> list[list[str]]:
    """A board's words, in one row unless it marks several."""
    for mark in _ROW_MARKS:
        rows = [words for part in re.split(mark, text) if (words := split_words(part))]
        if len(rows) > 1 and max(map(len, rows)) > 1:
            return rows
    return [split_words(text)]


def to_tiles(words: list[str]) -> list[int]:
    tiles = [0 if _BLANK.fullmatch(word) else int(word) for word in words]
    return tiles if 0 in tiles else [tile * (tile != len(tiles)) for tile in tiles]
