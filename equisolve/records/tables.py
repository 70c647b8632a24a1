"""Tables: `splits` guesses the delimiter, `find_header` the header, and `table_records` reads the rows."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from equisolve.errors import InputError
from equisolve.records.record import (
    COMMENT,
    EMPTY,
    HASH_ID,
    MAX_PREAMBLE,
    Lines,
    Record,
    column_name,
    from_fields,
    is_skipped,
)

DELIMITERS = ("\t", ";", "|", ",")
ALIGNED = "  "
MAX_LINES_IN_A_FIELD = 100


class Header(NamedTuple):
    """A line that names the columns."""

    number: int
    names: list[str]
    delimiter: str


def splits(line: str, delimiters: Sequence[str] = DELIMITERS) -> Iterator[tuple[str, list[str]]]:
    """Each delimiter that divides a line, with the cells that it gives. The likeliest comes first."""
    for delimiter in delimiters:
        with suppress(csv.Error):
            if delimiter in line and len(cells := split_row(line, delimiter)) > 1:
                yield delimiter, cells


def headers(
    number: int, line: str, columns: Sequence[str], delimiters: Sequence[str] = (*DELIMITERS, ALIGNED)
) -> Iterator[Header]:
    """The ways to read a line as a header that has a known column among others."""
    for delimiter, cells in splits(line, delimiters):
        names = [column_name(cell, columns) for cell in cells]
        if set(names) & set(columns):
            yield Header(number, names, delimiter)


def find_header(lines: Lines, columns: Sequence[str], has_input: Callable[[str], bool]) -> Header | None:
    """The last header above the first line that has an input. One in a comment must fit the row below it."""
    found, commented = None, list[Header]()
    for number, line in islice(lines, MAX_PREAMBLE):
        if COMMENT.match(line):
            commented = [*headers(number, line, columns), *commented[:200]]
        elif not EMPTY.fullmatch(line):
            widths = {delimiter: len(cells) for delimiter, cells in splits(line, (*DELIMITERS, ALIGNED))}
            found = next((h for h in commented if widths.get(h.delimiter) == len(h.names)), found)
            if has_input(line):
                fitting = [d for d in DELIMITERS if found and widths.get(d) == len(found.names)]
                if found and fitting and widths.get(found.delimiter) != len(found.names):
                    return found._replace(delimiter=fitting[0])  # Twisty Timer's header and rows differ
                break
            found, commented = next(headers(number, line, columns), found), []
    return found


def table_records(
    lines: Lines, header: Header, columns: Sequence[str], *, shortest: int = 1, notes: bool = False
) -> Iterator[Record]:
    """The rows below a header. With ``notes``, fields past the last column are ignored, and are no error."""
    number, names, delimiter = header
    if twice := next((column for column in columns if names.count(column) > 1), None):
        raise InputError(f"line {number}: two columns are named {twice}; rename one")
    for place, cells, error in split_rows(lines, delimiter):
        if any(cells[len(names) :]) and not notes:
            error = f"{len(cells)} fields under {len(names)} headers; quote a field that holds {delimiter!r}"
        record = from_fields(place, dict(zip(names, cells, strict=False)), columns, shortest)
        if error:
            yield Record(place, error=error)
        elif len(record.text) > 20 or column_name(record.text, columns) != record.column:
            yield record  # and not the header again, as in files that were joined


def split_row(line: str, delimiter: str) -> list[str]:
    if delimiter == ALIGNED:
        return re.split(r" {2,}", line.strip())
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def split_rows(numbered: Lines, delimiter: str) -> Iterator[tuple[str, list[str], str | None]]:
    """Each row's place, and its cells or else an error. Reads only as far ahead as a quoted field may go."""
    ahead: deque[tuple[int, str]] = deque()
    while True:
        ahead.extend(islice(numbered, MAX_LINES_IN_A_FIELD - len(ahead)))
        if not ahead:
            return
        number, line = ahead.popleft()
        if is_skipped(line) and not ((first := HASH_ID.match(line)) and first[0].endswith(delimiter)):
            continue
        try:
            if delimiter == ALIGNED or line.count('"') % 2 == 0:
                cells = split_row(line, delimiter)
            else:  # a quote that never closes spoils only its own line
                lines = [f"{text}\n" for _, text in ((number, line), *ahead)]
                reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
                cells = [cell.strip() for cell in next(reader)]
                for _ in range(reader.line_num - 1):
                    ahead.popleft()
        except csv.Error as error:
            yield f"line {number}", [], f"cannot split the row: {error}"
        else:
            yield f"line {number}", cells, None
