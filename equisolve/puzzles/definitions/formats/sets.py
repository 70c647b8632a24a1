"""Sets of pieces with orientations, as twsearch and cubing.js describe a puzzle, turned into stickers.

A set of n pieces with k orientations has n × k positions. A piece with orientation o in slot j has its
sticker s at the position j × k + (s + o) mod k.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.definitions.formats.definition import FormatNotation, check_size

_NAME = re.compile(r"[^\s,;\[\]\"']{1,100}")
ROTATION = re.compile(r"[xyz][2']?|[A-Z_]+v")
"""The names that these tools take as turning the whole puzzle, which is not a move of a solution."""


class Pattern(NamedTuple):
    """One set's part of a state, by slot.

    Attributes:
        pieces: The piece in each slot. Equal numbers are identical pieces.
        orientations: Each one's orientation.
        moduli: Each orientation matters only modulo this, so 1 ignores it.
    """

    pieces: np.ndarray
    orientations: np.ndarray
    moduli: np.ndarray


class Sets:
    """The sets of a puzzle in order, each with its numbers of pieces and of orientations, and its goal."""

    def __init__(self) -> None:
        self.shapes: dict[str, tuple[int, int]] = {}
        self.goal: dict[str, Pattern] = {}
        self.size = 0

    def add(self, name: object, pieces: object, orientations: object) -> None:
        if not isinstance(name, str) or not _NAME.fullmatch(name) or name in self.shapes:
            raise InputError(f"a set needs a name of its own, of one word, and {name!r:.30} is not")
        if type(pieces) is not int or type(orientations) is not int or min(pieces, orientations) < 1:
            raise InputError(f"{name} needs a positive number of pieces and of orientations")
        self.shapes[name], self.size = (pieces, orientations), self.size + pieces * orientations
        check_size(self.size)
        self.goal[name] = Pattern(np.arange(pieces), np.zeros(pieces, int), np.full(pieces, orientations))

    def shape(self, name: str) -> tuple[int, int]:
        if name not in self.shapes:
            raise InputError(f"{name[:30]!r} is not one of the sets {' '.join(self.shapes)[:100]}")
        return self.shapes[name]

    def move(self, parts: Mapping[str, tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
        """Stickers' destinations, from each set's source slots and twists, both indexed by the new slot."""
        move, first = np.arange(self.size), 0
        for name, (count, turns) in self.shapes.items():
            if name in parts:
                (sources, twists), stickers = parts[name], np.arange(turns)
                if not np.array_equal(np.sort(sources), np.arange(count)):
                    raise InputError(f"its pieces of {name} are not a permutation")
                ends = np.arange(count)[:, None] * turns + (stickers + twists[:, None]) % turns
                move[first + sources[:, None] * turns + stickers] = first + ends
            first += count * turns
        return move

    def colours(self, patterns: Mapping[str, Pattern]) -> list[str]:
        """Name each position's colour as set:piece:sticker. A set that is left out is as in the goal."""
        colours, goal = [], self.goal
        for name, (_, turns) in self.shapes.items():
            moduli = dict(zip(goal[name].pieces.tolist(), goal[name].moduli.tolist(), strict=True))
            for piece, orientation, given in zip(*map(list, patterns.get(name, goal[name])), strict=True):
                if given % (modulus := moduli.get(piece, given)) or (patterns is goal and given != modulus):
                    raise InputError(f"a piece of {name} has its orientation ignored in only some places")
                stickers = (f":{(s - orientation) % modulus}" if modulus > 1 else "" for s in range(turns))
                colours += [f"{name}:{piece}{sticker}" for sticker in stickers]
        return colours


class SetsNotation(FormatNotation):
    """The notation of a puzzle that was defined by sets, in which its states may be written too."""

    def __init__(self, sets: Sets, puzzle: Puzzle, extras: Mapping[str, np.ndarray]) -> None:
        super().__init__(puzzle, extras)
        self.sets = sets
