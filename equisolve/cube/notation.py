"""Standard cube notation, read into one permutation of the 54 facelets.

The grammar is::

    sequence = { turn amount | "(" sequence ")" amount | "[" formula "]" amount }
    formula  = sequence [ ("," | ":") formula ]        [A, B] = A B A' B'    [A: B] = A B A'
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple, NoReturn

import numpy as np

from equisolve.cube.geometry import FACES, turn
from equisolve.cube.puzzle import SUFFIXES
from equisolve.errors import InputError

MAX_MOVES = 1_000_000
MAX_NESTING = 64

_SLICES = {"M": "L", "E": "D", "S": "F"}  # each follows this face
_ROTATIONS = {"X": "R", "Y": "U", "Z": "F"}
_AMOUNTS = {suffix: amount for amount, suffix in SUFFIXES.items()}

_COMMENT = re.compile(r"//[^\n\r]*|#[^\n\r]*|/\*[^*]*\*/")
_NUMBERING = re.compile(r"\A\s*[0-9]+[.)]\s")  # as timers list their scrambles
_LENGTH = re.compile(r"\([0-9]+[fqhs]\*?(, ?[0-9]+[fqhs]\*?)*\)\s*\Z")  # as solvers end their answers
_TURN = re.compile(
    r"(?:(?<![^\s(\[,:])(?:([1-3])-)?([1-3])(?=[URFDLBurfdlb]))?"  # layers, as in 2R and 2-3Rw
    r"([URFDLB][wW]?|[urfdlbMESxyzXYZ]|(?<![A-Za-z])[mes](?![A-Za-z]))"
)
_AMOUNT = re.compile(r"(?:\s*[*×^]\s*(?=[0-9]))?(['i]?)([0-9]*)(['i]?)")
_WORD = re.compile(r"[^\s()\[\],:]{1,20}|.", re.DOTALL)


class _Effect(NamedTuple):
    permutation: np.ndarray
    length: int

    def then(self, other: "_Effect") -> "_Effect":
        return _Effect(other.permutation[self.permutation], _within_limit(self.length + other.length))

    def inverse(self) -> "_Effect":
        return _Effect(np.argsort(self.permutation), self.length)

    def repeated(self, times: int) -> "_Effect":
        length = _within_limit(self.length * times)
        total, power = _NOTHING.permutation, self.permutation
        while times:
            total, power, times = power[total] if times % 2 else total, power[power], times // 2
        return _Effect(total, length)


_NOTHING = _Effect(np.arange(54), 0)


def _within_limit(length: int) -> int:
    if length > MAX_MOVES:
        raise InputError(f"the scramble repeats past the limit of {MAX_MOVES:,} moves")
    return length


def normalise(text: str) -> str:
    """Remove comments and invisible characters, and convert primes and digits to ASCII."""
    text = re.sub("[’‘′´`ʼʹ‛]|⁻¹", "'", _COMMENT.sub(" ", text))
    text = unicodedata.normalize("NFKC", text)
    return re.sub("[\u200b-\u200f\u2060\ufe0f\ufeff]", "", text).strip()


def is_turn(word: str) -> bool:
    """Whether a word is one turn with its amount."""
    found = _TURN.match(word)
    return found is not None and _AMOUNT.fullmatch(word, found.end()) is not None


def scramble_permutation(scramble: str) -> np.ndarray:
    """Where a scramble sends each facelet. Slices, wide turns and rotations move the centres too."""
    parser = _Parser(_LENGTH.sub("", _NUMBERING.sub("", normalise(scramble))))
    effect = parser.formula(0, bracketed=False)
    if parser.peek():
        parser.fail(f"{parser.peek()!r} closes nothing")
    return effect.permutation


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{problem}, at character {self.at + 1} of the scramble")

    def peek(self, skipping: str = ".") -> str:
        while self.at < len(self.text) and (self.text[self.at].isspace() or self.text[self.at] in skipping):
            self.at += 1
        return self.text[self.at : self.at + 1]

    def formula(self, depth: int, *, bracketed: bool) -> _Effect:
        """Outside square brackets, a comma only separates moves."""
        if depth > MAX_NESTING:
            self.fail(f"brackets nest deeper than the limit of {MAX_NESTING}")
        first = _NOTHING
        while self.peek("." if bracketed else ".,;") not in ("", ")", "]", ",", ":"):
            first = first.then(self.item(depth))
        operator = self.peek()
        if operator not in (",", ":"):
            return first
        if not bracketed:
            self.fail("a conjugate needs square brackets, as in [R: U]")
        self.at += 1
        second = self.formula(depth + 1, bracketed=True)
        if not first.length or not second.length:
            self.fail(f"{operator!r} needs moves on both sides")
        conjugate = first.then(second).then(first.inverse())
        return conjugate.then(second.inverse()) if operator == "," else conjugate

    def item(self, depth: int) -> _Effect:
        opening = self.peek()
        if opening in "([":
            if re.match(r"\[[urfdlb]['2]?\]", self.text[self.at : self.at + 4]):
                self.fail(
                    "a lower-case face in square brackets may be a rotation or a wide turn; use x, y, z or w"
                )
            start, self.at = self.at, self.at + 1
            effect = self.formula(depth + 1, bracketed=opening == "[")
            if self.peek() != (")" if opening == "(" else "]"):
                self.at = start
                self.fail(f"{opening!r} is never closed")
            self.at += 1
            if re.match(r"[xX][0-9]", self.text[self.at : self.at + 2]):
                self.fail("x after a bracket may be a repeat or a rotation; write (R U)2 or (R U) x2")
        elif found := _TURN.match(self.text, self.at):
            effect, self.at = _turn(*found.groups()), found.end()
        else:
            word = _WORD.findall(self.text[self.at : self.at + 20])[0]
            stray = word.strip("0123456789'") == ""
            self.fail(f'the amount "{word}" follows no move' if stray else f"unknown move {word!r}")
        amount = _AMOUNT.match(self.text, self.at)
        assert amount is not None
        before, digits, after = amount.groups()
        if before and after:
            self.fail("two primes may mean a half turn or none; write 2 for a half turn")
        self.at = amount.end()
        effect = effect.repeated(_within_limit(int(digits.lstrip("0")[:12] or 0)) if digits else 1)
        return effect.inverse() if before or after else effect


@cache
def _turn(first: str | None, last: str | None, name: str) -> _Effect:
    letter = name[0].upper()
    if letter in _SLICES:
        return _Effect(turn(_SLICES[letter], [2]), 1)
    if letter in _ROTATIONS:
        return _Effect(turn(_ROTATIONS[letter], [1, 2, 3]), 1)
    wide = name != letter
    outer = int(last or (2 if wide else 1))
    inner = int(first or (1 if wide else outer))
    return _Effect(turn(letter, range(min(inner, outer), max(inner, outer) + 1)), 1)


def merge_turns(moves: Iterable[str]) -> list[str]:
    """Face turns with neighbours merged, also across a turn of the opposite face.

    >>> merge_turns(["R", "R", "U", "D", "U'"])
    ['R2', 'D']
    """
    merged: list[tuple[str, int]] = []
    for move in moves:
        if not move or move[0] not in FACES or move[1:] not in _AMOUNTS:
            raise InputError(f"{move[:20]!r} is not a face turn")
        face, amount = move[0], _AMOUNTS[move[1:]]
        opposite = FACES[FACES.index(face) - 3]
        at = len(merged) - (2 if merged and merged[-1][0] == opposite else 1)
        if at >= 0 and merged[at][0] == face:
            amount = (amount + merged[at][1]) % 4
            merged[at : at + 1] = [(face, amount)] if amount else []
        else:
            merged.append((face, amount))
    return [face + SUFFIXES[amount] for face, amount in merged]


def quarter_turns(moves: Iterable[str]) -> int:
    """The length of some face turns when a half turn counts twice."""
    return sum(2 if move.endswith("2") else 1 for move in moves)
