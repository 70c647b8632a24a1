"""Many boards in one text, CSV, TSV or JSON file."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np

from equisolve.errors import InputError
from equisolve.records import Layout, Record
from equisolve.records.record import GOALS, Lines, Title
from equisolve.sliding.puzzle import MAX_SIDE
from equisolve.sliding.text import COMMENT, COUNTS, TILE, parse_board, split_rows, split_words, to_tiles

_NAME_OR_TIME = re.compile(
    r"\A\s*(?:[0-9]+[.:)]|[A-Za-z][A-Za-z_-]*[0-9]+:?)\s|\s[0-9]+\.[0-9]*[1-9][0-9]*\Z"
)
_GOAL = re.compile(r"\W*(?:goal|target)(?:[ _](?:state|board))?(?![a-z])[\s:=]*([^a-wyz]*)", re.IGNORECASE)
_SHAPE = re.compile(r"(?<![0-9])(?<![0-9] )[0-9]{1,2} ?[x×] ?[0-9]{1,2}(?![0-9]| [0-9])")
_SIDES = ("width", "height", "rows", "cols", "columns")
_SIDE = re.compile(rf"\b({'|'.join(_SIDES)}) ?[:=] ?([0-9]+)")
_SHAPES = ("size", "shape", "dimensions")
_AHEAD = 100  # lines of a list that decide together where its tiles are


class BoardLayout(Layout):
    """A board is one line, one cell of a table, one JSON item, or a grid with a row on each line."""

    columns = ("tiles", "board", "state", "puzzle", "start", "initial_state")
    missing = "no boards: expected the tiles of one on each line, or a column named tiles"
    remark = re.compile(r"\W*(board|puzzle|instance|problem|case)\W*[0-9]+\W*", re.IGNORECASE)

    def records(self, lines: Lines, name: str) -> Iterator[Record]:
        for record in super().records(lines, name):
            listed = record.fields.get(record.column or "")
            yield replace(record, text=_as_text(listed)) if isinstance(listed, list) else record

    def scan(self, lines: Lines) -> Iterator[Record]:
        goals: list[str] = []
        records, titled = super().scan(_without_goals(_joined_grids(lines), goals)), dict[str, str]()
        while batch := list(islice(records, _AHEAD)):
            for record in _trimmed(batch):
                cells = list(filter(None, record.fields.values())) or [record.text]
                if len(cells) == 1 and not _is_board(cells[0]) and _stated_size(cells[0]):
                    titled |= _stated_size(cells[0])
                    yield Title(record.place, cells[0])
                    continue
                stated = titled | _stated_size(",".join(record.labels))
                if goals:
                    stated["goal"] = goals[0]
                yield replace(record, fields={**stated, **record.fields})

    def is_one(self, items: list[Any]) -> bool:
        rows = [split_words(_as_text(item)) for item in items[:1000]]
        words = list(chain(*rows))
        if not words or not all(map(TILE.fullmatch, words)):
            return False
        return max(map(len, rows)) < min(COUNTS) or len(set(words)) == len(words)

    def pick(self, cells: list[str]) -> str | None:
        cells = [_NAME_OR_TIME.sub("", cell) for cell in cells]
        if len(boards := [cell for cell in cells if _is_board(cell)]) > 1:
            raise InputError("several cells could be the board; add a header with a column named tiles")
        if len(boards) == 1:
            return boards[0]
        return ";".join(cells) if _is_board(";".join(cells)) else None


def check_statements(record: Record, goal: np.ndarray) -> None:
    """Raise `InputError` if a record's row or file gives its board another shape, or another goal."""
    side = math.isqrt(len(goal))
    for key in (*_SIDES, *_SHAPES):
        numbers = list(map(int, re.findall(r"(?<![.0-9])[0-9]{1,9}", str(record.fields.get(key, "")))))
        is_shape = len(numbers) == 2 and math.prod(numbers) == len(goal)
        applies = len(numbers) == 1 if key in _SIDES else is_shape
        if applies and numbers[0] != side:
            stated = "x".join(map(str, numbers))
            raise InputError(
                f"its {key} is {stated}, but boards are square, and its tiles make {side}x{side}"
            )
    for key in (*GOALS, "solution_state"):
        text = _as_text(record.fields.get(key, ""))
        if _is_board(text) and not np.array_equal(parse_board(text), goal):
            raise InputError(
                f"its {key} is not the one being solved for: the tiles in order, with the blank "
                f"{'last, or first with --blank-first' if goal[0] else 'first'}"
            )


def _stated_size(text: str) -> dict[str, str]:
    """What a title such as "2x8" or "width: 8" says, as fields."""
    shape = _SHAPE.search(text.lower())
    return dict(_SIDE.findall(text.lower())) | ({"shape": shape[0]} if shape else {})


