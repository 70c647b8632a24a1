"""Puzzles from users' text and files, streamed. A record's text is 81 digits, with 0 for a blank."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from equisolve.errors import InputError
from equisolve.records import Layout, read_records
from equisolve.records.record import COMMENT, Lines, Record
from equisolve.records.tables import DELIMITERS, Header, headers, table_records
from equisolve.released import forwarder
from equisolve.runtime.paths import PathLike
from equisolve.sudoku.grids import Grids
from equisolve.sudoku.lines import MAX_LINE, choose, read_line
from equisolve.sudoku.rows import STRAY, RowCollector

COLUMNS = ("puzzle", "quizzes", "quiz", "question", "problem", "sudoku", "grid", "board", "givens", "input")
_SECTION = re.compile(r"\s*\[([A-Za-z ]+)\]\s*")


class SudokuLayout(Layout):
    """A puzzle is 81 cells on a line or in a field, or 9 lines of 9. Its record's text is 81 digits."""

    columns = COLUMNS
    json = re.compile(r"\s*(\{\s*\"|\[\s*(\{|\"[^\"]{20}|\[\s*\[))")  # other lists are rows of a grid
    missing = "no puzzles: expected 81 cells on a line, or 9 lines of 9"

    def records(self, lines: Lines, name: str) -> Iterator[Record]:
        return map(_from_field, super().records(lines, name))

    def scan(self, lines: Lines) -> Iterator[Record]:
        return _text_records(lines)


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
    return to_grid(_only_record(text))


def to_grid(record: Record) -> Grids:
    if record.error:
        raise InputError(record.located(record.error))
    return np.frombuffer(record.text.encode(), np.uint8) - np.uint8(ord("0"))


def _only_record(text: str) -> Record:
    if len(text) == 81 and text.isascii() and (digits := text.replace(".", "0")).isdigit():
        return Record("", digits)
    if len(text) > MAX_LINE:
        return Record("", error=f"longer than the limit of {MAX_LINE:,} characters")
    lines = text.replace("\ufeff", "").splitlines()
    records = list(_text_records(enumerate(lines, start=1), strays=len(lines) == 1))
    if len(records) != 1:
        failed = next((record for record in records if record.error), None)
        return failed or Record(
            "", error=f"expected one puzzle of 81 cells, and found {len(records) or 'none'}"
        )
    return records[0] if len(lines) > 1 else replace(records[0], place="")


def _from_field(record: Record) -> Record:
    """A field or a JSON item may hold a puzzle in any of the layouts."""
    if record.error or (len(record.text) == 81 and record.text.isascii() and record.text.isdigit()):
        return record
    inner = _only_record(record.text)
    return replace(record, text=inner.text, error=inner.error)


def _text_records(numbered: Iterable[tuple[int, str]], *, strays: bool = False) -> Iterator[Record]:
    """Above the first record, a stray number is a title, unless ``strays`` asks for it."""
    for record in _scan(iter(numbered)):
        if strays := strays or record.column != STRAY:
            yield record


def _scan(numbered: Lines) -> Iterator[Record]:
    rows = RowCollector()
    titles: set[str] = set()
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
        line = read_line(text)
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
                yield from map(_from_field, table_records(numbered, header, COLUMNS, shortest=21, notes=True))
            elif last is None and len(titles) < 100:
                titles.add(text)
            elif last == "puzzle" and text not in titles:  # around a grid of rows, prose is its title or note
                yield Record(f"line {number}", error=f"expected a puzzle, not {text.strip()[:30]!r}")
    yield from rows.end()


def _header(number: int, text: str) -> Header | None:
    """Read a line as a table's header. A line that names all 81 cells does not count as one."""
    found = headers(number, text, COLUMNS, DELIMITERS)
    return next((header for header in found if 1 < len(list(filter(None, header.names))) < 81), None)


__getattr__ = forwarder(__name__)
