"""Reading any puzzle's file, record by record, in flat memory. A bad row becomes a record with an error."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, tee
from typing import Any

from equisolve.errors import InputError
from equisolve.records.documents import json_records
from equisolve.records.lines import plain_record, plain_records
from equisolve.records.record import COMMENT, EMPTY, Lines, Record, Title, column_name, is_skipped
from equisolve.records.tables import DELIMITERS, Header, headers, split_row, table_records
from equisolve.records.text import display_name, stream_lines
from equisolve.runtime.paths import PathLike
from equisolve.runtime.progress import notice

MAX_PREAMBLE = 1_000_000  # lines above the first record, among which a header is looked for
_QUOTED = 3  # skipped lines that a note shows


class Layout:
    """How a kind of puzzle lies in a file. By default it is one line, one cell of a table, or one JSON item.

    Comments, empty rows and code fences are skipped. So are titles above the first record, with a note on
    standard error. A subclass writes `pick` to tell an input from a title, or `scan` if an input takes
    several lines.

    Attributes:
        columns: The headers that may hold an input, the preferred first.
        json: Matches the start of a file that is JSON. None if no file is.
        missing: Ends the message for a file without records.
        remark: Matches a line that is a title wherever it stands. None if no line is.
    """

    columns: Sequence[str] = ("input",)
    json: re.Pattern[str] | None = re.compile(r"\s*(\{|\[[\s\[]*([\"{\]]|([0-9]+|null)\s*,))")
    missing = "no records: expected one on each line, or a column named input"
    remark: re.Pattern[str] | None = None

    def records(self, lines: Lines, name: str) -> Iterator[Record]:
        """The records among a file's numbered lines. ``name`` is what messages call the file."""
        lines, ahead = tee(lines)
        start = [line for _, line in islice(_filled(ahead), 5)]
        if self.json and self.json.match("\n".join(start)):
            return json_records(lines, name, self.columns, self.unpack)
        return self.scan(lines)

    def scan(self, lines: Lines) -> Iterator[Record]:
        """The records of a file that is not JSON."""
        lines, ahead = tee(lines)
        if header := self._header(ahead):
            return chain(_titles(lines, header.number), table_records(lines, header, self.columns))
        return plain_records(lines, self.pick, self.remark)

    def unpack(self, value: dict[str, Any]) -> list[Any] | None:
        """The inputs in a JSON object of a form that only this kind of puzzle knows, or else None."""
        return None

    def pick(self, cells: list[str]) -> str | None:
        """The input among the cells of a row with no header; None if the row is a title or a header.

        It raises `InputError` if several cells could be the input. By default a row is one whole input,
        unless it names a column.
        """
        return None if {cell.lower() for cell in cells} & set(self.columns) else " ".join(cells)

    def _header(self, lines: Lines) -> Header | None:
        """The last header above the first record. One in a comment must fit the row below it."""
        found, commented = None, list[Header]()
        for number, line in islice(lines, MAX_PREAMBLE):
            if COMMENT.match(line):
                commented = [*headers(number, line, self.columns), *commented[:200]]
            elif not EMPTY.fullmatch(line):
                found = next((header for header in commented if _fits(header, line)), found)
                if plain_record(line, "", self.pick) is not None:
                    if found and not _fits(found, line):  # Twisty Timer's header and rows differ in this
                        others = (found._replace(delimiter=delimiter) for delimiter in DELIMITERS)
                        found = next((header for header in others if _fits(header, line)), found)
                    break
                found, commented = next(headers(number, line, self.columns), found), []
        return found


def read_records(path: PathLike, layout: Layout) -> Iterator[Record]:
    """Stream a text, CSV, TSV or JSON file's records, in order.

    Args:
        path: The file, in UTF-8, UTF-16, UTF-32 or Windows-1252. "-" is standard input.
        layout: How the puzzle's inputs lie in it.

    Raises:
        InputError: If the file cannot be read, or has no record at all.
    """
    name, started, titles, count = display_name(path), False, list[Record](), 0
    lines = enumerate(("" if line.startswith("```") else line for line in stream_lines(path)), start=1)
    for record in layout.records(lines, name):
        if not isinstance(record, Title):
            if not started:
                _report(name, titles, count)
                started, titles, count = True, [], 0
            yield record
        elif column_name(record.text, layout.columns) not in layout.columns:
            titles, count = [*titles, record][:_QUOTED], count + 1
    if not started:
        raise InputError(f"{name} has {layout.missing}")
    _report(name, titles, count)


def _report(name: str, titles: list[Record], count: int) -> None:
    if count:
        quoted = ", ".join(f"{title.place} {title.text[:40]!r}" for title in titles)
        more = f" and {count - len(titles):,} more" * (count > len(titles))
        notice(f"note: {name}: found no input in {quoted}{more}")


def _titles(lines: Lines, header: int) -> Iterator[Title]:
    """Take the lines down to the header's."""
    for number, line in lines:
        if number >= header:
            return
        if not is_skipped(line):
            yield Title(f"line {number}", line.strip())


def _filled(lines: Lines) -> Lines:
    return (line for line in islice(lines, MAX_PREAMBLE) if not is_skipped(line[1]))


def _fits(header: Header, row: str) -> bool:
    try:
        return len(split_row(row, header.delimiter)) == len(header.names)
    except csv.Error:
        return False
