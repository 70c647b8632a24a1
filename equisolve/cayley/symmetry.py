"""How a group of the puzzle's positions acts on its moves, states and network inputs.

A symmetry g acts by conjugation: the puzzle is turned by g, then recoloured so that the goal is as before.
If the move m takes s to t, then g·m takes g·s to g·t.
"""

from typing import Literal

import numpy as np

from equisolve.cayley.puzzle import Puzzle
from equisolve.errors import InputError
from equisolve.symmetry import Action

EncodingName = Literal["pieces", "stickers"]


class Symmetry:
    """The puzzle's symmetry group of a given order, checked against its moves, pieces and goals."""

    def __init__(self, puzzle: Puzzle, order: int) -> None:
        if order not in puzzle.symmetries:
            choices = ", ".join(map(str, sorted(puzzle.symmetries)))
            raise InputError(f"{puzzle.name} has no symmetry group of order {order}; choose from {choices}")
        positions = puzzle.symmetries[order]
        if positions.size != puzzle.size:
            raise InputError(f"the symmetry acts on {positions.size} positions, not on {puzzle.size}")
        self.puzzle, self.group = puzzle, positions.group
        self._images = positions.permutations
        effects = [puzzle.conjugate(image, f"symmetry {g}") for g, image in enumerate(self._images)]
        moves, self.recolourings = map(np.array, zip(*effects, strict=True))
        self.moves = Action(self.group, moves)

    def transform(self, g: int, states: np.ndarray) -> np.ndarray:
        """The states g·s."""
        sources = self._images[self.group.inverse[g], self.puzzle.solved]
        return self._images[g, self.puzzle.permutation(states)[..., sources]].astype(np.uint8)

    def encoding(self, name: EncodingName = "pieces") -> tuple[np.ndarray, Action]:
        """One-hot inputs: those that are on for each [piece, position], and the group's action on them.

        "pieces" has an input for each way that a piece can lie, "stickers" for each colour at each position.
        """
        if name not in ("pieces", "stickers"):
            raise InputError(f"unknown encoding {name!r}; choose pieces or stickers")
        puzzle = self.puzzle
        width = 1 if name == "pieces" else puzzle.stickers.shape[1]
        table = np.zeros((*puzzle.looks.shape, width), dtype=int)
        numbers: dict[frozenset[tuple[int, int]], int] = {}
        for piece, position in np.argwhere(puzzle.looks >= 0):
            look = puzzle.look(piece, position)
            parts = [look] if name == "pieces" else [frozenset([pair]) for pair in sorted(look)]
            table[piece, position] = np.resize([numbers.setdefault(p, len(numbers)) for p in parts], width)
        images = [
            [numbers[frozenset((image[at], recolouring[colour]) for at, colour in part)] for part in numbers]
            for image, recolouring in zip(self._images.tolist(), self.recolourings.tolist(), strict=True)
        ]
        return table, Action(self.group, np.array(images))
