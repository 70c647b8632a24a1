"""twsearch's definitions (.tws) and its files of states (.scr).

``Solved``, ``Move`` and ``Scramble`` count pieces from 1, and a ``Move`` lists twists by the slot that a
piece leaves. ``StartState``, ``MoveTransformation`` and ``ScrambleState`` count from 0, and list by the new
slot.
"""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import chain, tee

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.files import PuzzleLayout
from equisolve.puzzles.formats.definition import Definition, check_size, expand, integers
from equisolve.puzzles.formats.sets import ROTATION, Pattern, Sets
from equisolve.puzzles.notation import Notation
from equisolve.records import Layout, Record
from equisolve.records.record import Lines

SIGN = re.compile(r"^[ \t]*Set[ \t]+\S+[ \t]+[0-9]+[ \t]+[0-9]+", re.MULTILINE)

Rows = Iterator[tuple[int, list[str]]]
_WORDS = {
    "Name": 2,
    "Set": 4,
    "Solved": 1,
    "StartState": 1,
    "Move": 2,
    "MoveTransformation": 2,
    "MoveAlias": 3,
}
_STATES = ("Scramble", "ScrambleState", "StartState", "ScrambleAlg", "CPOS")
_FROM_ONE = ("Solved", "Move", "Scramble")


def read_tws(text: str) -> Definition:
    """Read a definition. Its rotations and aliases may be used in scrambles, and are not moves."""
    rows, sets, name, goal = _rows(enumerate(text.split("\n"), start=1)), Sets(), None, None
    moves, sequences, aliases = dict[str, np.ndarray](), dict[str, tuple[int, str]](), set[str]()
    for number, (word, *rest) in rows:
        block = (
            _block(rows, number, word)
            if word in ("Solved", "StartState", "Move", "MoveTransformation")
            else []
        )
        try:
            if word not in (*_WORDS, "MoveSequence"):
                raise InputError(f"{word[:30]!r} is not supported")
            if len(rest) + 1 != _WORDS.get(word, max(3, len(rest) + 1)):
                raise InputError(f"{word} has the wrong number of words")
            if (goal is None) == word.startswith("Move"):
                raise InputError(f"{word} is out of place; the order is Name, Set, Solved and Move")
            if word.startswith("Move") and (rest[0] in moves or rest[0] in sequences):
                raise InputError(f"move {rest[0][:30]} is defined twice")
            if word == "Name":
                name = rest[0]
            elif word == "Set":
                sets.add(rest[0], *_numbers(rest[1:]))
            elif word in ("Solved", "StartState"):
                goal = sets.in_order() | _patterns(block, sets, word)
                colours = sets.colours(goal, goal)
            elif word in ("MoveAlias", "MoveSequence"):
                sequences[rest[0]] = number, " ".join(rest[1:])
                aliases |= {rest[0]} if word == "MoveAlias" else set()
            else:
                moves[rest[0]] = _move(_patterns(block, sets, word), sets, word)
                check_size(sets.size, len(moves))
        except InputError as error:
            raise InputError(_located(number, error)) from None
    if goal is None or not sets.size:
        raise InputError("it needs at least one Set, and then Solved")
    moves = expand(moves, sequences)
    extras = aliases | set(filter(ROTATION.fullmatch, moves))
    return Definition(
        name=name, moves=moves, goal=colours, extras=extras, notation=partial(TwsNotation, sets, goal)
    )


