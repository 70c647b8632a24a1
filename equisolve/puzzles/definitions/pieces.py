"""Some of a puzzle's pieces, as a puzzle of their own."""

from collections.abc import Sequence

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.definitions.custom import CustomPuzzle
from equisolve.puzzles.definitions.named import load_puzzle
from equisolve.symmetry.orbits import components, links_of


class Pieces(CustomPuzzle):
    """The pieces at some positions, and all that can take their places. The others are ignored.

    It keeps the names of the moves that disturb those pieces, and its symmetries are its own.

    Attributes:
        whole: The puzzle that they belong to.
        given: The positions that it was made from.
        positions: The whole puzzle's position for each of its own.
        whole_moves: The whole puzzle's move for each of its own.

    Example:
        >>> Pieces("cube-qtm", [0])
        Puzzle('some pieces of cube-qtm', pieces=8, moves=12)
    """

    def __init__(self, whole: str | Puzzle, positions: Sequence[int]) -> None:
        whole = load_puzzle(whole)
        if not len(positions) or not all(0 <= position < whole.size for position in positions):
            raise InputError(f"give some positions of {whole.name}, from 0 to {whole.size - 1}")
        if len(whole.goals) > 1:
            raise InputError(f"{whole.name} has several goals, so its pieces cannot be solved apart")
        together = [(piece[0], one) for piece in whole.pieces for one in piece]
        orbits = components(whole.size, links_of(whole.moves) + together)
        self.given = sorted(map(int, positions))
        self.whole, self.positions = whole, np.flatnonzero(np.isin(orbits, orbits[list(positions)]))
        self._kept = np.flatnonzero(np.isin(whole.solved, self.positions))
        images = np.searchsorted(self.positions, whole.moves[:, self.positions])
        _, firsts = np.unique(np.vstack([np.arange(len(self.positions)), images]), return_index=True, axis=0)
        self.whole_moves = np.sort(firsts)[1:] - 1
        if not len(self.whole_moves):
            raise InputError(f"no move of {whole.name} disturbs those pieces")
        super().__init__(
            f"some pieces of {whole.name}",
            {whole.move_names[move]: images[move] for move in self.whole_moves},
            goal=whole.colours[self.positions].tolist(),
            pieces=[np.searchsorted(self.positions, whole.pieces[piece]).tolist() for piece in self._kept],
        )

    def project(self, state: np.ndarray) -> np.ndarray:
        """Return what it sees of a state of the whole puzzle."""
        return np.searchsorted(self.positions, state[..., self._kept]).astype(self.dtype)
