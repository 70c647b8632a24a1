"""Records from JSON and JSON Lines."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from equisolve.errors import InputError
from equisolve.records.record import COMMENT, Lines, Record, column_name, flatten, from_fields, is_skipped
from equisolve.records.text import MAX_BYTES


def json_records(lines: Lines, name: str, columns: Sequence[str]) -> Iterator[Record]:
    """JSON Lines is streamed. One document is read whole, so it has a limit."""
    kept, size, rows = [], 0, []
    for number, line in lines:
        kept.append("" if COMMENT.match(line) and '"' not in line[:9] else line)
        if not is_skipped(line):
            rows.append((number, line))
            if len(rows) == 2 and json_line(rows[0][1]) is not None:
                return _each_line(chain(rows, lines), columns)
        if (size := size + len(line) + 1) > MAX_BYTES:
            raise InputError(f"{name} is larger than JSON's limit of {MAX_BYTES >> 20} MB; use JSON Lines")
    try:
        items = _json_items(json.loads("\n".join(kept)), columns)
    except RecursionError:
        raise InputError(f"{name} nests too deeply") from None
    except ValueError as error:  # perhaps JSON Lines whose first line is bad
        if rows[0][1].strip() in ("[", "{") or not any(
            isinstance(json_line(row), dict | list) for _, row in rows
        ):
            raise InputError(f"{name} is not valid JSON: {error}") from None
        return _each_line(iter(rows), columns)
    return (json_item(f"item {number}", item, columns) for number, item in enumerate(items, start=1))


def _each_line(lines: Lines, columns: Sequence[str]) -> Iterator[Record]:
    for number, line in lines:
        if not is_skipped(line):
            place, item = f"line {number}", json_line(line)
            yield Record(place, error="not valid JSON") if item is None else json_item(place, item, columns)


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
    if len(lists) == 1 and any(isinstance(item, dict) or len(flatten(item)) > 3 for item in lists[0]):
        return lists[0]
    return [document]


def json_item(place: str, item: Any, columns: Sequence[str]) -> Record:
    if isinstance(item, dict):
        return from_fields(place, {column_name(key, columns): value for key, value in item.items()}, columns)
    if isinstance(item, str | list):
        return Record(place, flatten(item))
    return Record(place, error=f"expected text or an object, not {json.dumps(item)[:20]}")
