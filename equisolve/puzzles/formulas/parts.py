"""A part of a puzzle that moves as a built-in one does, such as the 5×5×5 inside a larger cube."""

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.models.catalogue import find_default
from equisolve.puzzles.definitions.named import PUZZLES, load_puzzle
from equisolve.puzzles.definitions.recognition import Translation, translation_of_moves
from equisolve.puzzles.formulas.families import PieceFamily
from equisolve.puzzles.formulas.solver import FormulaSolver, Opening
from equisolve.puzzles.methods.models import default_chain
from equisolve.puzzles.shortening.syllables import effect


class Part:
    """All the families that only some of the moves disturb.

    Attributes:
        known: The built-in puzzle.
        positions: Those of its stickers in the whole puzzle.
    """

    def __init__(
        self, solver: FormulaSolver, positions: np.ndarray, moves: np.ndarray, translation: Translation
    ) -> None:
        self._solver, self.positions, self._moves = solver, positions, moves
        self._translation, self.known = translation, translation.known

    def state(self, opening: Opening) -> np.ndarray:
        """The known puzzle's state before an opening. The opening shows how twins may be told apart."""
        after = np.arange(self._solver.puzzle.size)
        for goal in opening.goal.cycled:
            after[goal.family.placements[goal.homes(opening.shown)]] = goal.family.placements
        before = np.argsort(effect(opening.word, self._solver.syllables.permutations))[after]
        return self._translation.state(np.searchsorted(self.positions, before[self.positions]))

    def start(self, opening: Opening, solution: list[int]) -> list[int]:
        """The opening's moves that leave the part alone, and then a solution of the known puzzle."""
        others = [move for move in self._solver.syllables.moves(opening.word) if move not in self._moves]
        return others + self._moves[self._translation.moves(solution)].tolist()


def largest_part(solver: FormulaSolver) -> Part | None:
    """Return the largest part that a shipped network or chain solves, if there is one."""
    puzzle, families = solver.puzzle, [*(inserter.family for inserter in solver.inserters), *solver.chained]
    disturbing = np.array([_disturbing(puzzle, family) for family in families], bool)
    served = (known for known in map(load_puzzle, PUZZLES) if find_default(known) or default_chain(known))
    for known in sorted((known for known in served if len(known.goals) == 1), key=lambda known: -known.size):
        for chosen in np.unique(disturbing, axis=0) if families else ():
            if chosen.sum() == len(known.moves):
                inside = np.flatnonzero((disturbing <= chosen).all(axis=1))
                positions = np.unique(np.concatenate([families[i].positions for i in inside]))
                moves = np.flatnonzero(chosen)
                images = np.searchsorted(positions, puzzle.moves[np.ix_(moves, positions)])
                part = Puzzle("part", dict(zip(map(str, moves), images, strict=True)))
                if found := translation_of_moves(part, known):
                    return Part(solver, positions, moves, found)
    return None


def _disturbing(puzzle: Puzzle, family: PieceFamily) -> np.ndarray:
    points = family.placements[:, 0]
    return np.asarray((puzzle.moves[:, points] != points).any(axis=1))
