"""Reading any puzzle's file, record by record, in flat memory. A bad row becomes a record with an error."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, tee
from typing import Any

from equisolve.errors import InputError
from equisolve.records.documents import JsonReader
from equisolve.records.lines import plain_record, plain_records
from equisolve.records.record import MAX_PREAMBLE, Lines, Record, Title, column_name, is_skipped
from equisolve.records.tables import find_header, table_records
from equisolve.records.text import display_name, stream_lines
from equisolve.runtime.paths import PathLike
from equisolve.runtime.progress import notice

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
        filled = (line for _, line in islice(ahead, MAX_PREAMBLE) if not is_skipped(line))
        if self.json and self.json.match("\n".join(islice(filled, 5))):
            return JsonReader(name, self.columns, self.unpack, self.is_one).records(lines)
        return self.scan(lines)

    def scan(self, lines: Lines) -> Iterator[Record]:
        """The records of a file that is not JSON."""
        lines, ahead = tee(lines)
        header = find_header(ahead, self.columns, lambda line: bool(plain_record(line, "", self.pick)))
        if header:
            return chain(_titles(lines, header.number), table_records(lines, header, self.columns))
        return plain_records(lines, self.pick, self.remark)

    def unpack(self, value: dict[str, Any]) -> list[Any] | None:
        """The inputs in a JSON object of a form that only this kind of puzzle knows, or else None."""
        return None

    def is_one(self, items: list[Any]) -> bool:
        """Whether a list in JSON is the rows of one input, and not several inputs."""
        return False

    def pick(self, cells: list[str]) -> str | None:
        """The input among the cells of a row with no header; None if the row is a title or a header.

        It raises `InputError` if several cells could be the input. By default a row is one whole input,
        unless it names a column.
        """
        return None if {cell.lower() for cell in cells} & set(self.columns) else " ".join(cells)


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
