"""Finding puzzles that are not plain 9×9 in a file's lines: as rows, or on one line.

A record's text is the cells' numbers, with spaces between them. A jigsaw's ends in a slash and its labels.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice, takewhile
from typing import NamedTuple

import numpy as np

from equisolve.errors import InputError
from equisolve.records.record import Record
from equisolve.sudoku.ahead import Ahead
from equisolve.sudoku.naming import Family
from equisolve.sudoku.shapes import MAX_SIZE, MIN_SIZE, Shape, samurai
from equisolve.sudoku.text import needs_size_above_nine, numbers_of, readings

_SIZES = range(MIN_SIZE, MAX_SIZE + 1)


class _Row(NamedTuple):
    number: int
    readings: list[list[str]]

    def of_length(self, *lengths: int) -> list[str] | None:
        return next((cells for cells in self.readings if len(cells) in lengths), None)


Rows = Callable[[], Iterator[_Row]]
Found = tuple[int, Record]
"""The number of a puzzle's last line, and its record."""


def sized_record(number: int, text: str, ahead: Ahead, chosen: Family) -> Record | None:
    """Return the puzzle that starts on this line and use up its other lines, or return None."""
    first = _Row(number, readings(text) + _long_fields(text, chosen))
    if not first.readings:
        return None

    def rows() -> Iterator[_Row]:
        return chain([first], (_Row(number, readings(text)) for number, text in ahead.filled()))

    known = chosen.shape if chosen.shape and not is_square(chosen.shape) else None
    for read in (_jigsaw,) if chosen.kind == "jigsaw" else (_outline,) if known else (_outline, _square):
        if found := read(rows, chosen):
            last, record = found
            ahead.skip_to(last)
            return record
    return None


def is_square(shape: Shape) -> bool:
    return len(shape.cells) == shape.size**2 and shape.cells.max() == shape.size - 1


def _long_fields(text: str, chosen: Family) -> list[list[str]]:
    """A puzzle among other fields, such as an id or its solution. One with a blank comes first."""
    fields = [
        field
        for field in re.split(r"[,;\t|]|\s(?=\S{16})|(?<=\S{16})\s", text)
        if len(field) >= (16 if chosen.size else 100)
    ]
    fields.sort(key=lambda field: not re.search(r"[._*?-]|(?<![12])0", field))
    return [cells for field in fields[:3] if field != text for cells in readings(field)]


def _record(rows: list[_Row], symbols: list[str], size: int, labels: list[str] | None = None) -> Found:
    try:
        text = " ".join([*map(str, numbers_of(symbols, size)), *(["/", *labels] if labels else [])])
    except InputError as error:
        return rows[-1].number, Record(f"line {rows[0].number}", error=str(error))
    return rows[-1].number, Record(f"line {rows[0].number}", text)


def _fault(rows: list[_Row], lengths: Sequence[tuple[int, ...]]) -> Found | None:
    """The first row of the wrong length, or else the lack of rows. Prose ends a grid."""
    for row, wanted in zip(rows, lengths, strict=False):
        if not row.of_length(*wanted):
            nearest = min(map(len, row.readings), key=lambda length: abs(length - wanted[0]), default=0)
            problem = (
                f"{nearest} cells, not {wanted[0]}" if nearest else f"expected a row of {wanted[0]} cells"
            )
            return rows[-1].number, Record(f"line {row.number}", error=problem)
    if len(rows) < len(lengths):
        problem = f"this grid needs {len(lengths)} rows, and has {len(rows)}, up to line {rows[-1].number}"
        return rows[-1].number, Record(f"line {rows[0].number}", error=problem)
    return None


def _symbols(rows: list[_Row], width: int) -> list[str]:
    return [symbol for row in rows for symbol in row.of_length(width) or ()]


def _square(rows: Rows, chosen: Family) -> Found | None:
    """Without a chosen size, the symbols must fit it, and a size above 9 needs a symbol above 9."""
    first = next(rows())
    widths = (len(cells) for cells in first.readings if len(cells) != 9 or _counts(cells[1:]))
    for width in dict.fromkeys(width for width in widths if MIN_SIZE <= width <= MAX_SIZE + 1):
        if found := _square_of_rows(list(islice(rows(), 3 * width)), width, chosen.size):
            return found
    for cells in first.readings:
        size = math.isqrt(len(cells))
        fits = size == chosen.size or (_fits(cells, size) and (size < 9 or needs_size_above_nine(cells)))
        if size * size == len(cells) and size in _SIZES and size != 9 and fits:
            return _record([first], cells, size)
    return None


