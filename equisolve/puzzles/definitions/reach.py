"""What a puzzle's moves can reach."""

from functools import lru_cache

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.puzzles.notation.colourings import shown_colours
from equisolve.puzzles.stages.cosets import hidden_stickers
from equisolve.symmetry.colourings import Colourings, is_tractable
from equisolve.symmetry.membership import StabiliserChain


class Reach:
    """The group that some permutations generate, on the orbits of a puzzle that have no identical pieces."""

    def __init__(self, puzzle: Puzzle, generators: np.ndarray) -> None:
        self._hidden = hidden_stickers(puzzle, np.array([*generators, *puzzle.permutation(puzzle.goals[1:])]))
        self._identity = np.arange(puzzle.size)
        self._group = StabiliserChain(np.where(self._hidden, self._identity, [self._identity, *generators]))

    def __contains__(self, permutation: np.ndarray) -> bool:
        return np.where(self._hidden, self._identity, permutation) in self._group


@lru_cache(maxsize=4)
def colourings_of(puzzle: Puzzle) -> Colourings | None:
    """The colourings that moves make of the goal, or None if the puzzle is too large to work them out."""
    return Colourings(puzzle.moves, puzzle.colours) if is_tractable(puzzle.moves) else None


def is_reachable(puzzle: Puzzle, state: np.ndarray) -> bool | None:
    """Return whether some moves solve a state, or None if that would be too costly to tell.

    Args:
        puzzle: The puzzle.
        state: One state, of shape [pieces].

    Example:
        >>> ring = Puzzle("ring", {"turn": [1, 2, 0], "back": [2, 0, 1]})
        >>> is_reachable(ring, np.array([2, 0, 1])), is_reachable(ring, np.array([1, 0, 2]))
        (True, False)
    """
    if (colourings := colourings_of(puzzle)) is None:
        return None
    if not _goals_are_reachable(puzzle):
        return None if may_be_solvable(puzzle, state) else False
    found = shown_colours(puzzle, state) in colourings
    return None if found and colourings.count is None else found


@lru_cache(maxsize=16)
def _goals_are_reachable(puzzle: Puzzle) -> bool:
    """Whether every moving sticker is on a piece, and the first goal leads to all others."""
    colourings, moving = colourings_of(puzzle), np.flatnonzero((puzzle.moves != puzzle.no_move).any(axis=0))
    assert colourings is not None
    goals = shown_colours(puzzle, puzzle.goals[1:])
    return bool(np.isin(moving, puzzle.stickers).all()) and all(goal in colourings for goal in goals)


def may_be_solvable(puzzle: Puzzle, state: np.ndarray) -> bool:
    """A quicker test, which is False only if no moves solve the state, and exact without identical pieces."""
    goals = np.argsort(puzzle.permutation(puzzle.goals))
    return any(scramble in reach_of(puzzle) for scramble in puzzle.permutation(state)[goals])


@lru_cache(maxsize=16)
def reach_of(puzzle: Puzzle) -> Reach:
    """The `Reach` of all the puzzle's moves."""
    return Reach(puzzle, puzzle.moves)
