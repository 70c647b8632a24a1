"""The definitions (.tws, .def) of twsearch and ksolve, and their files of states (.scr).

``Solved``, ``Move`` and ``Scramble`` count pieces from 1, and a ``Move`` lists twists by the slot that a
piece leaves. ``StartState``, ``MoveTransformation`` and ``ScrambleState`` count from 0, and list by the new
slot.
"""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, islice, tee

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.definitions.formats.definition import Definition, check_size, expand, integers, on_line
from equisolve.puzzles.definitions.formats.sets import ROTATION, Pattern, Sets, SetsNotation
from equisolve.puzzles.notation.files import PuzzleLayout
from equisolve.records import Record
from equisolve.records.record import Lines, Title

SIGN = re.compile(r"^[ \t]*Set[ \t]+\S+[ \t]+[0-9]+[ \t]+[0-9]+", re.MULTILINE)

Row = tuple[int, list[str]]  # a line's number and its words
Rows = Iterator[Row]
_WORDS = {"Set": 4, "Solved": 1, "StartState": 1, "Move": 2, "MoveTransformation": 2, "MoveAlias": 3}
_HINTS = ("Ignore", "Multiplicators", "ParallelMoves")  # they shape only ksolve's own tables
_BLOCKS = ("Solved", "StartState", "Move", "MoveTransformation", *_HINTS)
_RESTRICTIONS = {
    "Block": "it bandages pieces",
    "Illegal": "it forbids states",
    "ForbiddenPairs": "it forbids sequences of moves",
    "ForbiddenGroups": "it forbids sequences of moves",
    "MoveLimits": "it limits how often a move is used",
    "MaxDepth": "it limits a solution's length",
    "HTM": "it counts every power of a move as one move",
}
_SETTINGS = ("QTM", "HTM", "Slack", "MaxDepth", "MoveLimits")
_STATES = ("Scramble", "ScrambleState", "StartState", "ScrambleAlg")
_OPENERS = (*_STATES, "RandomScramble", "CPOS", *_SETTINGS)
_FROM_ONE = ("Solved", "Move", "Scramble")
_READ_AHEAD = 1000  # rows in which a file's first block must end


def read_tws(text: str) -> Definition:
    """Read a definition. Its rotations and aliases may be used in scrambles, and are not moves."""
    lines = list(enumerate(text.split("\n"), start=1))
    for number, (word, *rest) in _rows(iter(lines)):  # first, since a bandaged puzzle bends the other rules
        if word in _RESTRICTIONS and (word == "Illegal" or not rest) and f"Set {word} " not in text:
            raise InputError(_unsupported(number, word))
    rows, sets, name, colours, note = _rows(iter(lines)), Sets(), None, None, ""
    moves, sequences, aliases = dict[str, np.ndarray](), dict[str, tuple[int, str]](), set[str]()
    for number, (word, *rest) in rows:
        block = _block(rows, number, word) if word in _BLOCKS else []
        if word == "Ignore":
            note = f"Ignore on line {number} only permits ? in a state, as in ksolve+; all pieces are solved"
        if word == "Name":
            name = " ".join(rest)
        if word in ("Name", *_HINTS):
            continue
        with on_line(number):
            if word not in (*_WORDS, "MoveSequence"):
                raise InputError(f"{word[:30]!r} is not supported")
            if len(rest) + 1 != _WORDS.get(word, max(3, len(rest) + 1)):
                raise InputError(f"{word} has the wrong number of words")
            if (colours is None) == word.startswith("Move"):
                raise InputError(f"{word} is out of place; the order is Set, Solved and Move")
            if word.startswith("Move") and (rest[0] in moves or rest[0] in sequences):
                raise InputError(f"move {rest[0][:30]} is defined twice")
            if word == "Set":
                sets.add(rest[0], *_numbers(rest[1:]))
            elif word in ("Solved", "StartState"):
                sets.goal |= _patterns(block, sets, word)
                colours = sets.colours(sets.goal)
            elif word in ("MoveAlias", "MoveSequence"):
                sequences[rest[0]] = number, " ".join(rest[1:])
                aliases |= {rest[0]} if word == "MoveAlias" else set()
            else:
                moves[rest[0]] = _move(_patterns(block, sets, word), sets, word)
                check_size(sets.size, len(moves))
    if colours is None or not sets.size:
        raise InputError("it needs at least one Set, and then Solved")
    moves = expand(moves, sequences)
    return Definition(
        name=name,
        moves=moves,
        goal=colours,
        extras=aliases | set(filter(ROTATION.fullmatch, moves)),
        note=note,
        notation=partial(TwsNotation, sets),
        layout=partial(_BlockLayout, sets),
    )


class TwsNotation(SetsNotation):
    """A state may also be a ``Scramble``, ``ScrambleState`` or ``ScrambleAlg`` block."""

    def read(self, text: str) -> tuple[np.ndarray, bool]:
        if _opens_block(text.strip().partition("\n")[0].split()):
            record, *more = _states(enumerate(text.split("\n"), start=1), self.sets)
            if record.error or more:
                raise InputError(record.error or "this is several states; give them as a file")
            text = record.text
        return super().read(text)


