"""The one scanner of text: it finds the puzzles among the lines, and the notes that state their rules."""

import re
from collections import deque
from collections.abc import Iterator
from copy import copy
from dataclasses import replace
from itertools import islice, tee

import numpy as np

from equisolve.records.record import Lines, Record, Title
from equisolve.records.tables import DELIMITERS, headers, table_records
from equisolve.sudoku.board.choice import ShapeChoice
from equisolve.sudoku.reading.exports import read_pencil_marks
from equisolve.sudoku.reading.forms import find_form
from equisolve.sudoku.reading.grids import GridRecord, run_records
from equisolve.sudoku.reading.lines import Line
from equisolve.sudoku.reading.variants import is_region_map, names_variant, states_other_rules

COLUMNS = (
    *("puzzle", "quizzes", "quiz", "question", "problem", "initial_board", "initial_grid", "start_board"),
    *("sudoku", "grid", "board", "givens", "input", "initial", "unsolved"),
)
_SECTION = re.compile(r"[\s\"]*\[([A-Za-z ]{1,40})\][\s\",;]*")
_PROGRESS = ("state", "solution", "pencilmarks", "colours")  # the sections of a .sdk file that are skipped
_REGIONS = "a map of regions follows the clues: for a jigsaw, choose that shape, as with --shape jigsaw"


def plain_grid(place: str, text: str) -> GridRecord | None:
    """The quick way to read the commonest text, which is 81 digits or dots."""
    if len(text) != 81 or not text.isascii() or not (digits := text.replace(".", "0")).isdigit():
        return None
    return GridRecord(place, text, numbers=np.frombuffer(digits.encode(), np.uint8) - np.uint8(ord("0")))


class Scanner:
    """Reads puzzles from lines, in flat memory. Below a header, it gives the table's rows as they are.

    A note that names a variant becomes a field of the puzzles below it, down to the next such note. It also
    holds for the puzzle above if it lists rules, or if no puzzle follows. So the last record is held back.

    Args:
        lines: The numbered lines.
        choice: What is known of the puzzles' shape.
        strays: Whether a few stray symbols above the first puzzle are an error, and not a title.
    """

    def __init__(self, lines: Lines, choice: ShapeChoice, *, strays: bool = False) -> None:
        [self._lines] = tee((Line(*line) for line in lines), 1)
        self._choice, self._strays = choice, strays
        self._takes_plain = choice.kind != "jigsaw" and choice.size in (None, 9) and not choice.custom
        self._held: Record | None = None
        self._notes: dict[str, str] = {}  # for the puzzles to come
        self._fresh: dict[str, str] = {}  # those since the last puzzle
        self._titles: set[str] = set()
        self._last_height = 0  # of the last puzzle
        self._has_rows = False  # whether any puzzle took several lines, as in a document with notes

    def records(self) -> Iterator[Record]:
        wanted = True
        while line := next(copy(self._lines), None):
            section = _SECTION.fullmatch(line.text)
            if section:
                wanted = section[1].lower() not in _PROGRESS
            if wanted and self._takes_plain and (record := plain_grid(line.place, line.text)):
                self._skip(1)
                self._last_height = 1
                yield from self._hold(record)
            elif section or line.is_gap or not wanted:
                self._skip(1)
                self._note(line)
            else:
                yield from self._read(line)
        if self._held:
            yield _noted(self._held, self._fresh)

    def _read(self, line: Line) -> Iterator[Record]:
        marks = self._takes_plain and read_pencil_marks(copy(self._lines))
        if marks:
            record, last = marks
            self._last_height = last.number + 1 - line.number
            self._skip(self._last_height)
            yield from self._hold(record)
            return
        form, run = find_form(self._lines, self._choice)
        if not run:
            yield from self._prose(line)
            return
        self._skip(len(run))
        rows = [row for row in run if row.kind == "cells"]
        is_puzzle = any(row.readings or form.height == 1 for row in rows)
        notes = {_key(row.line): row.line.text for row in rows if names_variant(row.line.text)}
        for row in run:
            if row.kind == "gap" or not is_puzzle:
                self._note(row.line)
        if is_puzzle or self._held or self._strays:
            for record in run_records(run, form, self._choice):
                if form.height == 1 and self._lists_regions(run[-1].line):
                    record = Record(record.place, error=_REGIONS)
                yield from self._hold(_noted(record, notes))
        if is_puzzle:
            self._last_height, self._has_rows = form.height, self._has_rows or form.height > 1

    def _prose(self, line: Line) -> Iterator[Record]:
        """Around a grid of rows it is a note. Among one-line puzzles it may be a damaged one."""
        height = max(1, self._last_height)
        block = [other.tokens for other in islice(copy(self._lines), height)]
        if isinstance(self._held, GridRecord) and _is_label_map(block, len(self._held.numbers)):
            self._skip(height)
            self._held = Record(self._held.place, error=_REGIONS)
            return
        self._skip(1)
        header = None if self._held else next(headers(line.number, line.text, COLUMNS, DELIMITERS), None)
        if header and 1 < len(list(filter(None, header.names))) < 81:  # and not a name for each cell
            below = ((row.number, row.text) for row in self._lines)
            rows = table_records(below, header, COLUMNS, shortest=16, notes=True)
            yield from (_noted(row, self._fresh) for row in rows)
        if self._note(line) or line.text in self._titles:
            return
        if not self._held and len(self._titles) < 100:
            self._titles.add(line.text)
        elif self._last_height == 1 and self._has_rows:
            yield Title(line.place, line.text.strip())
        elif self._last_height == 1:
            problem = f"expected a puzzle, not {line.text.strip()[:30]!r}"
            yield from self._hold(Record(line.place, error=problem))

    def _note(self, line: Line) -> bool:
        if not names_variant(line.text):
            return False
        if len(self._fresh) < 100:
            self._fresh[_key(line)] = line.text
        if self._held and states_other_rules(line.text) and "sudoku" not in line.text.lower():
            self._held = _noted(self._held, {"note": line.text})
        return True

    def _hold(self, record: Record) -> Iterator[Record]:
        """Hold a record back, and release the last. A map of regions belongs to the clues above it."""
        if isinstance(self._held, GridRecord) and isinstance(record, GridRecord) and record.numbers.all():
            labels = " ".join(map(str, record.numbers.tolist()))
            if len(record.numbers) == len(self._held.numbers) and is_region_map(labels):
                self._held = Record(self._held.place, error=_REGIONS)
                return
        if self._held:
            yield self._held
        self._notes, self._fresh = self._fresh or self._notes, {}
        self._held = _noted(record, self._notes)

    def _lists_regions(self, line: Line) -> bool:
        """Whether a puzzle's line goes on with a jigsaw's regions, which nothing has asked for."""
        if self._choice.kind == "jigsaw" or self._choice.custom:
            return False
        second_half = line.tokens[(len(line.tokens) + 1) // 2 :]
        return any(is_region_map(" ".join(part)) for part in [*line.parts[1:], second_half])

    def _skip(self, count: int) -> None:
        deque(islice(self._lines, count), maxlen=0)


def _key(line: Line) -> str:
    return f"line_{line.number}_note"


def _noted(record: Record, notes: dict[str, str]) -> Record:
    return replace(record, fields={**record.fields, **notes}) if notes else record


def _is_label_map(rows: list[list[str]], cells: int) -> bool:
    """Whether some lines hold one letter or digit for each of a puzzle's cells."""
    texts = ["".join(tokens) for tokens in rows]
    is_even = all(len(text) * len(rows) == cells and text.isalnum() for text in texts)
    return is_even and (len(rows) > 1 or is_region_map(texts[0]))
