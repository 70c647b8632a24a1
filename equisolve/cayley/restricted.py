"""Puzzles in which the state decides which moves may be played, such as sliding and bandaged puzzles."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from equisolve.cayley.puzzle import Puzzle
from equisolve.errors import InputError


class RestrictedPuzzle(Puzzle):
    """A permutation puzzle in which a piece can block a move, depending on where the piece is.

    Walks, learners and searches play only legal moves, and a solution with a blocked move fails its check.
    The states do not form a group, so they have no inverses, and searches use no endgame table.

    Args:
        name: The puzzle's name in messages and files.
        moves: The permutation of each move, by name.
        allowed: Booleans of shape [pieces, size, moves]. A move is legal if its entry is true for every piece
            at that piece's position. A legal move's inverse must be legal after it.
        **options: Any other arguments of `Puzzle`. A symmetry must map legal moves to legal moves.

    Example:
        >>> allowed = np.ones((3, 3, 2), bool)
        >>> allowed[0, 2, 0] = allowed[0, 0, 1] = False  # piece 0 must take part in the swap
        >>> row = RestrictedPuzzle("row", {"left": [1, 0, 2], "right": [0, 2, 1]}, allowed)
        >>> row.legal(row.solved).tolist()
        [True, False]
    """

    allowed: np.ndarray

    def __init__(self, name: str, moves: Mapping[str, ArrayLike], allowed: ArrayLike, **options: Any) -> None:
        super().__init__(name, moves, **options)
        self.allowed, shape = np.array(allowed, bool), (len(self.pieces), self.size, len(self.moves))
        if self.allowed.shape != shape:
            raise InputError(f"allowed must have the shape {list(shape)}, not {list(self.allowed.shape)}")
        if (self.allowed[:, self.moves.T, self.inverse_moves] != self.allowed).any():
            raise InputError(f"{name} has a legal move that cannot be undone")
        if len(set(self.looks[self.looks >= 0])) != len(self._rules_by_look()):
            raise InputError(f"pieces of {name} that look alike must allow the same moves")
        if not self.legal(self.goals).any(axis=1).all():
            raise InputError(f"no move is legal at the goal of {name}")

    def _rules_by_look(self) -> set[tuple[int, bytes]]:
        return {
            (self.looks[at], self.allowed[at].tobytes()) for at in map(tuple, np.argwhere(self.looks >= 0))
        }

    def legal(self, states: np.ndarray) -> np.ndarray:
        """Return which moves are legal in states [..., pieces], as booleans of shape [..., moves]."""
        return np.asarray(self.allowed[np.arange(len(self.pieces)), states].all(axis=-2))

    def play(self, states: np.ndarray, moves: Iterable[int]) -> np.ndarray:
        """Apply a sequence of moves to every state, as `Puzzle.play` does.

        Raises:
            InputError: If a move is blocked in one of the states.
        """
        for number, move in enumerate(moves, start=1):
            if not self.legal(states)[..., move].all():
                raise InputError(f"move {number}, {self.move_names[move]}, is blocked")
            states = self.moves[move][states]
        return states

    def conjugate(self, image: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Check a symmetry and return its effect, as `Puzzle.conjugate` does. It must preserve blocks."""
        moves, recolouring = super().conjugate(image, name)
        rules = {self.look(p, at): self.allowed[p, at] for p, at in np.argwhere(self.looks >= 0)}
        for look, allowed in rules.items():
            turned = rules.get(frozenset((image[at], recolouring[colour]) for at, colour in look))
            if turned is None or (turned[moves] != allowed).any():
                raise InputError(f"{name} does not preserve the legal moves of {self.name}")
        return moves, recolouring

    @cached_property
    def rotations(self) -> np.ndarray:
        """The identity alone, since turning the whole puzzle could change which moves are legal."""
        return self.no_move

    @cached_property
    def invertible(self) -> bool:
        """False, since a solution played backwards may be blocked."""
        return False

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the rules, which include the blocks."""
        return hashlib.sha256(super().fingerprint.encode() + self.allowed.tobytes()).hexdigest()[:16]
