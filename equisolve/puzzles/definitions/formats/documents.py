"""A JSON definition that can say on which line a key stands."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from equisolve.errors import InputError
from equisolve.puzzles.definitions.formats.definition import on_line

_TOKEN = re.compile(r'("(?:[^"\\]|\\.)*")\s*(:?)|([{}])')


class Object(dict[str, Any]):
    """A JSON object, with the line of each key."""

    lines: dict[str, int]

    def check(self, *, required: Collection[str], optional: Collection[str] = ()) -> None:
        """Name the first key that is not supported, or is missing."""
        for key in self:
            if key not in (*required, *optional):
                raise InputError(f"line {self.lines[key]}: {key[:40]!r} is not supported")
        for key in required:
            if key not in self:
                raise InputError(f"{key} is missing")

    @contextmanager
    def at(self, key: str) -> Iterator[Any]:
        """Give a key's value, and put its line before any error that has none."""
        with on_line(self.lines[key]):
            yield self[key]


def parse_json(text: str) -> Any:
    """Parse JSON into `Object`s. A repeated key is refused, since it would silently replace the first.

    Raises:
        json.JSONDecodeError: If the text is not JSON.
    """
    closed = _key_lines(text)

    def build(pairs: list[tuple[str, Any]]) -> Object:
        made = Object()
        made.lines = {}
        for (key, value), line in zip(pairs, next(closed), strict=True):
            if key in made:
                raise InputError(f"line {line}: the key {key[:40]!r} is given twice")
            made[key], made.lines[key] = value, line
        return made

    try:
        return json.loads(text, object_pairs_hook=build)
    except (InputError, json.JSONDecodeError):
        raise
    except (RecursionError, ValueError):
        raise InputError("its JSON nests too deeply, or has a number with too many digits") from None


def as_object(value: Any, label: str) -> Object:
    if not isinstance(value, Object):
        raise InputError(f"{label} must be a JSON object")
    return value


def _key_lines(text: str) -> Iterator[list[int]]:
    """The lines of each object's keys, in the order in which the objects close."""
    opened: list[list[int]] = []
    line, counted = 1, 0
    for token in _TOKEN.finditer(text):
        if token[3] == "{":
            opened.append([])
        elif token[3]:
            yield opened.pop()
        elif token[2]:
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            opened[-1].append(line)