def _square_of_rows(near: list[_Row], width: int, wanted: int | None) -> Found | None:
    alike = (row.of_length(width) or [] for row in near)
    run = list(takewhile(lambda cells: cells and (width > 9 or not needs_size_above_nine(cells)), alike))
    block, count, size = near[:width], len(run), width
    if count != width and not any(cells[-1] for cells in run):  # each row ends in a delimiter
        return None
    symbols = _symbols(block, width)
    if count >= width and _counts(symbols[1:width]) and _counts(symbols[width::width]):  # numbered both ways
        symbols, size = [symbol for cells in run[1:width] for symbol in cells[1:]], width - 1
    elif count > width and _counts(run[0]) and (symbols[0] == "0" or count == width + 1):  # numbered columns
        block, count = near[1 : width + 1], count - 1
        symbols = _symbols(block, width)
    if size == 9 or size not in _SIZES or wanted not in (None, 9, size):
        return None
    inner = [symbol for i, symbol in enumerate(symbols) if i > size and i % size]  # a 9×9 may have labels
    fits = needs_size_above_nine(inner) if size > 9 else count % width == 0 and _fits(symbols, size)
    if wanted == size or (fits and 4 * len(symbols) >= 3 * size * size):
        return _fault(block, [(width,)] * width) or _record(block, symbols, size)
    return None


def _counts(symbols: list[str]) -> bool:
    return any(symbols == [str(i + start) for i in range(len(symbols))] for start in (0, 1))


def _fits(symbols: list[str], size: int) -> bool:
    try:
        return any(numbers_of(symbols, size))
    except InputError:
        return False


def _outline(rows: Rows, chosen: Family) -> Found | None:
    """A shape with gaps, which are blanks or are left out. Without a chosen shape it can be a Samurai."""
    told = bool(chosen.shape and not is_square(chosen.shape))
    shape, first = chosen.shape if told and chosen.shape else samurai(), next(rows())
    inside = np.zeros(shape.cells.max(0) + 1, bool)
    inside[tuple(shape.cells.T)] = True
    if whole := first.of_length(inside.size, len(shape.cells)):
        block, parts, masks = [first], [whole], [inside.ravel()]
    elif first.of_length(inside.shape[1], inside[0].sum()) and (told or not chosen.size):
        block, masks = list(islice(rows(), len(inside))), list(inside)
        lengths = [(len(mask), int(mask.sum()), int(mask.nonzero()[0].max(initial=0)) + 1) for mask in masks]
        if fault := _fault(block, lengths):
            return fault if told else None
        parts = [row.of_length(*wanted) or [] for row, wanted in zip(block, lengths, strict=True)]
    else:
        return None
    symbols, outside = list[str](), list[str]()
    for cells, mask in zip(parts, masks, strict=True):
        for place, symbol in enumerate(cells):
            (symbols if len(cells) == mask.sum() or mask[place] else outside).append(symbol)
    if stray := next((symbol for symbol in outside if symbol.strip("0xX._*?-")), None):
        error = f"{stray!r} is in a gap of the shape {shape.name}"
        return (block[-1].number, Record(f"line {first.number}", error=error)) if told else None
    return _record(block, symbols, shape.size) if told or _fits(symbols, shape.size) else None


def _jigsaw(rows: Rows, chosen: Family) -> Found | None:
    """The clues and then the regions: as two squares of rows, as two lines, or on one."""
    sizes, near = [chosen.size] if chosen.size else _SIZES, list(islice(rows(), 2 * MAX_SIZE))
    fault = None
    for size in sizes:
        for count in (1, 2 * size, 2):
            width = 2 * size * size // count
            if near[0].of_length(width):
                if not (found := _fault(near[:count], [(width,)] * count)):
                    symbols = [symbol.upper() for symbol in _symbols(near[:count], width)]
                    return _record(
                        near[:count], symbols[: size * size], size, [s or "." for s in symbols[size * size :]]
                    )
                fault = found
    if fault and fault[1].error:
        return fault[0], Record(
            fault[1].place, error=f"{fault[1].error}; a jigsaw has its clues, and below them its regions"
        )
    return None
