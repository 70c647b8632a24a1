"""Reading a puzzle as a smaller one, such as a 4×4×4 with paired edges as a 3×3×3."""

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.notation.text import parse_moves
from equisolve.puzzles.stages.coset_puzzle import Words, products
from equisolve.symmetry.orbits import equivariant_maps, find_orbits


class Reduced:
    """Each piece of the small puzzle follows a sticker of the whole that the same moves move alike."""

    precision = 1.0

    def __init__(self, whole: Puzzle, puzzle: Puzzle) -> None:
        self.whole, self.puzzle = whole, puzzle
        refusal = f"{puzzle.name} cannot finish {whole.name}"
        try:
            self.words: Words = {name: parse_moves(whole, name) for name in puzzle.move_names}
        except InputError:
            raise InputError(f"{refusal}, which lacks some of its moves") from None
        moves = self.group = products(whole, self.words)
        self.subgroup = moves[:0]
        matchings = {  # by a sticker and its partner: the places of the first, and where the second then is
            pair: (orbit.points, images)
            for orbit in find_orbits(moves)
            for images in equivariant_maps(orbit, moves, puzzle.moves, np.arange(puzzle.size)).T
            for pair in zip(orbit.points.tolist(), images.tolist(), strict=True)
        }
        self._followed, self._positions = [], np.full((len(puzzle.pieces), whole.size), -1)
        for piece, home in enumerate(puzzle.solved.tolist()):
            sticker = next((s for s in whole.stickers.ravel().tolist() if (s, home) in matchings), None)
            if sticker is None:
                raise InputError(f"{refusal}: nothing moves as its piece {piece}")
            places, positions = matchings[sticker, home]
            self._followed.append(sticker)
            self._positions[piece, places] = positions

    def project(self, state: np.ndarray) -> np.ndarray | None:
        """The small puzzle's state; None if the whole one is not reduced to it."""
        [seen], [valid] = self.project_many(state[None])
        return seen if valid else None

    def project_many(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same for many, as the small puzzle's states and whether each is one."""
        pieces = np.arange(len(self._followed))
        seen = self._positions[pieces, self.whole.permutation(states)[:, self._followed]]
        slots = np.sort(self.puzzle.placements[pieces, seen].min(axis=2), axis=1)
        valid = (seen >= 0).all(axis=1) & (slots[:, 0] >= 0) & np.diff(slots).all(axis=1)
        return seen.clip(min=0).astype(self.puzzle.dtype), valid

    def in_subgroup(self, states: np.ndarray) -> np.ndarray:
        """Whether states of the whole puzzle are solved, as this stage is the last."""
        return self.whole.is_solved(states)
