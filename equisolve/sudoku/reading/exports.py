"""9×9 puzzles as other programs export them: OpenSudoku's XML, and pencil marks."""

import re
from collections.abc import Iterator
from itertools import islice
from xml.parsers import expat

import numpy as np

from equisolve.errors import InputError
from equisolve.records.record import Lines, Record
from equisolve.sudoku.board.classic import UNITS, UNITS_OF
from equisolve.sudoku.exact.classic import solve_exactly
from equisolve.sudoku.reading.grids import GridRecord
from equisolve.sudoku.reading.lines import Line

XML = re.compile(r"\s*<(\?xml|opensudoku)", re.IGNORECASE)
_MARKS = re.compile(r"u?(?=[1-9])1?2?3?4?5?6?7?8?9?")  # SudoCue's u marks a digit that the player placed
_CANDIDATES = re.compile(
    "(?<![0-9.])(?:" + "".join(f"[{digit}.0]" for digit in range(1, 10)) + "){81}(?![0-9.])"
)


def xml_records(lines: Lines, name: str) -> Iterator[Record]:
    """The games of an OpenSudoku file. A game in progress gives its clues, without the player's digits."""
    parser, games, started = expat.ParserCreate(), list[str](), False
    parser.StartElementHandler = lambda tag, fields: games.extend([fields.get("data", "")] * (tag == "game"))
    parser.EntityDeclHandler = lambda *_: _refuse(f"{name} declares XML entities, which no puzzle file needs")
    number = 0
    try:
        for number, line in lines:
            started = started or bool(line.strip())
            parser.Parse(f"{line.lstrip()}\n" * started)
            yield from (_game(f"line {number}", data) for data in games)
            games.clear()
        parser.Parse("", True)
    except expat.ExpatError as error:
        yield from (_game(f"line {number}", data) for data in games)
        yield Record(f"line {number}", error=f"not valid XML: {expat.ErrorString(error.code)}")


def _refuse(message: str) -> None:
    raise InputError(message)


def _game(place: str, data: str) -> Record:
    """Each cell has its digit, its notes, and whether the player may change it."""
    if "|" not in data:
        return Record(place, data)
    fields = re.sub(r"^version: *[0-9]+\s*", "", data).strip().removesuffix("|").split("|")
    if len(fields) not in (3 * 81, 4 * 81):
        return Record(place, error="this OpenSudoku version is unknown; give the game's data as 81 digits")
    step = len(fields) // 81
    cells = zip(fields[::step], fields[step - 1 :: step], strict=True)
    return Record(place, "".join(digit if editable == "0" else "0" for digit, editable in cells))


def read_pencil_marks(lines: Iterator[Line]) -> tuple[Record, Line] | None:
    """The puzzle in a grid of pencil marks that starts at these lines, and its last line."""
    filled = (line for line in islice(lines, 100) if not (line.is_gap or line.is_rule))
    first = next(filled, Line(0, ""))
    if found := _CANDIDATES.search(first.plain):
        marks = [re.sub("[.0]", "", found[0][i : i + 9]) for i in range(0, 729, 9)]
        return _from_marks(first.place, marks), first
    width = len(_marks(first))
    if width not in (9, 81):
        return None
    rows = [first, *islice(filled, 81 // width - 1)]
    marks = [cell for row in map(_marks, rows) if len(row) == width for cell in row]
    if len(marks) != 81 or sum(len(cell) > 1 for cell in marks) < 4:  # fewer may be slips of the finger
        return None
    return _from_marks(first.place, marks), rows[-1]


def _marks(line: Line) -> list[str]:
    return [word.lstrip("u") for word in line.words] if all(map(_MARKS.fullmatch, line.words)) else []


def _from_marks(place: str, marks: list[str]) -> Record:
    """A cell with one mark is a clue. The other marks may not be needed to define the puzzle."""
    clues = np.array([int(cell) if len(cell) == 1 else 0 for cell in marks], np.uint8)
    found = solve_exactly(clues, threads=1)
    lost = [cell for cell, digit in enumerate(found.grids[0]) if str(digit) not in marks[cell]]
    if found.counts[0] == 1 and lost:
        return Record(place, error=f"the pencil marks at cell {lost[0] + 1} rule out the only solution")
    free = (set("123456789") - set(map(str, clues[UNITS[units]].ravel())) for units in UNITS_OF)
    narrowed = any(len(cell) != 1 and left - set(cell) for cell, left in zip(marks, free, strict=True))
    if found.counts[0] > 1 and narrowed:
        problem = "the placed digits allow several solutions, and pencil marks are not read as clues"
        return Record(place, error=problem)
    return GridRecord(place, numbers=clues)
