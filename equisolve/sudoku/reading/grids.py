"""Gathering rows into grids. Empty lines may divide grids, bands or rows, or nothing may."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import islice, takewhile

import numpy as np

from equisolve.errors import InputError
from equisolve.records import Record
from equisolve.sudoku.board.choice import ShapeChoice
from equisolve.sudoku.board.classic import Digits
from equisolve.sudoku.board.shapes import box_height
from equisolve.sudoku.exact.solutions import count_solutions
from equisolve.sudoku.reading.lines import Line
from equisolve.sudoku.reading.rows import BLANKS, Form, GridRow, Symbols, counts_up, numbers_of, read_row

PROPER = 2  # the `merit` of a puzzle with one solution
_STRAYS = 3  # lines without a reading, which show that no grid starts at the first
_LONGEST_RUN = 900  # lines, after which a run ends with its next whole grid


@dataclass(frozen=True, kw_only=True)
class GridRecord(Record):
    """A record whose cells have been read. ``regions`` has a jigsaw's label for each cell."""

    numbers: Digits
    regions: Sequence[str] = field(default=())


def read_run(lines: Iterator[Line], form: Form, choice: ShapeChoice) -> list[GridRow]:
    """The lines down to where their grids end. Only copies of the lines are read."""
    rows, used, gaps, has_cells = list[GridRow](), set[str](), list[int](), False
    for line in islice(copy(lines), 2 * _LONGEST_RUN):
        row = read_row(line, form)
        if row.kind == "other":
            break
        if form.height == 1 and row.kind == "cells":
            return [*rows, row]
        is_gap = row.kind == "gap" or (row.kind == "vague" and row.blanks == {""} and used and "" not in used)
        may_be_title = counts_up(line.tokens) or (row.error and rows and not rows[-1].error)
        if (is_gap or may_be_title or len(rows) >= _LONGEST_RUN) and split_grids(rows, form):
            return rows
        if is_gap and len(_definite(rows)) > form.height:
            break
        if is_gap:
            gaps.append(len(rows))
        used |= row.blanks if row.kind == "cells" else set()
        rows.append(row)
        has_cells = has_cells or bool(row.kind == "cells" and row.readings)
        if row.error and not has_cells and len(_definite(rows)) == _STRAYS:
            break
    if _definite(rows) and not has_cells:
        return rows[: rows.index(_definite(rows)[0]) + 1]  # the next line may start another form
    if gaps and len(_definite(rows)) > form.height and not split_grids(rows, form):
        return _to_first_end(rows, gaps, lines, form, choice)
    return rows


def _to_first_end(
    rows: list[GridRow], gaps: list[int], lines: Iterator[Line], form: Form, choice: ShapeChoice
) -> list[GridRow]:
    """Either a grid lacks rows and ends at the last gap, or it is whole and the next follows with no gap.

    The reading that gives the better puzzle wins. Failing that, the grid is whole if the next has its first
    gap in the same place, unless it has no solution and the rows after the last gap make whole grids.
    """
    whole = _first_grid(rows, form)
    below = (read_row(line, form) for line in islice(copy(lines), gaps[-1], gaps[-1] + 4 * form.height))
    after_gap = _first_grid(list(takewhile(lambda row: row.kind != "other", below)), form)
    merits = [merit(next(run_records(run, form, choice), None), choice) for run in (whole, after_gap)]
    if merits[0] != merits[1]:
        return whole if merits[0] > merits[1] else rows[: gaps[-1]]
    repeats = len(_definite(rows)) % form.height == len(_definite(rows[: gaps[0]]))
    is_whole = whole and repeats and (merits[0] or not split_grids(rows[gaps[-1] :], form))
    return whole if is_whole else rows[: gaps[-1]]


def _first_grid(rows: list[GridRow], form: Form) -> list[GridRow]:
    starts = (rows[:end] for end in range(form.height, len(rows) + 1))
    return next((start for start in starts if split_grids(start, form)), [])


