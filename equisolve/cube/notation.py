"""Standard notation for cubes of any size. `equisolve.puzzles.notation.grammar` has the brackets."""

import re
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from equisolve.cube.geometry import FACES, SUFFIXES, turn
from equisolve.errors import InputError
from equisolve.puzzles.notation.grammar import Effect, Parser, append, normalise, product

_SLICES = {"M": "L", "E": "D", "S": "F"}  # each follows this face
_ROTATIONS = {"X": "R", "Y": "U", "Z": "F"}
_AMOUNTS = {suffix: amount for amount, suffix in SUFFIXES.items()}

_WORD = re.compile(r"[^\s()\[\],:]{1,20}|.", re.DOTALL)
_SANTA = re.compile(r"(-?)([frd])([0-9]{1,2})")

LayerTurn = Callable[[str, int], Effect]
"""Gives the clockwise quarter turn of one layer, from a face's letter and the layer's depth, from 1."""


@cache
def _turn_pattern(size: int) -> re.Pattern[str]:
    depth = "|".join(map(str, range(size, 0, -1)))
    return re.compile(
        rf"(?:(?<![^\s(\[,:])(?:({depth})-)?({depth})(?=[URFDLBurfdlb]))?"  # layers, as in 2R and 2-3Rw
        r"([URFDLBurfdlb][wW]?|[MESxyzXYZ]|(?<![A-Za-z])[mes](?![A-Za-z]))"
    )


def is_turn(word: str, size: int = 3) -> bool:
    """Whether a word is one turn with its amount."""
    found = _turn_pattern(size).match(word)
    return found is not None and _CubeParser.amount.fullmatch(word, found.end()) is not None


def scramble_permutation(scramble: str) -> np.ndarray:
    """Where a scramble sends each of 54 facelets. Slices, wide turns and rotations move the centres too."""
    return scramble_effect(scramble, 3, _layer).permutation


def is_santa(text: str) -> bool:
    """Whether normalised text is in Santa 2023's notation, which numbers single layers from 0: ``f1.-r0``.

    Its ``f2`` is also a wide half turn, so it takes a full stop between moves, a minus sign or a layer 0.
    """
    marked = re.search(r"-|[0-9]\.[-frd]|[frd]0", text)
    return marked is not None and all(map(_SANTA.fullmatch, re.split(r"[\s.]+", text)))


def scramble_effect(scramble: str, size: int, layer: LayerTurn) -> Effect:
    """What a scramble does to a cube with ``size`` layers."""
    if not is_santa(text := normalise(scramble)):
        return _CubeParser(text, size, layer).parse()
    turns: list[Effect] = []
    for number, (back, face, depth) in enumerate(_SANTA.findall(text), start=1):
        if int(depth) >= size:
            raise InputError(
                f"move {number}, {face}{depth}, is in Santa's notation, with layers 0 to {size - 1}"
            )
        once = layer(face.upper(), int(depth) + 1)
        append(turns, once.inverse() if back else once)
    return product(turns, 6 * size**2)


@cache
def _layer(face: str, depth: int) -> Effect:
    return Effect(turn(face, depth))


class _CubeParser(Parser):
    amount = re.compile(r"(?:\s*[*×^]\s*(?=-?[0-9]))?((?<=\^)-|['i]?)([0-9]*)(['i]?)")

    def __init__(self, text: str, size: int, layer: LayerTurn) -> None:
        super().__init__(text, 6 * size**2)
        self._layers, self._layer = size, layer

    def turn(self) -> Effect:
        if not (found := _turn_pattern(self._layers).match(self.text, self.at)):
            word = _WORD.findall(self.text[self.at : self.at + 20])[0]
            if word[0] == "-" and self.at and not self.text[self.at - 1].isspace():
                self.fail("a minus sign may be a prime or a separator; write R' for a prime")
            if word.strip("0123456789'") == "":
                self.fail(f'the amount "{word}" follows no move')
            raise InputError(
                f"unknown move {word!r}, at character {self.at + 1} of the scramble"
                if self._layers == 3
                else f"word {len(self.text[: self.at + 1].split())}, {word!r}, is not a move of this cube"
            )
        face, depths = self._depths(*found.groups())
        self.at = found.end()
        return product([self._layer(face, depth) for depth in depths], self.size)._replace(length=1)

    def _depths(self, first: str | None, last: str | None, name: str) -> tuple[str, range]:
        letter, size = name[0].upper(), self._layers
        if letter in _ROTATIONS:
            return _ROTATIONS[letter], range(1, size + 1)
        if letter in _SLICES:
            if size == 2 or (name == letter and size % 2 == 0):
                self.fail(
                    f"an even cube has no middle layer {letter}; write 2{_SLICES[letter]} for one layer"
                )
            return _SLICES[letter], range(2, size) if name != letter else range(size // 2 + 1, size // 2 + 2)
        wide = name != letter
        outer = int(last or (2 if wide else 1))
        inner = int(first or (1 if wide else outer))
        return letter, range(min(inner, outer), max(inner, outer) + 1)

    def check_amount(self, amount: re.Match[str]) -> None:
        """Without spaces, the 3 of F23Rw or F'3Rw may count the next turn's layers. F2R is always F2 R."""
        prime, digits, after = amount.groups()
        if not digits or after or not re.match("[URFDLBurfdlb]", self.text[amount.end() : amount.end() + 1]):
            return
        is_layer = 2 <= int(digits[-1]) <= self._layers
        if is_layer and (len(digits) > 1 or (self._layers > 3 and prime + digits != "2")):
            self.fail(f"{digits[-1]} is ambiguous, as an amount or a layer; put spaces between the moves")

    def check_brackets(self, start: int) -> None:
        if re.fullmatch(r"\[[urfdlb]['2]?\]", self.text[start : self.at]):
            self.at = start
            self.fail(
                "a lower-case face in square brackets may be a rotation or a wide turn; use x, y, z or w"
            )
        if re.match(r"[xX][0-9]", self.text[self.at : self.at + 2]):
            self.fail("x after a bracket may be a repeat or a rotation; write (R U)2 or (R U) x2")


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
