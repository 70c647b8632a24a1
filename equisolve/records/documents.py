"""Records from JSON and JSON Lines."""

import json
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any

from equisolve.errors import InputError
from equisolve.records.record import COMMENT, Lines, Record, column_name, flatten, from_fields, is_skipped
from equisolve.records.text import MAX_BYTES

Unpack = Callable[[dict[str, Any]], list[Any] | None]
"""Gives the items in a JSON object of a special form, or None for an ordinary object."""


def json_records(lines: Lines, name: str, columns: Sequence[str], unpack: Unpack) -> Iterator[Record]:
    """JSON Lines is streamed. One document is read whole, so it has a limit."""
    kept, size, rows = [], 0, []
    for number, line in lines:
        kept.append("" if COMMENT.match(line) and '"' not in line[:9] else line)
        if not is_skipped(line):
            rows.append((number, line))
            if len(rows) == 2 and json_line(rows[0][1]) is not None:
                return _each_line(chain(rows, lines), columns, unpack)
        if (size := size + len(line) + 1) > MAX_BYTES:
            raise InputError(f"{name} is larger than JSON's limit of {MAX_BYTES >> 20} MB; use JSON Lines")
    try:
        document = json.loads("\n".join(kept))
    except RecursionError:
        raise InputError(f"{name} nests too deeply") from None
    except ValueError as error:  # perhaps JSON Lines whose first line is bad
        if rows[0][1].strip() in ("[", "{") or not any(
            isinstance(json_line(row), dict | list) for _, row in rows
        ):
            raise InputError(f"{name} is not valid JSON: {error}") from None
        return _each_line(iter(rows), columns, unpack)
    items = (
        item for found in _json_items(document, columns, unpack, name) for item in _unpacked(found, unpack)
    )
    return (json_item(f"item {number}", item, columns) for number, item in enumerate(items, start=1))


def _unpacked(item: Any, unpack: Unpack) -> list[Any]:
    found = unpack(item) if isinstance(item, dict) else None
    return [item] if found is None else found


def _each_line(lines: Lines, columns: Sequence[str], unpack: Unpack) -> Iterator[Record]:
    for number, line in lines:
        if not is_skipped(line):
            place, item = f"line {number}", json_line(line)
            if item is None:
                yield Record(place, error="not valid JSON")
            else:
                yield from (json_item(place, part, columns) for part in _unpacked(item, unpack))


def json_line(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None


def _json_items(document: Any, columns: Sequence[str], unpack: Unpack, name: str) -> list[Any]:
    """The list of records: the document itself, or the one list in an object around it."""
    if isinstance(document, list):
        return document
    if unpack(document) is not None:
        return [document]
    known = {
        column_name(key, columns): value
        for key, value in document.items()
        if column_name(key, columns) in columns
    }
    lists = {key: value for key, value in (known or document).items() if isinstance(value, list) and value}
    # A list of single symbols or moves is one record, not many.
    many = [
        key for key, items in lists.items() if any(isinstance(i, dict) or len(flatten(i)) > 3 for i in items)
    ]
    if len(many) > 1 and not known:
        keys = " and ".join(f"{key[:30]!r}" for key in many[:2])
        raise InputError(f"{name} has lists under {keys}; keep one, or name it {columns[0]}")
    return lists[many[0]] if len(lists) == len(many) == 1 else [document]


def json_item(place: str, item: Any, columns: Sequence[str]) -> Record:
    if isinstance(item, dict):
        return from_fields(place, {column_name(key, columns): value for key, value in item.items()}, columns)
    if isinstance(item, str | list):
        return Record(place, flatten(item))
    return Record(place, error=f"expected text or an object, not {json.dumps(item)[:20]}")
