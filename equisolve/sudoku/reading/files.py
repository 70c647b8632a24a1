"""Boards from users' files, text and arrays."""

import re
from collections.abc import Iterator
from itertools import islice, tee
from typing import Any

from numpy.typing import ArrayLike

from equisolve.errors import InputError, errors_in
from equisolve.records import Layout
from equisolve.records.record import Lines, Record, Title, column_name, flatten
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.choice import ANY, NINE, ShapeChoice
from equisolve.sudoku.board.classic import Digits, as_digits
from equisolve.sudoku.board.shapes import CLASSIC, MAX_CELLS, MAX_SIZE
from equisolve.sudoku.reading.exports import XML, xml_records
from equisolve.sudoku.reading.grids import GridRecord
from equisolve.sudoku.reading.lines import MAX_LINE
from equisolve.sudoku.reading.scanner import COLUMNS, Scanner, plain_grid
from equisolve.sudoku.reading.variants import check_sides, stated_choice, stated_regions

PuzzleInput = str | ArrayLike


class SudokuLayout(Layout):
    """A puzzle is its cells on a line or in a field, or its rows on several lines."""

    columns = COLUMNS
    json = re.compile(r"\s*(\{\s*\"|\[\s*(\{|\"[^\"]{20}|\[\s*\[))")  # other lists are rows of a grid
    missing = "no puzzles: expected all cells on a line, or a line for each row"

    def __init__(self, choice: ShapeChoice = ANY) -> None:
        self.choice = choice

    def records(self, lines: Lines, name: str) -> Iterator[Record]:
        lines, ahead = tee(lines)
        start = "".join(text for _, text in islice(ahead, 100))
        return xml_records(lines, name) if XML.match(start) else super().records(lines, name)

    def scan(self, lines: Lines) -> Iterator[Record]:
        return Scanner(lines, self.choice).records()

    def is_one(self, items: list[Any]) -> bool:
        if len(items) > MAX_CELLS or any(isinstance(item, dict) for item in items):
            return False
        rows = list(map(flatten, items))
        if len(rows) > 1 and _holds_puzzle("\n".join(rows)):
            return True
        return not any(len(row) > 75 or _holds_puzzle(row) for row in rows)

    def unpack(self, value: dict[str, Any]) -> list[Any] | None:
        """A puzzle that is an object keeps the keys around it, which may state its rules."""
        for key, inner in value.items():
            if column_name(key, COLUMNS) in COLUMNS and isinstance(inner, dict):
                return [{name: other for name, other in value.items() if name != key} | inner]
        return None


def parse_grid(text: str) -> Digits:
    """Read one puzzle from text. Its clues are not checked against the rules.

    Args:
        text: 81 cells on a line, or 9 lines of 9, with a dot or 0 for a blank. Separators and ruled lines are
            allowed, as in a text file of puzzles.

    Returns:
        An array [81] of bytes in reading order, with 0 for a blank.

    Raises:
        InputError: If the text does not hold exactly one puzzle.

    Example:
        >>> parse_grid("53..7...." + "." * 72)[:5].tolist()
        [5, 3, 0, 0, 7]
    """
    return read_board(text, NINE).numbers


def read_board(puzzle: PuzzleInput, choice: ShapeChoice) -> Board:
    """The board in a text or an array."""
    if isinstance(puzzle, str):
        return record_board(Record("", puzzle), choice)
    numbers = as_digits(puzzle, MAX_SIZE)
    sides = [side for side in numbers.shape if side > 1]
    if choice.custom and numbers.shape == choice.custom._inside.shape:
        numbers = numbers[choice.custom._inside]
    elif len(sides) > 2 or len(set(sides)) != 1 or sides == [81, 81]:
        raise InputError(f"expected one puzzle, flat or square, and this array has shape {numbers.shape}")
    return choice.board(numbers.flatten())


def record_board(record: Record, choice: ShapeChoice) -> Board:
    """The board of a record, in the shape that the user's choice and the record's other fields give it."""
    fields = {key: value for key, value in record.fields.items() if key and key != record.column}
    fields |= {f"label_{number}_name": label for number, label in enumerate(record.labels)}
    stated = stated_choice(fields, choice)
    grid = record if isinstance(record, GridRecord) else _in_field(record.text, fields, stated)
    if not isinstance(grid, GridRecord):  # the text is a table of one row
        return record_board(grid, stated)
    if grid is not record:
        stated = stated_choice(grid.fields, stated)
    board = stated.board(grid.numbers, grid.regions)
    check_sides(fields, board.shape)
    if choice == NINE and board.shape != CLASSIC:
        raise InputError(f"this puzzle is {board.shape.name}, but only the plain 9×9 is taken here")
    return board


def _in_field(text: str, fields: dict[str, Any], choice: ShapeChoice) -> Record:
    """The puzzle in one field. A jigsaw's regions may be in another."""
    regions = stated_regions(fields, choice)
    if not regions:
        return _only_record(text, choice)
    with errors_in("in the clues and regions together"):
        return _only_record(f"{text} {regions}".replace("\n", " "), choice)


def _only_record(text: str, choice: ShapeChoice) -> Record:
    """The one puzzle in a text, which may lie in any way that it could in a file."""
    plain = plain_grid("", text)
    if plain and choice.kind != "jigsaw":
        return plain
    if len(text) > MAX_LINE:
        raise InputError(f"longer than the limit of {MAX_LINE:,} characters")
    lines = text.replace("\ufeff", "").splitlines()
    found = Scanner(enumerate(lines, start=1), choice, strays=len(lines) == 1).records()
    records = [record for record in found if not isinstance(record, Title)]
    for record in records:
        if record.error:
            raise InputError(record.located(record.error) if len(lines) > 1 else record.error)
    if len(records) != 1:
        raise InputError(f"expected one puzzle, and found {len(records) or 'none'}")
    return records[0]


def _holds_puzzle(text: str) -> bool:
    try:
        return bool(_only_record(text, ANY))
    except InputError:
        return False
