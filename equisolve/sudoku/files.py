"""Puzzles from users' text and files, streamed.

A 9×9 record's text is 81 digits, with 0 for a blank. `equisolve.sudoku.sized` describes any other's.
"""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from equisolve.errors import InputError
from equisolve.records import Layout, read_records
from equisolve.records.record import COMMENT, Lines, Record, Title, column_name, flatten
from equisolve.records.tables import DELIMITERS, Header, headers, table_records
from equisolve.runtime.paths import PathLike
from equisolve.sudoku.ahead import Ahead, is_empty
from equisolve.sudoku.apps import XML, exported_record, xml_records
from equisolve.sudoku.grids import Grids
from equisolve.sudoku.lines import MAX_LINE, choose, read_line
from equisolve.sudoku.naming import Family, family
from equisolve.sudoku.rows import STRAY, RowCollector
from equisolve.sudoku.shapes import CLASSIC, Board, jigsaw, samurai
from equisolve.sudoku.sized import is_square, sized_record
from equisolve.sudoku.text import readings
from equisolve.sudoku.variants import check_sides, is_region_map, stated_choice, stated_regions

COLUMNS = ("puzzle", "quizzes", "quiz", "question", "problem", "sudoku", "grid", "board", "givens", "input")
COLUMNS += ("initial_board", "initial_grid", "initial", "start_board", "unsolved")
_SECTION = re.compile(r"\s*\[([A-Za-z ]+)\]\s*")
_PLAIN = re.compile(r"(?<![^\s,;|:\"])[0-9.]{81}(?![^\s,;|:\"])")
_PADDED = re.compile(r"(?![^,;\t]*[^\s,;]{16})[^,;\t]{0,200}[,;\t][,;\t ]*")  # at most a title in one field
ANY, NINE = Family(), family(CLASSIC)


class SudokuLayout(Layout):
    """A puzzle is its cells on a line or in a field, or its rows on several lines."""

    columns = COLUMNS
    json = re.compile(r"\s*(\{\s*\"|\[\s*(\{|\"[^\"]{20}|\[\s*\[))")  # other lists are rows of a grid
    missing = "no puzzles: expected 81 cells on a line, or 9 lines of 9"

    def __init__(self, chosen: Family = ANY) -> None:
        self.chosen = chosen
        if not _may_be_nine(chosen):
            self.missing = f"no puzzles: {_expected(chosen)}"

    def records(self, lines: Lines, name: str) -> Iterator[Record]:
        lines = Ahead(lines)
        is_xml = XML.match(next(lines.filled(), (0, ""))[1])
        records = xml_records(lines, name) if is_xml else super().records(lines, name)
        return (_from_field(record, self.chosen) for record in records)

    def scan(self, lines: Lines) -> Iterator[Record]:
        return _text_records(lines, self.chosen)

    def unpack(self, value: dict[str, Any]) -> list[Any] | None:
        """The puzzles in an object. Each keeps the keys around it, which may state its rules."""
        for key, inner in value.items():
            if column_name(key, COLUMNS) not in (*COLUMNS, "data", "items", "records", "rows", "result"):
                continue
            around = {name: other for name, other in value.items() if name != key}
            if isinstance(inner, dict):
                return [around | inner]
            if isinstance(inner, list) and any(_is_whole_puzzle(item) for item in inner):
                return [around | (item if isinstance(item, dict) else {"puzzle": item}) for item in inner]
        return [value] if any(column_name(key, COLUMNS) in COLUMNS for key in value) else None


def _is_whole_puzzle(item: Any) -> bool:
    """Whether an item of a JSON list is more than a row or a cell."""
    if isinstance(item, list):
        return len(item) > 25 or any(isinstance(row, list) or len(str(row)) > 3 for row in item)
    return isinstance(item, dict) or not only_record(flatten(item), ANY).error or len(flatten(item)) > 80


class _Read(Record):
    """A record whose text is in its final form."""


def read_sudoku_file(path: PathLike) -> Iterator[Record]:
    """Stream a file's puzzles as records, in order. The path "-" is standard input."""
    return read_records(path, SudokuLayout())


def parse_grid(text: str) -> Grids:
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
    return to_grid(only_record(text, ANY))


def to_grid(record: Record) -> Grids:
    if record.error or record.fields or len(record.text) != 81:
        try:
            to_board(record, NINE)
        except InputError as error:
            raise InputError(record.located(str(error))) from None
    return np.frombuffer(record.text.encode(), np.uint8) - np.uint8(ord("0"))


