"""Puzzles from users' text and files, streamed. A record's text is 81 digits, with 0 for a blank."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from equisolve.errors import InputError
from equisolve.io import tables
from equisolve.io.files import PathLike
from equisolve.io.tables import Record
from equisolve.io.text import MAX_BYTES, display_name, stream_lines
from equisolve.sudoku.grids import Grids
from equisolve.sudoku.lines import MAX_LINE, choose, read_line
from equisolve.sudoku.rows import STRAY, RowCollector

COLUMNS = ("puzzle", "quizzes", "quiz", "question", "problem", "sudoku", "grid", "board", "givens", "input")
_JSON = re.compile(r"\s*(\{\s*\"|\[\s*(\{|\"[^\"]{20}|\[\s*\[))")
_SECTION = re.compile(r"\s*\[([A-Za-z ]+)\]\s*")

Numbered = Iterator[tuple[int, str]]


def read_sudoku_file(path: PathLike) -> Iterator[Record]:
    """The file's records, in order and in flat memory. "-" is standard input."""
    name, empty = display_name(path), True
    for record in _records(stream_lines(path), name):
        empty = False
        yield record
    if empty:
        raise InputError(f"{name} has no puzzles: expected 81 cells on a line, or 9 lines of 9")


def parse_grid(text: str) -> Grids:
    """One puzzle, in any of the layouts that files may have, as 81 bytes. Its clues are not checked.

    >>> parse_grid("53..7...." + "." * 72)[:5].tolist()
    [5, 3, 0, 0, 7]
    """
    return to_grid(_only_record(text))


def to_grid(record: Record) -> Grids:
    if record.error:
        raise InputError(located(record, record.error))
    return np.frombuffer(record.text.encode(), np.uint8) - np.uint8(ord("0"))


def located(record: Record, problem: str) -> str:
    return f"{record.place}: {problem}" if record.place else problem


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


def _records(lines: Iterator[str], name: str) -> Iterator[Record]:
    numbered: Numbered = ((i, line) for i, line in enumerate(lines, start=1) if not line.startswith("```"))
    head = list(islice(numbered, 100))
    body = [line for _, line in head if line.strip() and not tables.COMMENT.match(line)]
    numbered = chain(head, numbered)
    if not _JSON.match("\n".join(line[:100] for line in body[:5])):
        return _text_records(numbered)
    if len(body) > 1 and tables.json_line(body[0]) is not None:
        return map(_from_field, _json_lines(numbered))
    document, size = [], 0
    for _, line in numbered:
        document.append(line)
        if (size := size + len(line) + 1) > MAX_BYTES:
            raise InputError(f"{name} is larger than JSON's limit of {MAX_BYTES >> 20} MB; use JSON Lines")
    first = document.index(body[0])
    return map(_from_field, tables.json_records(document, first, name, COLUMNS))


def _json_lines(numbered: Numbered) -> Iterator[Record]:
    for number, line in numbered:
        if line.strip() and not tables.COMMENT.match(line):
            place, item = f"line {number}", tables.json_line(line)
            yield (
                Record(place, error="not valid JSON")
                if item is None
                else tables.json_item(place, item, COLUMNS)
            )


def _from_field(record: Record) -> Record:
    if record.error:
        return record
    inner = _only_record(record.text)
    return replace(record, text=inner.text, error=inner.error)


def _text_records(numbered: Iterable[tuple[int, str]], *, strays: bool = False) -> Iterator[Record]:
    """Above the first record, a stray number is a title, unless ``strays`` asks for it."""
    for record in _scan(iter(numbered)):
        if strays := strays or record.column != STRAY:
            yield record


def _scan(numbered: Numbered) -> Iterator[Record]:
    rows = RowCollector()
    titles: set[str] = set()
    last = None  # the kind of line that made the last record
    wanted = True  # a .sdk file keeps the player's progress in sections after [Puzzle]
    for number, text in numbered:
        if section := _SECTION.fullmatch(text[:100]):
            yield from rows.end()
            wanted = section[1].lower() not in ("state", "solution", "pencilmarks", "colours")
        comment = tables.COMMENT.match(text) and not re.match(r"#\w+[\s,;:]+\S{81}", text)  # "#1" is an id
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
            if last is None and (header := _header(text)):
                yield from _table(numbered, *header)
            elif last is None and len(titles) < 100:
                titles.add(text)
            elif last == "puzzle" and text not in titles:  # around a grid of rows, prose is its title or note
                yield Record(f"line {number}", error=f"expected a puzzle, not {text.strip()[:30]!r}")
    yield from rows.end()


def _header(text: str) -> tuple[list[str], str] | None:
    """The names and delimiter of a header that has a puzzle's column beside a solution's, or another's."""
    for delimiter in tables.DELIMITERS:
        with suppress(csv.Error):
            names = [tables.column_name(cell, COLUMNS) for cell in tables.split_row(text, delimiter)]
            if 1 < len(list(filter(None, names))) < 81 and set(names) & set(COLUMNS):
                return names, delimiter
    return None


def _table(numbered: Numbered, names: list[str], delimiter: str) -> Iterator[Record]:
    columns = [column for column in COLUMNS if column in names]
    if twice := next((column for column in columns if names.count(column) > 1), None):
        raise InputError(f"two columns are named {twice}; rename one")
    for place, cells, error in tables.split_rows(numbered, delimiter):
        fields = dict(zip(names, cells, strict=False))  # fields past the last header are a note
        column = next((column for column in columns if len(fields.get(column, "")) > 20), columns[0])
        if not (value := fields.get(column)):
            yield Record(place, fields=fields, error=error or f"no {column} given")
        elif len(value) > 20 or tables.column_name(value, COLUMNS) != column:  # not a repeated header
            yield _from_field(Record(place, value, column, fields))
