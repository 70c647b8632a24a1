"""Goals other than the solved puzzle: a pattern, a part of the stickers, and either in any orientation."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.definitions.reach import colourings_of

_IGNORED = "-.?_"


@dataclass(frozen=True, eq=False)
class Goal:
    """Some arrangements, of which a solution must reach any one at the positions that matter.

    Attributes:
        puzzle: The puzzle.
        targets: The position that each sticker should come to, of shape [arrangements, size].
        masks: Whether each position matters, of the same shape.
        turns: How the whole puzzle is turned in each, as permutations of the same shape.
    """

    puzzle: Puzzle
    targets: np.ndarray
    masks: np.ndarray
    turns: np.ndarray

    @cached_property
    def patterns(self) -> np.ndarray:
        """The colour that each position should show in each arrangement, or −1 if it may show any."""
        return np.where(self.masks, self.puzzle.colours[np.argsort(self.targets)], -1).astype(np.int16)

    @cached_property
    def is_partial(self) -> bool:
        """Whether some position does not matter."""
        return not self.masks.all()

    def errors(self, shown: np.ndarray) -> np.ndarray:
        """Return the wrong positions [..., arrangements] of colourings [..., size]."""
        return np.asarray(((shown[..., None, :] != self.patterns) & self.masks).sum(axis=-1))

    def relative(self, state: np.ndarray) -> np.ndarray:
        """Return the state renamed for each arrangement, so that solving it reaches that whole target."""
        return np.asarray(self.puzzle.permutation(state)[np.argsort(self.targets)[:, self.puzzle.solved]])


def goal_of(
    puzzle: Puzzle, state: np.ndarray | None = None, mask: np.ndarray | None = None, *, any_orientation: bool
) -> Goal:
    """Return the goal of ``state``, or else of the solved puzzle, at the positions of ``mask``.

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
    made = [*puzzle.permutation(puzzle.goals), *reachable]
    targets = np.array([turn[target] for turn in made] + [turn[target[np.argsort(turn)]] for turn in others])
    turns = np.array(made + others)
    every = Goal(puzzle, targets, mask[np.argsort(turns)], turns)
    distinct = np.sort(np.unique(every.patterns, axis=0, return_index=True)[1])
    return Goal(puzzle, every.targets[distinct], every.masks[distinct], turns[distinct])


@lru_cache(maxsize=8)
def solved_goal(puzzle: Puzzle) -> Goal:
    """Return the puzzle's own goals."""
    return goal_of(puzzle, any_orientation=False)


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
