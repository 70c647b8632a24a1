"""Telling a puzzle's size, and whether it takes one line or several, from the lines that it starts with."""

import math
from collections.abc import Iterable, Iterator
from copy import copy
from itertools import islice

from equisolve.sudoku.board.choice import ShapeChoice
from equisolve.sudoku.board.shapes import MAX_SIZE, MIN_SIZE, Shape, samurai
from equisolve.sudoku.reading.grids import PROPER, has_labels, merit, read_run, run_records, split_grids
from equisolve.sudoku.reading.lines import Line
from equisolve.sudoku.reading.rows import BLANKS, Form, GridRow, counts_up, read_row, symbol_count

_SIZES = (4, 6, 8, 9, 12, 16)  # that are looked for in a wider sheet
_FARTHEST = 400  # lines among which the first with cells is looked for


def find_form(lines: Iterator[Line], choice: ShapeChoice) -> tuple[Form, list[GridRow]]:
    """The form of the puzzles that start at these lines, and their rows. Only copies of the lines are read.

    It is that of the chosen shape, or of a 9×9, unless the lines plainly have another size.
    """
    first, jigsaw = next(_filled(lines), Line(0, "")), choice.kind == "jigsaw"
    usual = _shape_forms(choice.custom) if choice.custom else _square_forms(choice.size or 9, jigsaw)
    count = symbol_count(first, usual[-1])
    nearest = min(usual, key=lambda form: abs(form.width - count))
    if choice.size not in (None, 9) and read_row(first, nearest).readings:
        return nearest, read_run(lines, nearest, choice)
    padded = None if choice.custom or jigsaw else _in_wider_sheet(lines, first, choice)
    if padded:
        return padded
    damaged = []
    for form in _candidates(first, jigsaw):
        run = read_run(lines, form, choice)
        grids = split_grids(run, form)
        if (form.width == 81 and not jigsaw) or (grids and _is_likely(form, grids[0])):
            return form, run
        rows = [row for row in run if row.kind == "cells"]
        if (form.size > 9 or jigsaw or len(rows) <= form.height + 1) and _is_likely(form, rows):
            damaged.append((form, run))
    return damaged[0] if damaged else (nearest, read_run(lines, nearest, choice))


def _filled(lines: Iterator[Line]) -> Iterator[Line]:
    return (line for line in islice(copy(lines), _FARTHEST) if not (line.is_gap or line.is_rule))


def _in_wider_sheet(
    lines: Iterator[Line], first: Line, choice: ShapeChoice
) -> tuple[Form, list[GridRow]] | None:
    """A grid that empty fields pad. If it is no proper puzzle, they might be the blanks of a larger one."""
    width, doubtful = len(first.fields or ()), None
    for size in (size for size in _SIZES if size < width < 81 and choice.size in (None, size)):
        if _filled_columns(islice(_filled(lines), size - 1)) > size:
            continue
        form = Form(size, size, size)
        run = read_run(lines, form, choice)
        grid = next(iter(split_grids(run, form)), [])
        if not _is_likely(form, grid) or _filled_columns(row.line for row in grid) > size:
            continue
        is_evident = choice.size or not any("" in row.blanks for row in grid) or (size == 9 and not doubtful)
        if is_evident or merit(next(run_records(run, form, choice)), choice) == PROPER:
            return form, run
        if not doubtful and size + 1 < width <= len(run):
            error = f"this may be a {size}×{size} with padding, or a larger grid; give its size with --shape"
            doubtful = form, [row._replace(error=error) if row is grid[-1] else row for row in run]
    return doubtful


def _filled_columns(lines: Iterable[Line]) -> int:
    """The number of columns from the first that has a token to the last."""
    columns = [column for line in lines for column, token in enumerate(line.tokens) if token]
    return max(columns) - min(columns) + 1 if columns else 0


def _square_forms(size: int, jigsaw: bool) -> list[Form]:
    """A jigsaw's clues and regions may also be on two lines."""
    cells = 2 * size * size if jigsaw else size * size
    heights = (1, 2, 2 * size) if jigsaw else (1, size)
    return [Form(size, height, cells // height, jigsaw) for height in heights]


def _shape_forms(shape: Shape) -> list[Form]:
    masks = (shape._inside.reshape(1, -1), shape._inside)
    return [Form(shape.size, len(mask), mask.shape[1], inside=None if mask.all() else mask) for mask in masks]


def _candidates(first: Line, jigsaw: bool) -> Iterator[Form]:
    """The forms that a first line could start, the likeliest first."""
    tokens, longest = first.tokens, max(first.parts, key=lambda part: len("".join(part)), default=[])
    lengths = [len(tokens), sum(len(token) or 1 for token in tokens), len(longest), len("".join(longest))]
    lengths.sort(key=lambda length: length not in (9, 81))
    if counts_up(tokens):  # it may number the columns
        lengths.insert(0, len(list(filter(None, tokens))))
    if tokens and not tokens[-1]:  # each row may end in a few delimiters
        lengths += [len(tokens[:-padding]) for padding in (1, 2, 3)]
    for length in dict.fromkeys(lengths):
        for size in dict.fromkeys([length, math.isqrt(length), math.isqrt(length // 2)]):
            if MIN_SIZE <= size <= MAX_SIZE:
                yield from (form for form in _square_forms(size, jigsaw) if form.width == length)
        if length in (18, 21, 369, 441) and not jigsaw:
            yield _shape_forms(samurai())[length < 369]


def _is_likely(form: Form, rows: list[GridRow]) -> bool:
    """Most rows must fit the form, and their symbols its size. A size above 9 needs a symbol above 9."""
    fitting = [
        row for row in rows[: form.height] if row.readings and (not row.spare or has_labels(rows, form))
    ]
    if 4 * len(fitting) < 3 * form.height:
        return False
    labels = int(form.height > 1)  # a 9×9 may have letters above and beside it
    symbols = {cell for row in fitting[labels:] for cell in row.readings[-1][labels:]} - BLANKS
    largest = max((int(symbol) if symbol.isdigit() else 10 for symbol in symbols), default=0)
    return form.jigsaw or (largest > 9 if form.size > 9 else largest <= form.size)