def _as_text(value: Any) -> str:
    """A list in JSON keeps its brackets, which mark its rows."""
    return json.dumps(value) if isinstance(value, list) else str(value)


def _is_board(text: str) -> bool:
    """Whether a text is an attempt at a board. One with marked rows may be too small."""
    words = split_words(text)
    return len(words) >= (4 if " / " in text else min(COUNTS)) and all(map(TILE.fullmatch, words))


def _without_goals(lines: Lines, goals: list[str]) -> Lines:
    """Moves the board that stands after the word "goal" to ``goals``."""
    awaited = False
    for number, line in lines:
        label = _GOAL.fullmatch(line)
        board = label[1] if label else line
        if (label or awaited) and _is_board(board):
            if goals and split_words(board) != split_words(goals[0]):
                raise InputError(f"line {number}: the file states a second goal, and one run has one")
            goals[:], awaited = [board], False
        elif label and not split_words(board):
            awaited = True
        else:
            yield number, line


def _joined_grids(lines: Lines) -> Lines:
    """Put each grid on one line, with a slash between its rows, so that it is one record."""
    held: list[tuple[int, str]] = []
    rows: list[list[str]] = []
    after_gap = False
    for number, line in chain(lines, [(0, "end")]):
        words = split_words(COMMENT.sub("", line))
        is_gap = not re.search(r"\w", "".join(words)) and not _GOAL.fullmatch(line)
        is_row = not is_gap and bool(words) and all(map(TILE.fullmatch, words)) and line.count('"') % 2 == 0
        if rows and is_gap and not _stated_size(line):
            after_gap = True
            continue
        if rows and not (is_row and _continues(rows, words, after_gap=after_gap)):
            yield held[0] if len(rows) == 1 else (held[0][0], _grid_text(rows))
            held, rows = [], []
        if is_row:
            held.append((number, line))
            rows.append(words)
        elif number:
            yield number, line.strip('"#/ ') if is_gap and _stated_size(line) else line
        after_gap = False


def _continues(rows: list[list[str]], words: list[str], *, after_gap: bool) -> bool:
    """Whether a line is a grid's next row. Another board would repeat the tiles above it."""
    width = len(rows[-1])
    if len(rows) == 1 and width <= 2:  # perhaps a line with the board's size
        return len(words) > 1
    if len(words) == 1 or (max(width, len(words)) > MAX_SIDE and width != len(words)):
        return False
    has_room = sum(len(row) == width for row in rows) < width <= MAX_SIDE
    repeated = set(words).intersection(chain(*(row for row in rows if len(row) >= min(width, 3))))
    return 2 * len(repeated) < len(words) or (has_room and len(words) == width and not after_gap)


def _grid_text(rows: list[list[str]]) -> str:
    """A line above the board may give its side, or its numbers of rows and columns."""
    size, words = rows[0], list(chain(*rows[1:]))
    is_shape = len(size) == 2 < len(rows[1]) and "".join(size).isdigit()
    if len(size) == 1:
        rows = rows[1:]
    elif is_shape and int(size[0]) * int(size[1]) == len(words):
        width = len(rows[1]) if len(rows) > 2 else int(size[1])
        rows = [words[start : start + width] for start in range(0, len(words), width)]
    return " / ".join(map(" ".join, rows))


def _trimmed(records: list[Record]) -> Iterator[Record]:
    """Drops the numbers around the tiles, such as Korf's id before them and optimal length after.

    The tiles are the span that is a permutation in most of the lines of the same length.
    """
    spans = [_spans(record) for record in records]
    votes = Counter(chain(*spans))
    for record, own in zip(records, spans, strict=True):
        best = [span for span in own if votes[span] == max(votes[other] for other in own)]
        if len(best) == 1:
            _, start, stop = best[0]
            yield replace(record, text=" ".join(split_words(record.text)[start:stop]))
        elif best:
            problem = (
                f"several boards fit its {best[0][0]} numbers; mark the rows, or give the tiles a column"
            )
            yield replace(record, error=problem)
        else:
            yield record


def _spans(record: Record) -> list[tuple[int, int, int]]:
    """Each run of a plain list's numbers that could be a board, square or not, as (numbers, start, stop)."""
    if record.fields or not _is_board(record.text) or len(rows := split_rows(record.text)) > 1:
        return []
    words, cells = rows[0], math.isqrt(len(rows[0])) ** 2
    if not 0 < len(words) - cells <= 4:
        return []
    spans = [(0, cells), (1, cells + 1)]
    if any(len(words) % width == 0 for width in range(2, MAX_SIDE)):
        spans.append((0, len(words)))
    return [(len(words), a, b) for a, b in spans if sorted(to_tiles(words[a:b])) == list(range(b - a))]
