"""One item of a user's file, and the column that it comes from."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

COMMENT = re.compile(r"\s*\"?(#|//)")
EMPTY = re.compile(r"[\s,;|:+=\"-]*")  # blank rows as spreadsheets save them, and ruled lines
HASH_ID = re.compile(r"\s*\"?#[^\s,;|#]+[,;|\t]")  # a first cell such as #1 or #N/A, which is no comment
# Columns in which a row may state its own goal.
GOALS = ("goal", "goal_state", "target", "target_state", "end", "end_state", "final", "final_state")
MAX_PREAMBLE = 1_000_000  # lines above the first record, among which a header is looked for

Lines = Iterator[tuple[int, str]]
"""Lines with their numbers."""


@dataclass(frozen=True)
class Record:
    """One input of a solver, not yet checked.

    Attributes:
        place: Where it is in its file, such as "line 3". It is empty for an input that was given directly.
        text: The input.
        column: The column that ``text`` is from, if the file has a header.
        fields: The whole row, by column, if the file has a header. In JSON, the keys of the objects around
            the item are among them.
        error: Why the row could not be read.
        labels: Text beside it that has no column: the other cells of a row without a header, or the keys and
            ids under which it lies in JSON.
    """

    place: str
    text: str = ""
    column: str | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None
    labels: tuple[str, ...] = ()

    def located(self, problem: str) -> str:
        """A message with the record's place before it."""
        return f"{self.place}: {problem}" if self.place else problem


class Title(Record):
    """A line that holds no input. The reader leaves it out, and says so."""


def is_skipped(line: str) -> bool:
    return bool(COMMENT.match(line) or EMPTY.fullmatch(line))


def column_name(name: str, columns: Sequence[str]) -> str:
    """A header as one of the known columns, singular or plural, or else as it is."""
    return next((column for column in columns if column.rstrip("s") == _key(name).rstrip("s")), _key(name))


def _key(name: str) -> str:
    return re.sub(r"[\s-]+", "_", name.strip(" \t\xa0#:\"'").lower())


def from_fields(place: str, fields: Mapping[str, Any], columns: Sequence[str], shortest: int = 1) -> Record:
    """The first of the columns that is filled. Text of fewer than ``shortest`` characters comes last."""
    texts = {column: flatten(fields[column]) for column in columns if fields.get(column) not in (None, "")}
    if not texts:
        wanted = " or ".join([column for column in columns if column in fields] or columns[:2])
        return Record(place, fields=fields, error=f"no {wanted} given")
    column = min(texts, key=lambda column: len(texts[column]) < shortest)
    return Record(place, texts[column], column, fields)


def flatten(value: Any, depth: int = 0) -> str:
    if isinstance(value, list):
        return " ".join(flatten(item, depth + 1) for item in value) if depth < 4 else "[…]"
    return "{…}" if isinstance(value, dict) else str(value)
