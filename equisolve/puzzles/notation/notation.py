"""How one puzzle's states are written: as a scramble, or as the colour at each position."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.notation.colourings import from_colours
from equisolve.puzzles.notation.grammar import Effect, NameParser, normalise

MAX_TEXT = 100_000  # characters, and as many more as a colouring of the puzzle takes
_REPEATED = re.compile(r"(.+?)([2-9]?)('?)")
_SYNTAX = re.compile(r"""[\s\x00-\x1f\ufeff,;|#%/="'’‘′`()\[\]{}]|^[-+:]+$""")


class Notation:
    """Reads scrambles in a puzzle's move names, and colourings in its colours' names.

    A puzzle with more ways of writing has a subclass as its attribute ``notation``.

    Args:
        puzzle: The puzzle.
        extras: Permutations by name that a scramble may use, and a solution does not, such as rotations.

    Attributes:
        counted_digits: Whether a name that ends in a digit takes a count, so that ``t12`` is ``t1`` twice.
    """

    counted_digits = True

    def __init__(self, puzzle: Puzzle, extras: Mapping[str, np.ndarray] | None = None) -> None:
        self.puzzle, self.extras = puzzle, dict(extras or {})
        self._goal = Counter(puzzle.colour_names[colour] for colour in puzzle.colours)
        self._limit = MAX_TEXT + sum((len(colour_word(name)) + 4) * n for name, n in self._goal.items())
        self._colour_of = {colour_word(name): name for name in self._goal}
        self._words = {**getattr(puzzle, "aliases", {}), **{name: (name,) for name in puzzle.move_names}}

    def read(self, text: str) -> tuple[np.ndarray, bool]:
        """Return the state that a text gives, and whether the puzzle's own moves led to it."""
        self._check_length(text)
        if (shown := self.colours(text)) is not None:
            return from_colours(self.puzzle, shown), False
        if (moves := self._plain(text)) is not None:
            return self.puzzle.play(self.puzzle.solved, moves), True
        effect = self.effect(text)
        if effect.word is None:
            return self.after(effect.permutation), False
        return effect.permutation[self.puzzle.solved].astype(self.puzzle.dtype), True

    def reads(self, text: str) -> bool:
        """Whether a text is a state, and not only a comment."""
        try:
            self.read(text)
        except InputError:
            return False
        return bool(normalise(text)) or bool(self._plain(text))

    def moves(self, text: str) -> list[int]:
        """Return the indices of the moves that a scramble or a solution stands for."""
        self._check_length(text)
        if (moves := self._plain(text)) is not None:
            return moves
        if (word := self.effect(text).word) is None:
            raise InputError(
                f"{text[:20]!r} has a turn or a rotation that is not a move of {self.puzzle.name}"
            )
        return [move if move >= 0 else int(self.puzzle.inverse_moves[~move]) for move in word()]

    def colours(self, text: str) -> list[str] | None:
        """Return the colour at each position, not yet checked, or None if the text is meant as a scramble."""
        body = text.lstrip().removeprefix("=")
        words, listed = split_words(body), re.findall(r"[^\s,;\[\]\"']+", body)
        words, listed = ([self._colour_of.get(word, word) for word in found] for found in (words, listed))
        for shown in (split_words(text), words, list("".join(words)), listed):
            if Counter(shown) == self._goal:
                if body == text.lstrip() and len(words) > 1 and set(words) <= set(self.puzzle.move_names):
                    raise InputError("this is both a scramble and a colouring; for a colouring, begin with =")
                return shown
        if body != text.lstrip():
            whole = (shown for shown in (words, listed) if len(shown) == self.puzzle.size)
            return next(whole, self._pieces(words, listed))
        named = sum(word in self._goal for word in listed) > len(listed) / 2
        packed = len(listed) == 1 and len(listed[0]) > 20
        return self._pieces(words, listed) if (named or packed) and not self._is_scramble(text) else None

    def row_colours(self, text: str, kind: str | None) -> list[str]:
        """Return the colours in a cell of Santa 2023's table, whose row names the puzzle ``kind``."""
        return re.findall(r"[^\s,;]+", text)

    def effect(self, text: str) -> Effect:
        """Return what a scramble in the whole grammar does."""
        some = " ".join(self.puzzle.move_names[:30]) + " …" * (len(self.puzzle.moves) > 30)
        size = max(len(effect.permutation) for effect in self.effects.values())
        advice = f" of {self.puzzle.name}, which has {some}"
        return NameParser(normalise(text), size, self.effects, self.effects.__getitem__, advice).parse()

    def after(self, permutation: np.ndarray) -> np.ndarray:
        """Return the state after a permutation that is not known to be a product of moves."""
        names = self.puzzle.colour_names
        return from_colours(self.puzzle, [names[c] for c in self.puzzle.colours[np.argsort(permutation)]])

    @cached_property
    def effects(self) -> dict[str, Effect]:
        """What each name does. An extra name that equals a move, or does nothing, can be spelt in moves."""
        puzzle = self.puzzle
        words = {name: puzzle.indices(word) for name, word in self._words.items()}
        spelt = {move.tobytes(): [i] for i, move in enumerate(puzzle.moves)}
        spelt[puzzle.no_move.tobytes()] = []
        effects = {name: Effect(puzzle.play(puzzle.no_move[0], w), 1, w.copy) for name, w in words.items()}
        for name, permutation in self.extras.items():
            word = spelt.get(permutation.astype(puzzle.dtype).tobytes())
            effects[name] = Effect(permutation, 1, None if word is None else word.copy)
        return effects

    def _check_length(self, text: str) -> None:
        if len(text) > self._limit:
            raise InputError(f"the text is longer than the limit of {self._limit:,} characters")

    def _pieces(self, words: list[str], listed: list[str]) -> list[str]:
        """A faulty colouring's symbols: its characters where every colour is one, and else its words."""
        return list("".join(listed)) if max(map(len, self._goal)) == 1 else listed or words

    def _is_scramble(self, text: str) -> bool:
        try:
            return self._plain(text) is not None or bool(self.effect(text))
        except InputError:
            return False

    def _plain(self, text: str) -> list[int] | None:
        """Names between spaces or commas, each with a count and a prime. Such a name may hold any symbol."""
        moves: list[int] = []
        for word in chain.from_iterable(map(self._split, text.split())):
            parts = _REPEATED.fullmatch(word)
            name, count, prime = (word, "", "") if word in self._words or not parts else parts.groups()
            if name + count in self._words:  # a name that ends in a digit
                name, count = name + count, ""
            if name not in self._words or name + count in self.extras or word in self.extras:
                return None
            if count and name[-1].isdigit() and not self.counted_digits:
                return None
            once = self.puzzle.indices(self._words[name])
            moves += (self.puzzle.inverse_moves[once[::-1]].tolist() if prime else once) * int(count or 1)
        return moves

    def _split(self, word: str) -> list[str]:
        """A comma parts names, unless it is in one, as in CayleyPy's ``(0,1)``."""
        parts = _REPEATED.fullmatch(word)
        return [word] if word in self._words or (parts and parts[1] in self._words) else split_words(word)


def notation_of(puzzle: Puzzle) -> Notation:
    """Return the puzzle's own notation, or else the plain one."""
    return getattr(puzzle, "notation", None) or _plain_notation(puzzle)


_plain_notation = lru_cache(maxsize=16)(Notation)


def colour_word(name: str) -> str:
    """Write a colour as one word. What would part a line or start a comment is escaped as in a URL.

    >>> colour_word("light blue"), colour_word("#f00")
    ('light%20blue', '%23f00')
    """
    return _SYNTAX.sub(lambda found: "%" + found[0].encode().hex("%").upper(), name)


def split_words(text: str) -> list[str]:
    return re.sub("[’‘′`]", "'", text).replace("\ufeff", "").replace(",", " ").split()
