"""Reading a puzzle as a smaller one, such as a 4×4×4 with paired edges as a 3×3×3."""

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.notation.text import parse_moves
from equisolve.puzzles.stages.coset_puzzle import Words, products


class Reduced:
    """Each piece of the small puzzle follows a sticker of the whole that the same moves move alike."""

    precision = 1.0

    def __init__(self, whole: Puzzle, puzzle: Puzzle) -> None:
        self.whole, self.puzzle = whole, puzzle
        try:
            self.words: Words = {name: parse_moves(whole, name) for name in puzzle.move_names}
        except InputError:
            raise InputError(
                f"{puzzle.name} cannot finish {whole.name}, which lacks some of its moves"
            ) from None
        moves = self.group = products(whole, self.words)
        self.subgroup = moves[:0]
        self._followed, self._positions = [], np.full((len(puzzle.pieces), whole.size), -1)
        for piece, home in enumerate(puzzle.solved.tolist()):
            found = ((s, _matching(moves, s, puzzle.moves, home)) for s in whole.stickers.ravel().tolist())
            sticker, positions = next((pair for pair in found if pair[1]), (0, {}))
            if not positions:
                raise InputError(
                    f"{puzzle.name} cannot finish {whole.name}: nothing moves as its piece {piece}"
                )
            self._followed.append(sticker)
            self._positions[piece, list(positions)] = list(positions.values())

    def project(self, state: np.ndarray) -> np.ndarray | None:
        """The small puzzle's state; None if the whole one is not reduced to it."""
        [seen], [valid] = self.project_many(state[None])
        return seen if valid else None

    def project_many(self, states: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same for many, as the small puzzle's states and whether each is one."""
        seen = self._positions[
            np.arange(len(self._followed)), self.whole.permutation(states)[:, self._followed]
        ]
        slots = np.sort(self.puzzle.placements[np.arange(len(self._followed)), seen].min(axis=2), axis=1)
        valid = (seen >= 0).all(axis=1) & (slots[:, 0] >= 0) & np.diff(slots).all(axis=1)
        return seen.clip(min=0).astype(self.puzzle.dtype), valid

    def in_subgroup(self, states: np.ndarray) -> np.ndarray:
        """Whether states of the whole puzzle are solved, as this stage is the last."""
        return self.whole.is_solved(states)


def _matching(moves: np.ndarray, start: int, other_moves: np.ndarray, other_start: int) -> dict[int, int]:
    """Where the other sticker is whenever this one is at each place; empty if that varies."""
    found, queue = {start: other_start}, [start]
    for position in queue:
        for ours, theirs in zip(
            moves[:, position].tolist(), other_moves[:, found[position]].tolist(), strict=True
        ):
            if ours not in found:
                queue.append(ours)
            if found.setdefault(ours, theirs) != theirs:
                return {}
    return found
