"""Records from users' plain, delimited and JSON files. A bad row becomes a record with an error."""

import csv
import json
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from equisolve.errors import InputError

DELIMITERS = ("\t", ";", "|", ",")
ALIGNED = "  "
MAX_LINES_IN_A_FIELD = 100

COMMENT = re.compile(r"\s*\"?(#|//)")
_EMPTY = re.compile(r"[\s,;|:+=\"-]*")  # blank rows as spreadsheets save them, and ruled lines
_ANSWER = re.compile("solution|answer", re.IGNORECASE)
_JSON = re.compile(r"\s*(\{|\[[\s\[]*([\"{\]]|([0-9]+|null)\s*,))")

Pick = Callable[[list[str]], str | None]
"""Given the cells of a row without a header: its record, or None. Raises `InputError` if it is ambiguous."""


@dataclass(frozen=True)
class Record:
    """``text`` is from the named ``column``, if there was a header; ``fields`` is then the whole row."""

    place: str
    text: str = ""
    column: str | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None


def parse_records(text: str, name: str, columns: Sequence[str], pick: Pick) -> list[Record]:
    """Every record, in order. ``columns`` are the headers that may hold one, the preferred first.

    Comments, empty rows, code fences, and titles above the first record are skipped.
    """
    lines = ["" if line.startswith("```") else line for line in text.split("\n")]
    first = next((i for i, line in enumerate(lines) if not is_skipped(line)), len(lines))
    if first < len(lines) and _JSON.match("\n".join(lines[first : first + 5])):
        records = list(json_records(lines, first, name, columns))
    elif header := _find_header(lines, columns, pick):
        records = list(_table_records(lines, *header, columns))
    else:
        records = list(_plain_records(lines, pick))
    if not records:
        wanted = " or ".join(columns[:2])
        raise InputError(f"{name} has no records: expected one on each line, or a column named {wanted}")
    return records


def is_skipped(line: str) -> bool:
    return bool(COMMENT.match(line) or _EMPTY.fullmatch(line))


def _key(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip(" \t\xa0#:\"'").lower())


def column_name(name: str, columns: Sequence[str]) -> str:
    """A header as one of the known columns, singular or plural, or else as it is."""
    return next((column for column in columns if column.rstrip("s") == _key(name).rstrip("s")), _key(name))


def split_row(line: str, delimiter: str) -> list[str]:
    if delimiter == ALIGNED:
        return re.split(r" {2,}", line.strip())
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _from_fields(place: str, fields: Mapping[str, Any], columns: Sequence[str]) -> Record:
    for column in columns:
        if (value := fields.get(column)) not in (None, ""):
            return Record(place, _flatten(value), column, fields)
    wanted = " or ".join([column for column in columns if column in fields] or columns[:2])
    return Record(place, fields=fields, error=f"no {wanted} given")


def _find_header(lines: list[str], columns: Sequence[str], pick: Pick) -> tuple[int, str] | None:
    """The last line above the first record that names a known column among others, and its delimiter."""
    found = None
    for index, line in enumerate(lines):
        if _EMPTY.fullmatch(line):
            continue
        if not COMMENT.match(line) and _plain_record(line, "", pick) is not None:
            break
        for delimiter in (*DELIMITERS, ALIGNED):
            with suppress(csv.Error):
                cells = split_row(line, delimiter)
                if len(cells) > 1 and any(column_name(cell, columns) in columns for cell in cells):
                    below = next((row for row in lines[index + 1 : index + 50] if not is_skipped(row)), "")
                    if not COMMENT.match(line) or len(split_row(below, delimiter)) == len(cells):
                        found = index, delimiter
                        break
    return found


def _table_records(lines: list[str], index: int, delimiter: str, columns: Sequence[str]) -> Iterator[Record]:
    names = [column_name(cell, columns) for cell in split_row(lines[index], delimiter)]
    for column in columns:
        if names.count(column) > 1:
            raise InputError(f"line {index + 1}: two columns are named {column}; rename one")
    for place, cells, error in split_rows(enumerate(lines[index + 1 :], start=index + 2), delimiter):
        if error:
            yield Record(place, error=error)
        elif any(cells[len(names) :]):
            problem = (
                f"{len(cells)} fields under {len(names)} headers; quote a field that holds {delimiter!r}"
            )
            yield Record(place, error=problem)
        elif [column_name(cell, columns) for cell in cells] != names:  # joined files repeat their header
            yield _from_fields(place, dict(zip(names, cells, strict=False)), columns)


