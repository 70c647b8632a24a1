"""How a group of the puzzle's positions acts on its moves, states and network inputs.

A symmetry g acts by conjugation: the puzzle is turned by g, then recoloured so that the goal is as before.
If the move m takes s to t, then g·m takes g·s to g·t.
"""

from typing import Literal, TypeVar

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley.engine import piece_owners
from equisolve.cayley.puzzle import Puzzle
from equisolve.errors import InputError
from equisolve.symmetry import Action, Group
from equisolve.symmetry.orbits import components
from equisolve.symmetry.subgroups import Representatives

States = TypeVar("States", np.ndarray, Tensor)
EncodingName = Literal["pieces", "stickers"]
"""The name of a one-hot encoding of states. See `Symmetry.encoding`."""


class Symmetry:
    """One of a puzzle's symmetry groups, with its actions on states, moves and network inputs.

    A symmetry g acts by conjugation: the puzzle is turned by g, and then recoloured so that the goal is as
    before. If the move m takes the state s to t, then g·m takes g·s to g·t.

    Args:
        puzzle: The puzzle.
        order: The order of the group, which must be a key of ``puzzle.symmetries``.

    Attributes:
        group: The symmetry group.
        moves: The group's `Action` on move indices.
        recolourings: The colour that each colour becomes under each element, of shape [order, colours].

    Raises:
        InputError: If the puzzle has no group of this order, or the group does not preserve its moves, pieces
            and goals.

    Example:
        >>> mirror = Action.from_generators([[0, 2, 1]])
        >>> ring = Puzzle("ring", {"turn": [1, 2, 0], "back": [2, 0, 1]}, symmetries=[mirror])
        >>> symmetry = Symmetry(ring, 2)
        >>> symmetry.moves.permutations[1].tolist()  # the mirror swaps the two moves
        [1, 0]
        >>> symmetry.transform(1, np.array([1, 2, 0])).tolist()
        [2, 0, 1]
    """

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

    @property
    def positions(self) -> Action:
        """The group's `Action` on the positions of stickers.

        Raises:
            InputError: If the symmetry was derived, and acts on the stickers only up to twists of pieces.
        """
        return Action(self.group, self._images)

    @property
    def pieces(self) -> Action:
        """The group's `Action` on the slots of pieces, each numbered as its piece in the goal."""
        return Action(self.group, piece_owners(self.puzzle)[self._images[:, self.puzzle.solved]])

    def transform(self, g: int, states: States) -> States:
        """Conjugate states [..., pieces] by the group element with index `g`, and return the states g·s.

        The states are an array or a tensor, so this serves as the ``inputs`` of an equivariance check.
        """
        if isinstance(states, Tensor):
            return torch.from_numpy(self.transform(g, states.cpu().numpy())).to(states)
        sources = np.argsort(self._images[g])[self.puzzle.solved]  # g⁻¹'s own image may differ by a twist
        return self._images[g, self.puzzle.permutation(states)[..., sources]].astype(self.puzzle.dtype)

    def encoding(self, name: EncodingName = "pieces") -> tuple[np.ndarray, Action]:
        """Build a one-hot encoding of states, on which the group acts by permuting the inputs.

        Args:
            name: "pieces" has one input for each position and orientation of each kind of piece. "stickers"
                has one for each colour that can appear at each position.

        Returns:
            A table of shape [pieces, size, k], and the group's `Action` on the inputs. The table lists the
            inputs that are on when a piece is at a position. For "pieces" k is 1. For "stickers" it is the
            most stickers on any piece, and smaller pieces repeat their inputs.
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
        if isinstance(puzzle.symmetries[self.group.order], Representatives):
            return _merged(table, np.array(images), self.group)
        return table, Action(self.group, np.array(images))


def _merged(table: np.ndarray, images: np.ndarray, group: Group) -> tuple[np.ndarray, Action]:
    """Merge the inputs that two representatives of one element tell apart. Those are always on together."""
    links = set[tuple[int, int]]()
    for g, image in enumerate(images):
        composed, direct = image[images], images[group.table[g]]
        links.update(
            zip(composed[composed != direct].tolist(), direct[composed != direct].tolist(), strict=True)
        )
    if not links:
        return table, Action(group, images)
    kept, numbers = np.unique(components(images.shape[1], list(links)), return_inverse=True)
    return numbers[table], Action(group, numbers[images[:, kept]])