def to_board(record: Record, chosen: Family) -> Board:
    if record.error:
        raise InputError(record.error)
    cells, _, labels = record.text.partition(" / ")
    numbers = np.array(cells.split() if " " in cells else list(cells), np.uint8)
    board = board_of(numbers, stated_choice(record.fields, chosen), labels.split())
    if chosen == NINE and board.shape != CLASSIC:
        raise InputError(f"this puzzle is {board.shape.name}, but only the plain 9×9 is taken here")
    if record.fields:
        check_sides(record.fields, *(board.shape.cells.max(0) + 1))
    return board


def board_of(numbers: np.ndarray, chosen: Family, labels: list[str] | None = None) -> Board:
    """Give cells the shape that their number and the user's choice imply."""
    size, shape = math.isqrt(len(numbers)), chosen.shape
    if chosen.kind == "jigsaw" and not labels:
        raise InputError("a jigsaw needs its regions: give them as text after the clues, or give a Shape")
    if labels:
        shape = jigsaw(labels)
    elif not shape:
        shape = (
            samurai() if len(numbers) == len(samurai().cells) and not chosen.kind else chosen.of_size(size)
        )
    if len(numbers) != len(shape.cells):
        found = f"is {size}×{size}" if size * size == len(numbers) else f"has {len(numbers)} cells"
        wanted = (
            "only 9×9 is taken here"
            if shape == CLASSIC
            else f"the shape {shape.name} has {len(shape.cells)} cells"
        )
        raise InputError(f"this puzzle {found}, but {wanted}")
    if numbers.max() > shape.size:
        raise InputError(f"the shape {shape.name} has {shape.size} digits, so {numbers.max()} is none")
    return Board(shape, numbers)


def only_record(text: str, chosen: Family) -> Record:
    if len(text) == 81 and text.isascii() and (digits := text.replace(".", "0")).isdigit():
        return Record("", digits)
    if len(text) > MAX_LINE:
        return Record("", error=f"longer than the limit of {MAX_LINE:,} characters")
    lines = text.replace("\ufeff", "").splitlines()
    found = _text_records(enumerate(lines, start=1), chosen, strays=len(lines) == 1)
    records = [record for record in found if not isinstance(record, Title)]
    if len(records) != 1:
        failed = next((record for record in records if record.error), None)
        hint = "; for a jigsaw with its regions, choose that shape" * (len(records) == 2 and not chosen.kind)
        cells = " of 81 cells" * _may_be_nine(chosen)
        return failed or Record(
            "", error=f"expected one puzzle{cells}, and found {len(records) or 'none'}{hint}"
        )
    return records[0] if len(lines) > 1 else replace(records[0], place="")


def _from_field(record: Record, chosen: Family) -> Record:
    """A field or a JSON item may hold a puzzle in any of the layouts, and another a jigsaw's regions."""
    text = record.text
    try:
        chosen = stated_choice(record.fields, chosen)
    except InputError as error:
        return Record(record.place, error=str(error))
    if regions := stated_regions(record.fields, chosen):
        text = (
            f"{text}\n{regions}"
            if ("\n" in text) == ("\n" in regions)
            else f"{text} {regions}".replace("\n", " ")
        )
    if (
        record.error
        or isinstance(record, _Read | Title)
        or (len(text) == 81 and text.isascii() and text.isdigit())
    ):
        return record
    inner = only_record(text, chosen)
    return _Read(record.place, inner.text, record.column, record.fields, inner.error)


def _text_records(
    numbered: Iterable[tuple[int, str]], chosen: Family, *, strays: bool = False
) -> Iterator[Record]:
    """Above the first record, a stray number is a title, unless ``strays`` asks for it."""
    for record in (_scan if _may_be_nine(chosen) else _scan_other)(Ahead(iter(numbered)), chosen):
        if strays := strays or record.column != STRAY:
            yield record


def _may_be_nine(chosen: Family) -> bool:
    return (
        chosen.kind != "jigsaw" and chosen.size in (None, 9) and (not chosen.shape or is_square(chosen.shape))
    )


def _expected(chosen: Family) -> str:
    if not chosen.shape:
        return "expected a jigsaw's clues, and below them its regions"
    rows = chosen.shape.cells[-1, 0] + 1
    return f"expected {len(chosen.shape.cells)} cells on a line, or {rows} rows, for {chosen.shape.name}"


