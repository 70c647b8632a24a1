"""The cubes' notation and facelets, as the solver of permutation puzzles reads them."""

import re
from collections import Counter

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.cube.facelets import check_counts, to_state
from equisolve.cube.geometry import CENTRES, FACES, ROTATIONS
from equisolve.cube.notation import scramble_effect
from equisolve.cube.picture import INITIALS
from equisolve.cube.text import is_facelets, listed_stickers, read_stickers
from equisolve.errors import InputError
from equisolve.puzzles.notation.grammar import Effect, normalise
from equisolve.puzzles.notation.notation import Notation

_SANTA_FACES = "UFRBLD"


class CubeNotation(Notation):
    """Standard notation and facelets in any six symbols, for a cube with ``size`` layers."""

    def __init__(self, puzzle: Puzzle, size: int) -> None:
        super().__init__(puzzle)
        self.size = size

    def effect(self, text: str) -> Effect:
        return scramble_effect(text, self.size, lambda face, depth: self.effects[layer_name(face, depth)])

    def colours(self, text: str) -> list[str] | None:
        body = text.strip().removeprefix("=")
        if list(Counter(body).values()) == [self.size**2] * 6 and not re.search(r"[\s']", body):
            return self._named(list(body))
        if body != text.strip() or is_facelets(normalise(body), self.size):
            return self._named(listed_stickers(normalise(body), self.size))
        return None

    def row_colours(self, text: str, kind: str | None) -> list[str]:
        if kind not in (None, own := f"cube_{self.size}/{self.size}/{self.size}"):
            raise InputError(f"the row is a {kind!s:.30}, and not a {own}")
        colours, area = super().row_colours(text, kind), self.size**2
        if kind is None or len(colours) != 6 * area:
            return colours
        return [colours[area * _SANTA_FACES.index(face) + i] for face in FACES for i in range(area)]

    def _named(self, stickers: list[str]) -> list[str]:
        """Each sticker as the letter of the face on which its colour belongs."""
        if len(set(stickers)) > 6 or {sticker.upper() for sticker in stickers} <= set(FACES):
            stickers = [sticker.upper() for sticker in stickers]
        area = self.size**2
        if len(stickers) != 6 * area or set(stickers) <= set(FACES):
            return stickers
        check_counts(stickers)
        scheme = stickers[area // 2 :: area] if self.size % 2 else self._scheme(stickers)
        if len(set(scheme)) < 6:
            raise InputError(f"the six centres must differ, and are {' '.join(scheme)}")
        return [FACES[scheme.index(sticker)] for sticker in stickers]

    def _scheme(self, stickers: list[str]) -> list[str]:
        """The faces' colours on a cube without centres, from its corners.

        It is solved with white up and green in front, unless most stickers are already home some other way.
        """
        area = self.size**2
        corners = [{i // area: stickers[i] for i in piece} for piece in self.puzzle.pieces if len(piece) == 3]
        scheme = [""] * 6
        for face, colour in corners[0].items():
            apart = set(stickers).difference(*(c.values() for c in corners if colour in c.values()))
            if len(apart) != 1:
                raise InputError(f"the corners do not tell which colour is opposite {colour[:20]}")
            scheme[face], scheme[face - 3] = colour, apart.pop()
        if len(set(scheme)) < 6:
            raise InputError("a corner has two stickers of the same or of opposite colours")
        schemes = [[scheme[face] for face in faces] for faces in ROTATIONS[:, CENTRES] // 9]

        def merit(scheme: list[str]) -> tuple[int, bool, int]:
            home = sum(sticker == scheme[i // area] for i, sticker in enumerate(stickers))
            return home * (home > 3 * area), [colour[0].upper() for colour in scheme] == list(INITIALS), home

        return max(schemes, key=merit)


class FixedCentresNotation(Notation):
    """The 3×3×3 with face turns only, read just as `equisolve.cube.solve` reads it."""

    def read(self, text: str) -> tuple[np.ndarray, bool]:
        if not text.strip():
            return self.puzzle.solved, True
        body = text.lstrip().removeprefix("=")
        return to_state(read_stickers(body, facelets=body != text.lstrip())), True

    def row_colours(self, text: str, kind: str | None) -> list[str]:
        if kind is not None:
            raise InputError("Santa's 3×3×3 turns its middle layers too, so it is the puzzle cube3")
        return super().row_colours(text, kind)


def layer_name(face: str, depth: int) -> str:
    return face if depth == 1 else f"{depth}{face}"
