"""Events: the names by which competitions and timers say which puzzle a scramble is for.

A pyraminx's scramble is also a valid one for the cube, so only its label tells them apart.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from equisolve.puzzles.files import StateLayout
from equisolve.records.lines import plain_record
from equisolve.records.record import COMMENT, Lines, Record, Title, flatten

_COLUMNS = ("eventid", "event_id", "event", "event_name", "puzzle", "puzzle_type", "scramble_type", "scrtype")
_EVENT = re.compile(
    r"""(?<![a-z0-9])(?:
        (?P<size>[2-9]|1[0-9])(?:(?:[x×](?P=size)){1,2}|(?P=size){2})(?:oh|bf|fm|ft|mb[fo]|ni|so|o|wca|bld)?
      | cube[_ ]?(?P<layers>[2-9])(?:/[2-9]/[2-9])?(?![x×])
      | (?P<megaminx>minx|mega(?:minx)?|mg(?:mp|mc|mo|mso))
      | pyra(?:m|minx)?|m?pyr(?:so|o|m)?|skewb|skb(?:so|o)?|sq-?1|squan|square[- ]?(?:1|one)|sqrs
      | clock|clk(?:wca|o)?|fto(?:so)?|kilominx|klm(?:so|p)|redi|mtetram|[0-9]x[0-9]x[0-9]
    )(?![a-z0-9])""",
    re.VERBOSE,
)
_FILLER = re.compile(r"event|puzzle|cube|scrambles?|round|group|set|final|\b(r?[0-9]{1,2}|[a-z])\b|[\W_]")
_MULTI_BLIND = re.compile(r"333mb[fo]|r3ni|multi|mbld", re.IGNORECASE)


class EventLayout(StateLayout):
    """A row is invalid if a column, a JSON key or the title above it names another puzzle than `event`."""

    event: str

    def records(self, lines: Lines, name: str) -> Iterator[Record]:
        title = ""
        for record in super().records(lines, name):
            if self._is_title(record):
                title = record.text
                yield Title(record.place, title)
                continue
            labels = _labels(record) or [title]
            others = [label for label in labels if _event(label) not in (None, self.event)]
            unknown = [flatten(record.fields[key]) for key in _COLUMNS[:2] if record.fields.get(key)]
            others += [label for label in unknown if _event(label) is None]
            if others and not isinstance(record, Title):
                yield replace(
                    record, error=f"its event is {others[0][:30]!r}, and the puzzle is {self.event}"
                )
            else:
                yield replace(record, labels=tuple(labels))

    def scan(self, lines: Lines) -> Iterator[Record]:
        """A comment that only names an event is a title."""
        return super().scan((n, line.strip('"#/ ') if _is_heading(line) else line) for n, line in lines)

    def _is_title(self, record: Record) -> bool:
        words = re.sub(
            r"(?<![\w×])[0-9]{3}(?![\w×])", " ", record.text[:200]
        )  # a bare 444 is a count or a time
        if record.fields or not (_event(words) or re.match(r"(?i)\W*event\W+[0-9]{3}", record.text)):
            return False
        return record.place.startswith("line") and plain_record(record.text, "", self.pick) is None


def is_multi_blind(record: Record) -> bool:
    """Whether a record of an `EventLayout` is labelled as an attempt at several cubes."""
    return any(map(_MULTI_BLIND.search, record.labels))


def _event(label: str) -> str | None:
    """The puzzle that a label names, as `load_puzzle` calls it if it is built in."""
    found = _EVENT.search(label.lower().replace("r3ni", "333"))
    if found is None:
        return None
    size = found["size"] or found["layers"]
    if size:
        return f"cube{size}"
    return "megaminx" if found["megaminx"] else found[0]


def _labels(record: Record) -> list[str]:
    """Outside JSON, a number without a header is more likely a row's than an event's."""
    stated = [flatten(record.fields[key]) for key in _COLUMNS if key in record.fields]
    beside = [label for label in record.labels if not label.isdigit() or record.place.startswith("item")]
    return [*filter(_event, stated), *filter(_only_names_an_event, beside)]


def _only_names_an_event(text: str) -> bool:
    rest, count = _EVENT.subn(" ", text[:200].lower())
    return count > 0 and not _FILLER.sub("", rest)


def _is_heading(line: str) -> bool:
    return (
        bool(COMMENT.match(line))
        and bool(re.search("[A-Za-z×]{2}|[0-9][x×]", line))
        and _only_names_an_event(line)
    )