def _other_form(number: int, text: str, numbered: Ahead, chosen: Family) -> Record | None:
    """A puzzle of another size, or one that the reader of 9×9 lines and rows would not see."""
    nine = _may_be_nine(chosen)
    if len(text) > MAX_LINE or (nine and _PLAIN.search(text)) or is_empty(text):
        return None
    record = (nine and exported_record(number, text, numbered)) or sized_record(
        number, text, numbered, chosen
    )
    return record and _Read(**vars(record))


def _table(numbered: Lines, header: Header, chosen: Family) -> Iterator[Record]:
    return (
        _from_field(row, chosen) for row in table_records(numbered, header, COLUMNS, shortest=16, notes=True)
    )


def _scan_other(numbered: Ahead, chosen: Family) -> Iterator[Record]:
    """Read a file in which no puzzle is a plain 9×9."""
    started = False
    for number, text in numbered:
        if is_empty(text) or (not started and _is_above_header(text, numbered)):
            continue
        if not started and (header := _header(number, text)):
            yield from _table(numbered, header, chosen)
        elif record := _other_form(number, text, numbered, chosen):
            started = True
            yield record
        elif re.search("[A-Za-z]{3}", text) and not re.search(r"[^\s]{16}|(\b[0-9]+\b.*){8}", text[:500]):
            yield Title(f"line {number}", text.strip())
        else:
            found = readings(text[:MAX_LINE])
            yield Record(
                f"line {number}", error=_expected(chosen) + (f", not {len(found[0])} cells" if found else "")
            )


def _is_above_header(text: str, numbered: Ahead) -> bool:
    """A spreadsheet pads titles and empty rows with delimiters, which in a grid would stand for blanks."""
    if not _PADDED.fullmatch(text):
        return False
    below = next((line for line in numbered.filled() if not _PADDED.fullmatch(line[1])), None)
    return bool(below and _header(*below))


def _scan(numbered: Ahead, chosen: Family) -> Iterator[Record]:
    rows = RowCollector()
    titles: set[str] = set()
    in_rows = False  # whether a grid has been written as rows, as in a document with notes
    last = None  # the kind of line that made the last record
    wanted = True  # a .sdk file keeps the player's progress in sections after [Puzzle]
    for number, text in numbered:
        if section := _SECTION.fullmatch(text[:100]):
            yield from rows.end()
            wanted = section[1].lower() not in ("state", "solution", "pencilmarks", "colours")
        comment = COMMENT.match(text) and not re.match(r"#\w+[\s,;:]+\S{81}", text)  # "#1" is an id
        if section or not wanted:
            continue
        if comment or not text.strip(" "):
            yield from rows.gap()
            continue
        words = re.split(r"[\s,;|:]+", text.strip())
        if len(words) > 1 and any(map(is_region_map, [*words[1:], " ".join(words[len(words) // 2 :])])):
            error = "a jigsaw's regions follow the clues: choose the shape jigsaw, as with --shape jigsaw"
            yield from chain(rows.end(), [Record(f"line {number}", error=error)])
            continue
        if record := _other_form(number, text, numbered, chosen):
            yield from chain(rows.end(), [record])
            last = (
                "puzzle" if len(text) > 80 and record.place == f"line {number}" and " " not in text else "row"
            )
            continue
        line = read_line(text)
        in_rows |= last == "row"
        if line.kind in ("row", "vague"):
            last = "row" if line.kind == "row" and line.readings else last
            yield from rows.add(number, line)
        elif line.kind == "puzzle":
            yield from rows.end()
            cells, last = None if line.error else choose(line.readings), "puzzle"
            doubt = "more than 81 cells, and no telling which is an id or a rating"
            yield Record(f"line {number}", cells or "", error=None if cells else line.error or doubt)
        elif line.kind == "prose":
            yield from rows.end()
            if last is None and (header := _header(number, text)):
                yield from _table(numbered, header, chosen)
            elif last is None and len(titles) < 100:
                titles.add(text)
            elif last == "puzzle" and text not in titles:  # around a grid of rows, prose is its title or note
                error = f"expected a puzzle, not {text.strip()[:30]!r}"
                yield (
                    Title(f"line {number}", text.strip())
                    if in_rows
                    else Record(f"line {number}", error=error)
                )
    yield from rows.end()


def _header(number: int, text: str) -> Header | None:
    """Read a line as a table's header. A line that names all 81 cells does not count as one."""
    found = headers(number, text, COLUMNS, DELIMITERS)
    return next((header for header in found if 1 < len(list(filter(None, header.names))) < 81), None)