def split_grids(run: list[GridRow], form: Form) -> list[list[GridRow]]:
    """A run's whole grids, if some reading of its vague lines and of a first line of titles allows it."""
    used = {blank for row in _definite(run) for blank in row.blanks}
    widest = max([form.width, *(len(row.line.tokens) for row in _definite(run))])
    rows = []
    for row in run:
        may_be_blank = len(row.line.tokens) <= widest and row.blanks <= (used or {""})
        if row.kind == "cells" or (row.kind == "vague" and may_be_blank):
            rows.append(row)
    titled = rows and (rows[0].error or counts_up(rows[0].line.tokens) or counts_up(rows[0].readings[0]))
    height, band = form.height, box_height(form.size)
    for padded in (rows, rows[1:]) if titled else (rows,):
        last = max((i for i, row in enumerate(padded) if row.kind == "cells"), default=0)
        body = padded[: (last // height + 1) * height]  # without a sheet's empty rows below the last grid
        vague = [i for i, row in enumerate(body) if row.kind == "vague"]
        readings = [body]
        if all((at - before) % band == 0 for before, at in enumerate(vague)):  # they divide bands
            readings.insert(0, _definite(body))
        if set(range(height, len(body), height + 1)) <= set(vague):  # they divide grids
            readings.insert(0, [row for i, row in enumerate(body) if i % (height + 1) != height])
        for kept in readings:
            if len(kept) % height == 0 and any(row.readings for row in _definite(kept)):
                return [kept[first : first + height] for first in range(0, len(kept), height)]
    return []


def run_records(run: list[GridRow], form: Form, choice: ShapeChoice) -> Iterator[Record]:
    """A record for each of a run's grids, or else for what is wrong with it."""
    grids, rows = split_grids(run, form), _definite(run)
    if grids:
        yield from (_record(grid, form, choice) for grid in grids)
    elif any(row.readings for row in rows):
        problem = (
            f"a grid has {form.height} rows, and this has {len(rows)}, up to line {rows[-1].line.number}"
        )
        if form.jigsaw:
            problem += "; a jigsaw has its clues, and below them its regions"
        elif any(row.kind == "vague" for row in run):
            problem += "; if an empty line is a row of blanks, write them as dots"
        yield Record(rows[0].line.place, error=problem)
    else:
        whole = f"not {form.height * form.width}"
        for row in rows:
            yield Record(row.line.place, error=str(row.error).replace(f"not {form.width}", whole))


def has_labels(rows: list[GridRow], form: Form) -> bool:
    """Whether each row is its number, and then a token for each cell."""
    for row in rows:
        tokens = row.line.tokens
        groups = [form.cells(token) or [] for token in tokens[1 : form.width + 1]]
        if list(map(len, groups)) != [1] * form.width or any(tokens[form.width + 1 :]):
            return False
    return any(row.line.tokens[form.width] for row in rows) and counts_up(
        [row.line.tokens[0] for row in rows]
    )


def _definite(rows: list[GridRow]) -> list[GridRow]:
    return [row for row in rows if row.kind == "cells"]


def _record(rows: list[GridRow], form: Form, choice: ShapeChoice) -> Record:
    place, definite = rows[0].line.place, _definite(rows)
    for index, row in enumerate(rows):
        if row.error or len(row.readings[0]) not in form.lengths(index):
            return Record(
                row.line.place, error=row.error or f"{len(row.readings[0])} cells, not {form.width}"
            )
    doubtful = [row for row in definite if row.spare or row.readings[0] != row.readings[-1]]
    if has_labels(rows, form):
        readings = [[[token.upper() for token in row.line.tokens[1 : form.width + 1]] for row in rows]]
    elif len(doubtful) == len(definite):
        readings = [[row.readings[side] for row in rows] for side in (0, -1)]
    elif doubtful and any(row.spare or row.line.tokens[-1] for row in definite):
        readings = []
    else:  # a row that fills the first column shows that the last is padding
        readings = [[row.readings[0] for row in rows]]
    records, faults = [], []
    for reading in readings:
        try:
            records.append(_read(place, reading, form, choice))
        except InputError as error:
            faults.append(Record(place, error=str(error)))
    if len(records) == 2 and not np.array_equal(records[0].numbers, records[1].numbers):
        merits = [merit(record, choice) for record in records]
        records = [] if merits[0] == merits[1] else [records[np.argmax(merits)]]
    if records or faults:
        return [*records, *faults][0]
    problem = f"more than {form.width} cells, and no telling which is an id or a rating"
    return Record(doubtful[0].line.place, error=problem)


def _read(place: str, rows: list[Symbols], form: Form, choice: ShapeChoice) -> GridRecord:
    if form.inside is not None:
        rows = [_without_gaps(cells, mask, choice) for cells, mask in zip(rows, form.inside, strict=True)]
    symbols = [symbol for cells in rows for symbol in cells]
    clues = form.size**2 if form.jigsaw else len(symbols)
    regions = [symbol or "." for symbol in symbols[clues:]]
    return GridRecord(place, numbers=numbers_of(symbols[:clues], form.size), regions=regions)


def _without_gaps(cells: Symbols, inside: np.ndarray, choice: ShapeChoice) -> Symbols:
    if len(cells) == inside.sum():
        return cells
    for cell, is_inside in zip(cells, inside, strict=False):
        if not is_inside and cell not in BLANKS | {"0"}:
            name = choice.custom.name if choice.custom else "samurai"
            raise InputError(f"{cell!r} is in a gap of the shape {name}")
    return [cell for cell, is_inside in zip(cells, inside, strict=False) if is_inside]


def merit(record: Record | None, choice: ShapeChoice) -> int:
    """How likely a reading is to be what was meant: by whether it has no solution, several, or just one."""
    if not isinstance(record, GridRecord):
        return 0
    try:
        [tally] = count_solutions([choice.board(record.numbers, record.regions)], 2)
    except InputError:
        return 0
    return PROPER if tally.unique else min(tally.number, 1)
