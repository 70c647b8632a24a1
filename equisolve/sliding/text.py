"""Boards as people write them."""

import math
import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from equisolve.errors import InputError
from equisolve.records import Layout, Record
from equisolve.records.record import Lines, is_skipped
from equisolve.sliding.puzzle import MAX_SIDE, MIN_SIDE

_SEPARATORS = re.compile(r"[\s,;/|\[\](){}\"']+")
_BLANK = re.compile(r"_+|[.*xX-]")
_TILE = re.compile(rf"[0-9]{{1,3}}|{_BLANK.pattern}")
_COUNTS = {side**2 for side in range(MIN_SIDE, MAX_SIDE + 1)}


def parse_board(text: str) -> np.ndarray:
    """The tile in each cell, with 0 for the blank, which may also be a mark or the number of cells."""
    if not isinstance(text, str):
        raise InputError(f"a board is text, not {type(text).__name__}")
    words = _words(text)
    if stray := next((word for word in words if not _TILE.fullmatch(word)), None):
        raise InputError(f"{stray[:20]!r} is not a tile; write numbers, with 0 or _ for the blank")
    if len(words) - 1 in _COUNTS:
        raise InputError(
            f"found {len(words)} cells; if the first is the row's number, put a tab or a comma after it alone"
        )
    if len(words) not in _COUNTS:
        raise InputError(
            f"found {len(words)} cells; a board has 9, 16, 25 and so on up to {MAX_SIDE**2}, with the blank"
        )
    tiles = [0 if _BLANK.fullmatch(word) else int(word) for word in words]
    tiles = tiles if 0 in tiles else [tile * (tile != len(tiles)) for tile in tiles]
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


def _words(text: str) -> list[str]:
    return [word for word in _SEPARATORS.split(text) if word]


def _is_board(text: str) -> bool:
    return len(words := _words(text)) >= min(_COUNTS) and all(map(_TILE.fullmatch, words))


class BoardLayout(Layout):
    """A board is one line, one cell of a table, one JSON item, or a grid with a row on each line."""

    columns = ("tiles", "board", "state", "puzzle")
    missing = "no boards: expected the tiles of one on each line, or a column named tiles"

    def scan(self, lines: Lines) -> Iterator[Record]:
        return super().scan(_joined_grids(lines))

    def pick(self, cells: list[str]) -> str | None:
        if len(boards := [cell for cell in cells if _is_board(cell)]) > 1:
            raise InputError("several cells could be the board; add a header with a column named tiles")
        if len(boards) == 1:
            return boards[0]
        return " ".join(cells) if _is_board(" ".join(cells)) else None


def _joined_grids(lines: Lines) -> Lines:
    """Put each n lines of n tiles on one line, so that a grid is one record."""
    for side, run in groupby(lines, lambda line: _row_length(line[1])):
        rows: list[tuple[int, str]] = []
        for line in run:
            rows.append(line)
            if len(rows) >= side:
                yield rows[0][0], " ".join(_words(" ".join(text for _, text in rows))) if side else line[1]
                rows = []
        if rows:
            yield rows[0][0], " ".join(_words(" ".join(text for _, text in rows)))


def _row_length(line: str) -> int:
    """The number of tiles on a line that is one row of a grid, or else 0."""
    words = [] if is_skipped(line) else _words(line)
    if not MIN_SIDE <= len(words) <= MAX_SIDE or not all(map(_TILE.fullmatch, words)):
        return 0
    return len(words)