class _BlockLayout(PuzzleLayout):
    def __init__(self, sets: Sets, puzzle: Puzzle) -> None:
        super().__init__(puzzle)
        self.sets = sets

    def scan(self, lines: Lines) -> Iterator[Record]:
        lines, ahead = tee(lines)
        start = [words for _, words in islice(_rows(ahead), _READ_AHEAD)]
        if any(words == ["End"] or _opens_block(words) for words in start):
            return _states(lines, self.sets)
        return super().scan(lines)


def _states(lines: Lines, sets: Sets) -> Iterator[Record]:
    """Yield each block as a scramble or a colouring. A bad one becomes a record with an error.

    So does one under a setting that we cannot keep to. ``Slack`` only asks for more solutions.
    """
    refusals: dict[str, str] = {}
    for count, rows in enumerate(_grouped(_rows(lines))):
        number, words = rows[0]
        word = words[0]
        if count == 0 and word not in _OPENERS and rows[-1][1] != ["End"]:
            yield from (Title(f"line {number}", " ".join(words)) for number, words in rows)
        elif word == "QTM":
            refusals.pop("HTM", None)
        elif word == "MoveLimits" and len(rows) == 2:  # an empty block lifts the limits
            refusals.pop(word, None)
        elif word == "Slack":
            yield Title(f"line {number}", " ".join(words))
        elif word in _SETTINGS:
            refusals[word] = _unsupported(number, word)
        elif refusals:
            yield Record(f"line {number}", error=f"under {next(iter(refusals.values()))}")
        else:
            yield _record(rows, sets)


def _record(rows: list[Row], sets: Sets) -> Record:
    number, (word, *_) = rows[0]
    try:
        if word not in _STATES:
            raise InputError(f"{word[:30]!r} is not supported")
        if rows[-1][1] != ["End"]:
            raise InputError(f"{word} has no End")
        if word == "ScrambleAlg":
            return Record(f"line {number}", " ".join(" ".join(words) for _, words in rows[1:-1]))
        colours = sets.colours(_patterns(rows[1:-1], sets, word))
    except InputError as error:
        return Record(f"line {number}", error=str(error))
    return Record(f"line {number}", " ".join(["=", *colours]))


def _opens_block(words: list[str]) -> bool:
    return len(words) == 2 and words[0] in _OPENERS and not words[1].endswith(":")


def _grouped(rows: Rows) -> Iterator[list[Row]]:
    """The rows of each block, of each setting, and of each stretch of other text."""
    group: list[Row] = []
    for number, words in chain(rows, [(0, [_OPENERS[0]])]):
        if group and (words[0] in _OPENERS or group[-1][1][0] in ("End", "QTM", "HTM", "Slack", "MaxDepth")):
            yield group
            group = []
        group.append((number, words))


def _unsupported(number: int, word: str) -> str:
    return f"line {number}: {word!r} is not supported: {_RESTRICTIONS[word]}"


def _rows(lines: Lines) -> Rows:
    return ((number, words) for number, line in lines if (words := re.split(r"(?<!\S)#", line)[0].split()))


def _block(rows: Rows, start: int, word: str) -> list[Row]:
    block: list[Row] = []
    for number, words in rows:
        if words == ["End"]:
            return block
        block.append((number, words))
    raise InputError(f"line {start}: {word} has no End")


def _numbers(words: list[str]) -> list[int]:
    if any(word.startswith("?") for word in words):
        raise InputError(
            "a ? in place of a piece is not supported; to ignore pieces, give a mask as the goal"
        )
    if odd := [word for word in words if not re.fullmatch(r"[0-9]{1,9}", word)]:
        raise InputError(f"{odd[0][:30]!r} is not a number")
    return list(map(int, words))


def _patterns(block: list[Row], sets: Sets, keyword: str) -> dict[str, Pattern]:
    """Each set's name is followed by a row of pieces, and perhaps a row of orientations."""
    patterns: dict[str, Pattern] = {}
    name, seen = "", 2
    for number, words in block:
        with on_line(number):
            if not (words[0][0].isdigit() or words[0][0] == "?"):
                if not seen or len(words) > 1 or words[0] in patterns:
                    raise InputError("expected a row of numbers, another set's name, or End")
                name, seen = words[0], 0
                count, turns = sets.shape(name)
            elif (seen := seen + 1) == 1:
                pieces = [piece - (keyword in _FROM_ONE) for piece in _numbers(words)]
                slots = integers(pieces, name, count)
                patterns[name] = Pattern(slots, np.zeros(count, int), np.full(count, turns))
            elif seen == 2:
                free = [word == "?" and not keyword.startswith("Move") for word in words]
                twists = _numbers(["0" if wild else word for word, wild in zip(words, free, strict=True)])
                orientations = integers(twists, f"the orientation of {name}", count, turns)
                patterns[name] = Pattern(patterns[name].pieces, orientations, np.where(free, 1, turns))
            else:
                raise InputError("expected a set's name, or End")
    if not seen:
        raise InputError(f"{name} has no row of pieces")
    return patterns


def _move(patterns: Mapping[str, Pattern], sets: Sets, keyword: str) -> np.ndarray:
    parts = {}
    for name, (sources, twists, _) in patterns.items():
        parts[name] = sources, twists.take(sources, mode="clip") if keyword == "Move" else twists
    return sets.move(parts)