def split_rows(
    numbered: Iterator[tuple[int, str]], delimiter: str
) -> Iterator[tuple[str, list[str], str | None]]:
    """Each row's place, and its cells or else an error. Reads only as far ahead as a quoted field may go."""
    ahead: deque[tuple[int, str]] = deque()
    while True:
        ahead.extend(islice(numbered, MAX_LINES_IN_A_FIELD - len(ahead)))
        if not ahead:
            return
        number, line = ahead.popleft()
        if is_skipped(line) and not re.match(rf"#\w+{re.escape(delimiter)}", line):  # "#1" is an id
            continue
        try:
            more = [text for _, text in ahead] if line.count('"') % 2 else []
            cells, used = _quoted_row([line, *more], delimiter)
        except csv.Error as error:
            yield f"line {number}", [], f"cannot split the row: {error}"
            continue
        for _ in range(used - 1):
            ahead.popleft()
        yield f"line {number}", cells, None


def _quoted_row(lines: list[str], delimiter: str) -> tuple[list[str], int]:
    """The first row, and the lines that it takes. A quote that never closes spoils only its own line."""
    if delimiter == ALIGNED or lines[0].count('"') % 2 == 0:
        return split_row(lines[0], delimiter), 1
    reader = csv.reader(
        (line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    return [cell.strip() for cell in next(reader)], reader.line_num


def _plain_records(lines: list[str], pick: Pick) -> Iterator[Record]:
    started, titles = False, ""
    for number, line in enumerate(lines, start=1):
        if not is_skipped(line):
            record = _plain_record(line, f"line {number}", pick, titles)
            if started := started or record is not None:
                yield record or Record(f"line {number}", line.strip())
            elif _ANSWER.search(line):
                titles = line


def _plain_record(line: str, place: str, pick: Pick, titles: str = "") -> Record | None:
    """``titles`` may be a header without a known column. What it calls a solution is not the record."""
    if not line.lstrip().startswith('"'):
        line = re.split(r"//|\s#", line, maxsplit=1)[0]
    # A comma within square brackets is part of the record.
    line = re.sub(r",(?=[^\[\]]*(\[[^\[\]]*\][^\[\]]*)*\])", "\x1f", line) if len(line) < 2000 else line
    delimiter = next((d for d in DELIMITERS if d in line), "\t")
    try:
        cells, names = split_row(line, delimiter), split_row(titles, delimiter)
        if len(cells) == len(names) > 1:
            cells = [cell for cell, name in zip(cells, names, strict=True) if not _ANSWER.search(name)]
        text = pick([cell.replace("\x1f", ",") for cell in cells if cell])
    except (InputError, csv.Error) as error:
        return Record(place, error=str(error))
    return None if text is None else Record(place, text)


def json_records(lines: list[str], first: int, name: str, columns: Sequence[str]) -> Iterator[Record]:
    try:
        document = json.loads(
            "\n".join("" if COMMENT.match(line) and '"' not in line[:9] else line for line in lines)
        )
    except RecursionError:
        raise InputError(f"{name} nests too deeply") from None
    except ValueError as error:
        rows = {f"line {i + 1}": line for i, line in enumerate(lines) if i >= first and not is_skipped(line)}
        parsed = {place: json_line(line) for place, line in rows.items()}
        if lines[first].strip() in ("[", "{") or not any(isinstance(v, dict | list) for v in parsed.values()):
            raise InputError(f"{name} is not valid JSON: {error}") from None
        for place, value in parsed.items():
            yield (
                Record(place, error="not valid JSON") if value is None else json_item(place, value, columns)
            )
        return
    for number, item in enumerate(_json_items(document, columns), start=1):
        yield json_item(f"item {number}", item, columns)


def json_line(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _json_items(document: Any, columns: Sequence[str]) -> list[Any]:
    """The list of records: the document itself, or the one list in an object around it."""
    if isinstance(document, list):
        return document
    known = {
        column_name(key, columns): value
        for key, value in document.items()
        if column_name(key, columns) in columns
    }
    lists = [value for value in (known or document).values() if isinstance(value, list)]
    # A list of single symbols or moves is one record, not many.
    if len(lists) == 1 and any(isinstance(item, dict) or len(_flatten(item)) > 3 for item in lists[0]):
        return lists[0]
    return [document]


def json_item(place: str, item: Any, columns: Sequence[str]) -> Record:
    if isinstance(item, dict):
        return _from_fields(place, {column_name(key, columns): value for key, value in item.items()}, columns)
    if isinstance(item, str | list):
        return Record(place, _flatten(item))
    return Record(place, error=f"expected text or an object, not {json.dumps(item)[:20]}")


def _flatten(value: Any, depth: int = 0) -> str:
    if isinstance(value, list):
        return " ".join(_flatten(item, depth + 1) for item in value) if depth < 4 else "[…]"
    return "{…}" if isinstance(value, dict) else str(value)
