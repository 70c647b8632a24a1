"""Numbered lines that a reader can look ahead in."""

import re
from collections import deque
from collections.abc import Iterator
from itertools import count, islice

from equisolve.records.record import COMMENT, Lines

_RULE = re.compile(
    r"[\s|]*|[\s|:.*'\u2500-\u257f+=~_-]*(--|[+=~\u2500\u2501\u2550])[\s|:.*'\u2500-\u257f+=~_-]*"
)
_FARTHEST = 400


class Ahead(Iterator[tuple[int, str]]):
    """An iterator of numbered lines."""

    def __init__(self, lines: Lines) -> None:
        self._lines, self._held = lines, deque[tuple[int, str]]()

    def __next__(self) -> tuple[int, str]:
        return self._held.popleft() if self._held else next(self._lines)

    def filled(self) -> Lines:
        """The coming lines without blank ones, comments and rules. None of them is used up."""
        for place in islice(count(), _FARTHEST):
            self._held.extend(islice(self._lines, place + 1 - min(place + 1, len(self._held))))
            if place == len(self._held):
                return
            if not is_empty(self._held[place][1]):
                yield self._held[place]

    def skip_to(self, number: int) -> None:
        """Use up the lines down to the one with this number, which `filled` has given."""
        while self._held and self._held[0][0] <= number:
            self._held.popleft()


def is_empty(text: str) -> bool:
    return bool(COMMENT.match(text) or (len(text) < 400 and _RULE.fullmatch(text)))
