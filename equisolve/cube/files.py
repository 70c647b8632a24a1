"""Many cubes in one text, CSV, TSV or JSON file."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from equisolve.cube.notation import is_turn
from equisolve.cube.text import cubie_stickers, is_facelets, net_rows, resembles_cube, symbols, tolerance
from equisolve.errors import InputError
from equisolve.puzzles.notation.events import EventLayout, is_multi_blind
from equisolve.puzzles.notation.grammar import normalise
from equisolve.records import Record
from equisolve.records.record import GOALS, Lines, flatten

_MAX_AHEAD = 10_000  # lines within which a cube that takes several must end


class CubeLayout(EventLayout):
    """A cube may also take several lines: one for each face, one for each row of a face, or a net."""

    def __init__(self, size: int = 3) -> None:
        self.size, self.event = size, f"cube{size}"

    def records(self, lines: Lines, name: str) -> Iterator[Record]:
        blocks: dict[str, str] = {}
        for record in super().records(_joined(lines, blocks, self.size), name):
            try:
                if record.place in blocks:
                    yield replace(record, text=blocks.pop(record.place))
                else:
                    yield from self._cubes(record)
            except InputError as error:
                yield replace(record, error=str(error))

    def _cubes(self, record: Record) -> list[Record]:
        """What a row's other fields make of its cube."""
        for column in GOALS:
            refuse_goal(record, column, self.size)
        if self.size == 3 and not record.text and record.fields.keys() & {"cp", "co", "ep", "eo"}:
            facelets = "".join(cubie_stickers(record.fields))
            return [replace(record, text=facelets, column="facelets", error=None)]
        if record.error:
            return [record]
        if is_multi_blind(record):
            parts = filter(normalise, re.split(r"[\n|]|\\n", record.text))
            return [replace(record, text=part) for part in parts] or [record]
        text = record.text.strip()
        is_one = "\n" not in text or any(record.labels) or re.search("//|#", text)
        if not is_one and not is_facelets(normalise(text), self.size):
            raise InputError("its lines may be several scrambles; give each a row, or join them")
        return [record]

    def is_one(self, items: list[Any]) -> bool:
        rows = [symbols(flatten(item), self.size) for item in items[: 6 * self.size**2 + 1]]
        shapes = [*_shapes(self.size), [1] * 6 * self.size**2]
        return any(_is_block(rows, shape, self.size) for shape in shapes)

    def pick(self, cells: list[str]) -> str | None:
        """The cube among a row's cells: its facelets, or else its one scramble."""
        whole, size = " ".join(cells), self.size
        packed = (len(word) == 6 * size**2 and is_facelets(word, size) for word in whole.split())
        if len(cells) == 1 and any(packed):
            cells = whole.split()  # fields that only spaces divide
        long = [cell for cell in cells if len(symbols(cell, size)) > 3 * size**2]
        facelets = [cell for cell in long if is_facelets(normalise(cell), size)]
        are_turns = all(is_turn(normalise(cell), size) for cell in cells)
        if cells and (are_turns or (not facelets and is_facelets(normalise(whole), size))):
            return whole
        candidates = facelets or [cell for cell in cells if resembles_cube(cell, size)]
        if len(candidates) > 1:
            raise InputError(
                f"{len(candidates)} fields could be the cube; "
                f"add a header that names one facelets or scramble"
            )
        return candidates[0] if candidates else None


def refuse_goal(record: Record, column: str, size: int = 3) -> None:
    """Raise `InputError` if the column has the facelets of a cube that is not solved."""
    text = normalise(flatten(record.fields.get(column, "")))
    if text and is_facelets(text, size):
        stickers = symbols(text, size)
        if any(sticker != stickers[i - i % size**2] for i, sticker in enumerate(stickers)):
            raise InputError(f"its {column} is not the solved cube; remove that field, and give --goal")


def _shapes(size: int) -> list[list[int]]:
    """The number of symbols on each line of a cube that takes several."""
    return [[size**2] * 6, net_rows(size), [size] * (6 * size)]


def _joined(lines: Lines, blocks: dict[str, str], size: int) -> Lines:
    """Puts a cube of several lines on the first of them, and keeps its own text in ``blocks``."""
    shapes = _shapes(size)
    ahead: deque[tuple[int, str, list[str]]] = deque()
    rows: list[list[str]] = []  # the symbols of those lines ahead that have any
    while True:
        while len(rows) < 6 * size and len(ahead) < _MAX_AHEAD and (line := next(lines, None)):
            ahead.append((*line, symbols(normalise(line[1][: 200 + 8 * size**2]), size)))
            rows += filter(None, [ahead[-1][2]])
        if not ahead:
            return
        number, text, first = ahead.popleft()
        fitting = (shape for shape in shapes if _is_block(rows[: len(shape)], shape, size))
        if first and (shape := next(fitting, None)):
            block, left = [text], len(shape) - 1
            while left:
                _, more, found = ahead.popleft()
                block, left = [*block, more], left - bool(found)
            blocks[f"line {number}"] = "\n".join(block)
            text, rows = "".join(chain(*rows[: len(shape)])), rows[len(shape) :]
            ahead.extendleft((number + i, "", []) for i in range(len(block) - 1, 0, -1))
        elif first:
            del rows[0]
        yield number, text


def _is_block(rows: list[list[str]], shape: list[int], size: int) -> bool:
    """A cube with a few stickers wrong, missing or spare is still one cube, not a scramble on each line."""
    miscounted = sum(abs(len(row) - count) for row, count in zip(rows, shape, strict=False))
    if len(rows) != len(shape) or miscounted > 1:
        return False
    counts = Counter(symbol.upper() for symbol in chain(*rows))
    colours = dict(counts.most_common(6))
    mixes_digits = len({symbol.isdigit() for symbol in colours}) > 1
    faults = sum(abs(count - size**2 * (symbol in colours)) for symbol, count in counts.items())
    return len(colours) == 6 and "'" not in counts and not mixes_digits and faults <= tolerance(size)
