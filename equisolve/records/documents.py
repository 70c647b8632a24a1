"""Records from JSON and JSON Lines."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from equisolve.errors import InputError
from equisolve.records.record import COMMENT, Lines, Record, column_name, flatten, from_fields, is_skipped
from equisolve.records.text import MAX_BYTES

_MAX_DEPTH = 12  # objects and lists around an input


@dataclass(frozen=True)
class JsonReader:
    """Finds the inputs in the file called ``name``. The other attributes are those of its `Layout`."""

    name: str
    columns: Sequence[str]
    unpack: Callable[[dict[str, Any]], list[Any] | None]
    is_one: Callable[[list[Any]], bool]

    def records(self, lines: Lines) -> Iterator[Record]:
        """JSON Lines is streamed. One document is read whole, so it has a limit."""
        kept, size, rows = [], 0, []
        for number, line in lines:
            kept.append("" if COMMENT.match(line) and '"' not in line[:9] else line)
            if not is_skipped(line):
                rows.append((number, line))
                if len(rows) == 2 and _parsed(rows[0][1]) is not None:
                    return self._each_line(chain(rows, lines))
            if (size := size + len(line) + 1) > MAX_BYTES:
                raise InputError(f"{self.name} is over JSON's limit of {MAX_BYTES >> 20} MB; use JSON Lines")
        try:
            document = json.loads("\n".join(kept))
        except RecursionError:
            raise InputError(f"{self.name} nests too deeply") from None
        except ValueError as error:  # perhaps JSON Lines whose first line is bad
            others = (isinstance(_parsed(row), dict | list) for _, row in rows)
            if rows[0][1].strip() in ("[", "{") or not any(others):
                raise InputError(f"{self.name} is not valid JSON: {error}") from None
            return self._each_line(iter(rows))
        if isinstance(document, dict):
            found = self._within(document, Record(""), self._groups(document) or self._only_list(document))
        else:
            found = self._all([document] if self.is_one(document) else document, Record(""))
        return (replace(record, place=f"item {number}") for number, record in enumerate(found, start=1))

    def _each_line(self, lines: Lines) -> Iterator[Record]:
        for number, line in lines:
            if not is_skipped(line):
                around, item = Record(f"line {number}"), _parsed(line)
                if item is None:
                    yield replace(around, error="not valid JSON")
                else:
                    yield from self._all([item], around)

    def _all(self, items: list[Any], around: Record) -> Iterator[Record]:
        """``around`` has the place, fields and labels that the items inherit."""
        for item in items:
            if isinstance(item, dict):
                yield from self._within(item, around, self._groups(item))
            else:
                yield self._record(item, around)

    def _within(self, item: dict[str, Any], around: Record, groups: list[str]) -> Iterator[Record]:
        """An object is one record, unless it unpacks, or some keys, its ``groups``, hold the inputs."""
        unpacked = self.unpack(item)
        if unpacked is not None or not groups:
            yield from (self._record(part, around) for part in ([item] if unpacked is None else unpacked))
            return
        others = {column_name(key, self.columns): item[key] for key in item if key not in (*groups, "id")}
        labels = (*around.labels, item["id"]) if isinstance(item.get("id"), str) else around.labels
        for key in groups:
            inner = Record(around.place, fields={**around.fields, **others}, labels=(*labels, key))
            yield from self._all(item[key] if isinstance(item[key], list) else [item[key]], inner)

    def _record(self, item: Any, around: Record) -> Record:
        """A bare list is also kept as it is, in the field without a name."""
        if isinstance(item, dict):
            fields = {**around.fields, **{column_name(key, self.columns): item[key] for key in item}}
            return replace(from_fields(around.place, fields, self.columns), labels=around.labels)
        if isinstance(item, list):
            return replace(around, text=flatten(item), fields={**around.fields, "": item})
        if isinstance(item, str):
            return replace(around, text=item)
        return replace(around, error=f"expected text or an object, not {json.dumps(item)[:20]}")

    def _groups(self, item: Any, depth: int = 0) -> list[str]:
        """The keys that are a column's plural, as scrambles and extraScrambles are, or that lead to one."""
        if not isinstance(item, dict) or depth > _MAX_DEPTH:
            return []
        plurals = [prefix + column + "s" for column in self.columns for prefix in ("", "extra", "extra_")]
        groups = []
        for key, value in item.items():
            parts = value if isinstance(value, list) else [value]
            is_plural = key.lower() in plurals and isinstance(value, list) and not self.is_one(value)
            if is_plural or any(self._groups(part, depth + 1) for part in parts):
                groups.append(key)
        named = [key for key in item if column_name(key, self.columns) in self.columns]
        return groups if set(named) <= set(groups) else []

    def _only_list(self, document: dict[str, Any]) -> list[str]:
        """The key of the one list of inputs in a whole document, whatever its name."""
        known = [key for key in document if column_name(key, self.columns) in self.columns]
        lists = [key for key in known or document if isinstance(document[key], list) and document[key]]
        many = [key for key in lists if self._is_many(document[key])]
        if len(many) > 1 and not known and self.unpack(document) is None:
            keys = " and ".join(repr(key[:30]) for key in many[:2])
            raise InputError(f"{self.name} has lists under {keys}; keep one, or name it {self.columns[0]}")
        return many if len(lists) == 1 else []

    def _is_many(self, items: list[Any]) -> bool:
        """A list of single symbols or moves is one input."""
        is_long = (isinstance(i, dict) or len(flatten(i)) > 3 or " " in flatten(i) for i in items)
        return any(is_long) and not self.is_one(items)


def _parsed(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError):
        return None