class TwsNotation(Notation):
    """A state may also be a ``Scramble``, ``ScrambleState`` or ``ScrambleAlg`` block."""

    def __init__(
        self, sets: Sets, goal: Mapping[str, Pattern], puzzle: Puzzle, extras: Mapping[str, np.ndarray]
    ) -> None:
        super().__init__(puzzle, extras, counted_digits=False)
        self._sets, self._solved = sets, goal

    @property
    def layout(self) -> Layout:
        return _BlockLayout(self)

    def read(self, text: str) -> tuple[np.ndarray, bool]:
        if _opens_block(text.strip().partition("\n")[0]):
            record, *more = self.blocks(enumerate(text.split("\n"), start=1))
            if record.error or more:
                raise InputError(record.error or "this is several states; give them as a file")
            text = record.text
        return super().read(text)

    def blocks(self, lines: Lines) -> Iterator[Record]:
        """Yield each block as a scramble or a colouring. A bad one becomes a record with an error."""
        block: list[tuple[int, list[str]]] = []
        for number, words in chain(_rows(lines), [(0, [_STATES[0]])]):
            if block and (words[0] in _STATES or block[-1][1] == ["End"]):
                yield self._record(block)
                block = []
            block.append((number, words))

    def _record(self, rows: list[tuple[int, list[str]]]) -> Record:
        number, (word, *_) = rows[0]
        try:
            if word not in _STATES[:-1]:
                raise InputError(f"{word[:30]!r} is not supported")
            if rows[-1][1] != ["End"]:
                raise InputError(f"{word} has no End")
            if word == "ScrambleAlg":
                return Record(f"line {number}", " ".join(" ".join(words) for _, words in rows[1:-1]))
            colours = self._sets.colours(_patterns(rows[1:-1], self._sets, word), self._solved)
        except InputError as error:
            return Record(f"line {number}", error=str(error))
        return Record(f"line {number}", " ".join(["=", *colours]))


class _BlockLayout(PuzzleLayout):
    def __init__(self, notation: TwsNotation) -> None:
        super().__init__(notation.puzzle, notation.reads)
        self._notation = notation

    def scan(self, lines: Lines) -> Iterator[Record]:
        lines, ahead = tee(lines)
        _, first = next(_rows(ahead), (0, []))
        return self._notation.blocks(lines) if _opens_block(" ".join(first)) else super().scan(lines)


def _opens_block(line: str) -> bool:
    return len(words := line.split()) == 2 and words[0] in _STATES


def _rows(lines: Lines) -> Rows:
    return ((number, words) for number, line in lines if (words := re.split(r"(?<!\S)#", line)[0].split()))


def _block(rows: Rows, start: int, word: str) -> list[tuple[int, list[str]]]:
    block: list[tuple[int, list[str]]] = []
    for number, words in rows:
        if words == ["End"]:
            return block
        block.append((number, words))
    raise InputError(f"line {start}: {word} has no End")


def _located(number: int, error: InputError) -> str:
    return str(error) if str(error).startswith("line ") else f"line {number}: {error}"


def _numbers(words: list[str]) -> list[int]:
    if odd := [word for word in words if not re.fullmatch(r"[0-9]{1,9}", word)]:
        raise InputError(f"{odd[0][:30]!r} is not a number")
    return list(map(int, words))


def _patterns(block: list[tuple[int, list[str]]], sets: Sets, keyword: str) -> dict[str, Pattern]:
    """Each set's name is followed by a row of pieces, and perhaps a row of orientations."""
    patterns: dict[str, Pattern] = {}
    name, seen = "", 2
    for number, words in block:
        try:
            if not (words[0][0].isdigit() or words[0] == "?"):
                if not seen or len(words) > 1 or words[0] in patterns:
                    raise InputError("expected a row of numbers, another set's name, or End")
                name, seen = words[0], 0
                count, turns = sets.shape(name)
            elif (seen := seen + 1) == 1:
                pieces = [piece - (keyword in _FROM_ONE) for piece in _numbers(words)]
                patterns[name] = sets.in_order()[name]._replace(pieces=integers(pieces, name, count))
            elif seen == 2:
                free = (
                    np.array(words) == "?" if not keyword.startswith("Move") else np.zeros(len(words), bool)
                )
                twists = _numbers(["0" if wild else word for word, wild in zip(words, free, strict=True)])
                orientations = integers(twists, f"the orientation of {name}", count, turns)
                patterns[name] = Pattern(patterns[name].pieces, orientations, np.where(free, 1, turns))
            else:
                raise InputError("expected a set's name, or End")
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    if not seen:
        raise InputError(f"{name} has no row of pieces")
    return patterns


def _move(patterns: Mapping[str, Pattern], sets: Sets, keyword: str) -> np.ndarray:
    return sets.move(
        {
            name: (sources, twists.take(sources, mode="clip") if keyword == "Move" else twists)
            for name, (sources, twists, _) in patterns.items()
        }
    )
