"""Goals other than the solved puzzle: a pattern, a part of the stickers, and either in any orientation."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.reach import colourings_of

_IGNORED = "-.?_"


@dataclass(frozen=True, eq=False)
class Goal:
    """An arrangement to reach, at the positions that matter.

    Attributes:
        puzzle: The puzzle.
        target: The position that each sticker should come to, of shape [size].
        mask: Whether each position matters, of shape [size].
    """

    puzzle: Puzzle
    target: np.ndarray
    mask: np.ndarray

    @cached_property
    def pattern(self) -> np.ndarray:
        """The colour that each position should show, or −1 if it may show any."""
        return np.where(self.mask, self.puzzle.colours[np.argsort(self.target)], -1).astype(np.int16)

    def is_met(self, states: np.ndarray) -> np.ndarray:
        """Whether states [..., pieces] show the pattern."""
        shown = self.puzzle.colours[np.argsort(self.puzzle.permutation(states))]
        return np.asarray((shown == self.pattern)[..., self.mask].all(axis=-1))

    def relative(self, state: np.ndarray) -> np.ndarray:
        """The state with its stickers renamed, so that solving it reaches the whole target."""
        return np.asarray(self.puzzle.permutation(state)[np.argsort(self.target)[self.puzzle.solved]])

    def shown(self, state: np.ndarray) -> np.ndarray:
        """A state's colouring in which the stickers that do not matter are −1, as they are in the pattern."""
        return np.asarray(self.pattern[self.target][np.argsort(self.puzzle.permutation(state))])


def goals_of(
    puzzle: Puzzle, state: np.ndarray | None = None, mask: np.ndarray | None = None, *, any_orientation: bool
) -> tuple[Goal, ...]:
    """Every distinct goal that counts: ``state`` or else the solved puzzle, at the positions of ``mask``.

    With ``any_orientation`` the whole puzzle may be turned, if its moves can do that. If they cannot, as on
    a cube with fixed centres, the pattern may be made on any side instead, in that side's colours. Where
    symmetries are derived from the moves, mirror images count too.
    """
    if state is not None and not puzzle.invertible and not puzzle.is_solved(state):
        raise InputError(
            f"{puzzle.name} has identical pieces or several goals, so its goal can only be a mask"
        )
    target = puzzle.permutation(puzzle.solved if state is None else state)
    mask = np.ones(puzzle.size, bool) if mask is None else mask
    reachable, others = _orientations(puzzle) if any_orientation else ([], [])
    placed = [(turn[target], turn) for turn in (*puzzle.permutation(puzzle.goals), *reachable)]
    placed += [(turn[target[np.argsort(turn)]], turn) for turn in others]
    goals = (Goal(puzzle, turned, mask[np.argsort(turn)]) for turned, turn in placed)
    return tuple({goal.pattern.tobytes(): goal for goal in reversed(list(goals))}.values())[::-1]


@lru_cache(maxsize=4)
def _orientations(puzzle: Puzzle) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The symmetries that moves can make, or else, if there are none but the identity, all the rotations."""
    if (colourings := colourings_of(puzzle)) is None:
        raise InputError(f"{puzzle.name} is too large to work out its orientations")
    action = puzzle.symmetries[max(puzzle.symmetries)]
    turns, matrices = action.permutations, action.group.matrices
    if matrices is not None and matrices.shape[1] == 3:
        turns = turns[np.linalg.det(matrices) > 0]
    states = (turn for turn in turns if np.array_equal(puzzle.permutation(turn[puzzle.solved]), turn))
    reachable = [turn for turn in states if puzzle.colours[np.argsort(turn)] in colourings]
    return (reachable, []) if len(reachable) > 1 else ([], list(turns))


def read_mask(puzzle: Puzzle, text: str) -> np.ndarray | None:
    """The positions that a partial goal keeps, or None if the text is no such goal.

    It is one of the puzzle's ``masks`` by name, or its solved colours with a dot for each sticker to ignore.
    """
    if not isinstance(text, str):
        return None
    if (named := getattr(puzzle, "masks", {}).get(text.strip().lower())) is not None:
        return np.asarray(named)
    words = re.findall(r"[^\s,;/]+", text.strip().removeprefix("="))
    cells = words if len(words) == puzzle.size else list("".join(words))
    names = {name.casefold() for name in puzzle.colour_names}
    ignored = np.array([cell in _IGNORED and cell not in names for cell in cells], bool)
    if not ignored.any() or not all(cell.casefold() in names or cell in _IGNORED for cell in cells):
        return None
    if len(cells) != puzzle.size:
        if 2 * len(cells) < puzzle.size:  # a scramble with dots or minus signs
            return None
        raise InputError(f"the goal's mask has {len(cells)} stickers, and {puzzle.name} has {puzzle.size}")
    for position in np.flatnonzero(~ignored):
        if cells[position].casefold() != (solved := puzzle.colour_names[puzzle.colours[position]]).casefold():
            raise InputError(
                f"sticker {position + 1} of the goal's mask must be {solved} or a dot, not {cells[position]}"
            )
    return ~ignored


def invalid_goal(puzzle: Puzzle, error: InputError) -> InputError:
    named = "".join(f"{name}, " for name in getattr(puzzle, "masks", ()))
    colours = " ".join(puzzle.colour_names[:6]) + " …" * (len(puzzle.colour_names) > 6)
    return InputError(
        f"the goal is invalid: {error}; a goal is {named}a state, or a mask of {colours} and dots"
    )
