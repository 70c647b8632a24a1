"""The grammar of scrambles, which all twisty puzzles share. Each has its own words for single turns.

::

    sequence = { turn amount | "(" sequence ")" amount | "[" formula "]" amount }
    formula  = sequence [ ("," | ":") formula ]        [A, B] = A B A' B'    [A: B] = A B A'
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple, NoReturn

import numpy as np

from equisolve.errors import InputError

MAX_MOVES = 1_000_000
MAX_NESTING = 64

_COMMENT = re.compile(r"//[^\n\r]*|#[^\n\r]*|/\*[^*]*\*/")
_TIME = r"\(?(?:(?:DNF\()?(?:[0-9]+:)*[0-9]+\.[0-9]{2,3}\+?\)?|DN[FS])\)?(?:\[[^\]]*\])?"
_BEFORE = re.compile(rf"\A(?:[0-9]+[.)]\s+)?(?:{_TIME}\s+)?(?:(?i:scramble)\s*[0-9]*\s*:\s*)?")
_AFTER = re.compile(r"(?:\([0-9]+[fqhs]\*?(?:, ?[0-9]+[fqhs]\*?)*\)|@[0-9]{4}-[-0-9 :]{5,20})\Z")
_STAMP = re.compile(r"(?<=[A-Za-z0-9'+-]) ?@[0-9]+(?:\.[0-9]+)?(?:ms)?(?![^\s,;)\]])")  # a smart cube's R@120
ONLY_A_TIME = re.compile(rf"\s*(?:[0-9]+[.)]\s+)?(?:(?i:time):\s*)?{_TIME}\s*")
"""A line that a timer writes above a scramble."""


def normalise(text: str) -> str:
    """Remove comments, invisible characters, and what timers and solvers write around a scramble.

    Primes and digits become ASCII.

    Example:
        >>> normalise("3. 12.05  R U’ // easy")
        "R U'"
    """
    text = re.sub("[’‘′´`ʼʹ‛]|⁻¹", "'", _COMMENT.sub(" ", text))
    text = re.sub("[\u200b-\u200f\u2060\ufe0f\ufeff]", "", unicodedata.normalize("NFKC", text))
    return _STAMP.sub("", _AFTER.sub("", _BEFORE.sub("", text.strip()))).strip()


class Effect(NamedTuple):
    """What a sequence of turns does.

    Attributes:
        permutation: Where each position's sticker goes.
        length: The number of turns.
        word: Lists the moves' indices, with ``~i`` for the inverse of move i. It is None if some turn is no
            product of the puzzle's moves, as a rotation may be.
    """

    permutation: np.ndarray
    length: int = 1
    word: Callable[[], list[int]] | None = None

    def inverse(self) -> Effect:
        word = self.word
        return Effect(
            np.argsort(self.permutation), self.length, word and (lambda: [~i for i in word()[::-1]])
        )

    def repeated(self, times: int) -> Effect:
        length, word = _within_limit(self.length * times), self.word
        total, power, left = np.arange(len(self.permutation)), self.permutation, times
        while left:
            total, power, left = power[total] if left % 2 else total, power[power], left // 2
        return Effect(total, length, word and (lambda: word() * times if length else []))


def product(effects: Sequence[Effect], size: int) -> Effect:
    """Return the effect of playing several in turn, on ``size`` positions."""
    total, words = np.arange(size), [effect.word for effect in effects if effect.word]
    for effect in effects:
        total = effect.permutation[total]
    spell = (lambda: [i for word in words for i in word()]) if len(words) == len(effects) else None
    return Effect(total, _within_limit(sum(effect.length for effect in effects)), spell)


def append(effects: list[Effect], effect: Effect) -> None:
    """Add to a list of effects, and merge them now and then, so that a long scramble takes little memory."""
    effects.append(effect)
    if len(effects) == 1000:
        effects[:] = [product(effects, len(effect.permutation))]


def _within_limit(length: int) -> int:
    if length > MAX_MOVES:
        raise InputError(f"the scramble repeats past the limit of {MAX_MOVES:,} moves")
    return length


class Parser:
    """Reads one scramble. A subclass writes `turn`, and may change the two patterns.

    Attributes:
        amount: Matches what follows a turn or a bracket, with groups for a prime, digits and a prime.
        filler: The characters between turns that mean nothing, besides spaces.
    """

    amount = re.compile(r"(?:\s*[*×^]\s*(?=-?[0-9]))?((?<=\^)-|'?)([0-9]*)('?)")
    filler = "."

    def __init__(self, text: str, size: int) -> None:
        self.text, self.size, self.at = text, size, 0

    def turn(self) -> Effect:
        """Read the turn at `at` without its amount, and move past it. If there is none, `fail`."""
        raise NotImplementedError

    def check_brackets(self, start: int) -> None:
        """Refuse the group between ``start`` and `at` if it is ambiguous in this notation."""

    def check_amount(self, amount: re.Match[str]) -> None:
        """Refuse a match of `amount` if it is ambiguous in this notation."""

    def parse(self) -> Effect:
        effect = self._formula(0, bracketed=False)
        if self._peek():
            self.fail(f"{self._peek()!r} closes nothing")
        return effect

    def fail(self, problem: str) -> NoReturn:
        raise InputError(f"{problem}, at character {self.at + 1} of the scramble")

    def _peek(self, skipping: str = "") -> str:
        skipping += self.filler
        while self.at < len(self.text) and (self.text[self.at].isspace() or self.text[self.at] in skipping):
            self.at += 1
        return self.text[self.at : self.at + 1]

    def _formula(self, depth: int, *, bracketed: bool, commas: bool = True) -> Effect:
        """Outside square brackets, a comma only separates moves. After a colon there, it is ambiguous."""
        if depth > MAX_NESTING:
            self.fail(f"brackets nest deeper than the limit of {MAX_NESTING}")
        items = list[Effect]()
        while self._peek(",;" if commas and not bracketed else "") not in ("", ")", "]", ",", ":"):
            append(items, self._item(depth))
        first, operator = product(items, self.size), self._peek()
        if operator not in (",", ":"):
            return first
        if operator == "," and not bracketed:
            self.fail("a commutator needs square brackets, as in F: [R, U]")
        self.at += 1
        second = self._formula(depth + 1, bracketed=bracketed, commas=False)
        if not first.length or not second.length:
            self.fail(f"{operator!r} needs moves on both sides")
        return product([first, second, first.inverse(), *[second.inverse()] * (operator == ",")], self.size)

    def _item(self, depth: int) -> Effect:
        opening = self._peek()
        if opening in "([":
            start, self.at = self.at, self.at + 1
            effect = self._formula(depth + 1, bracketed=opening == "[")
            if self._peek() != (")" if opening == "(" else "]"):
                self.at = start
                self.fail(f"{opening!r} is never closed")
            self.at += 1
            self.check_brackets(start)
        else:
            effect = self.turn()
        amount = self.amount.match(self.text, self.at)
        assert amount is not None
        before, digits, after = amount.groups()
        if before and after:
            self.fail("two primes may mean a half turn or none; write 2 for a half turn")
        self.check_amount(amount)
        self.at = amount.end()
        if digits:
            effect = effect.repeated(_within_limit(int(digits.lstrip("0")[:12] or 0)))
        return effect.inverse() if before or after else effect


class NameParser(Parser):
    """Turns are names, which must stand apart. ``-a``, ``a'`` and ``a^-1`` are all the inverse of ``a``.

    Args:
        text: The scramble.
        size: The number of positions.
        names: The known names.
        effect_of: Gives a known name's effect.
        advice: Ends the message about an unknown word.
    """

    filler = ".*"
    _WORD = re.compile(r"[^\s()\[\],:;.*×^]+|.", re.DOTALL)

    def __init__(
        self,
        text: str,
        size: int,
        names: Container[str],
        effect_of: Callable[[str], Effect],
        advice: str = "",
    ) -> None:
        super().__init__(text, size)
        self._names, self._effect_of, self._advice, self._count = names, effect_of, advice, 0

    def turn(self) -> Effect:
        found = self._WORD.match(self.text, self.at)
        assert found is not None
        word, self._count = found[0], self._count + 1
        # No count follows a name that ends in a digit: f12 is more likely a missing move than f1 twice.
        for stem in (word, word.removesuffix("'"), word.rstrip("0123456789'")):
            for name in (stem, stem.removeprefix("-")):
                if name in self._names and self.amount.fullmatch(word, len(stem)):
                    self.at += len(stem)
                    return self._effect_of(name) if name == stem else self._effect_of(name).inverse()
        raise InputError(f"word {self._count}, {word[:20]!r}, is not a move{self._advice}")
