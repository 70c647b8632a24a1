"""Recognising a built-in puzzle that has other moves, such as wide turns, half turns or no middle slices."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import islice

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.puzzles.definitions.named import PUZZLES, load_puzzle
from equisolve.puzzles.definitions.reach import may_be_solvable
from equisolve.puzzles.definitions.recognition import outline_of, point_places
from equisolve.puzzles.notation.colourings import shown_colours
from equisolve.puzzles.variants.axes import Axes, axes_of
from equisolve.puzzles.variants.embedding import Points, block_turns, embeddings
from equisolve.puzzles.variants.spelling import Spelling
from equisolve.symmetry.orbits import cycle_lengths, find_orbits

_MAX_POSITIONS = 1024
_TRIED = 4  # embeddings, which mostly differ by a symmetry
_MAX_ORBIT, _ORDERS = 60, (3, 4, 5)  # a solid's rotations, and their orders where it has several such axes


class Variant:
    """A puzzle whose pieces and goal are those of a known one, and whose moves turn the same layers.

    Either may lack the centres, or a piece that it holds still.

    Attributes:
        puzzle: The puzzle that states come from.
        known: The known puzzle.
        spelling: Writes the known puzzle's moves in the other's.
    """

    def __init__(self, puzzle: Puzzle, axes: Axes, places: np.ndarray) -> None:
        self.puzzle, self.known, self._axes, self._places = puzzle, axes.puzzle, axes, places
        self._outline, placed = outline_of(puzzle, True), np.flatnonzero(places >= 0)
        ends = {move: places[self._outline.structure.moves[move, placed]] for move in puzzle.listed.tolist()}
        self.spelling = Spelling(axes, places[placed], ends)
        point_at = np.full(self.known.size, -1)
        point_at[places[placed]] = placed
        self._followed = point_at[self.known.stickers].max(axis=1)  # a point of each known piece, or −1
        # How each move rotates what the known puzzle holds still, such as a cube's centres.
        self._cores: dict[int, int] = {}
        for axis, twists in enumerate(self.spelling.others):
            has_core = (axes.layers[axis, places[placed]] == 0).any()
            self._cores |= {
                move: axes.powers[axis][twist[0] if has_core else 0] for move, twist in twists.items()
            }

    @property
    def is_faithful(self) -> bool:
        """Whether nothing but centres is missing on either side, and they never look twisted."""
        moves, looks = self._outline.structure.moves, self._outline.structure.colours
        outer = [move for move, rotation in self._cores.items() if not rotation]
        if (looks[moves[outer]] != looks)[:, self._places < 0].any():
            return False
        return bool((self._followed < 0).sum() <= _spare(self._axes)) and len(self.allowed) > 0

    @cached_property
    def allowed(self) -> tuple[str, ...]:
        """The names of the known moves that can be spelt. With only five faces, the sixth cannot."""
        names = self.known.move_names
        return tuple(name for move, name in enumerate(names) if self.spelling.shortest([move]) is not None)

    @cached_property
    def counts_powers(self) -> bool:
        """Whether making a known move twice is one move here, as a half turn may be."""
        doubled = (self.spelling.shortest([move, move]) for move in range(len(self.known.moves)))
        return any(len(word or ()) == 1 for word in doubled)

    @property
    def difference(self) -> int:
        """The number of moves that only one of the two has."""
        own = {(int(axis), *twist) for axis, twist in zip(self._axes.of_move, self.spelling.own, strict=True)}
        others = enumerate(self.spelling.others)
        return len(own ^ {(axis, *twist) for axis, twists in others for twist in twists.values()})

    def starts(self, state: np.ndarray) -> np.ndarray:
        """Return known states [n, pieces], one for each way up that the solved puzzle may be aimed at.

        The one that looks nearest comes first. A solution of any can be spelt as one of ``state``.
        """
        known, rotations, ends = self.known, self._axes.rotations, point_places(self.puzzle, state)
        sources, targets = self._places[self._followed], self._places[ends[self._followed]]
        carrying = np.where(self._followed < 0, 0, (rotations[:, sources] == targets).argmax(axis=0))
        whole = known.no_move[0].copy()
        whole[known.stickers] = rotations[carrying[:, None], known.stickers]
        starts = whole[rotations[self._frames(ends)][:, known.solved]]
        # Some ways up put a piece where the known moves never take it, such as a pyraminx's tip.
        starts = starts[(known.looks[np.arange(len(known.pieces)), starts] >= 0).all(axis=1)]
        solvable = np.array([start for start in starts if may_be_solvable(known, start)], known.dtype)
        solvable = solvable.reshape(-1, len(known.pieces))
        return solvable[(shown_colours(known, solvable) != known.colours).sum(axis=1).argsort(kind="stable")]

    def _frames(self, ends: np.ndarray) -> list[int]:
        """The rotations that the moves can make, and that bring home what the known puzzle lacks."""
        moves, looks = self._outline.structure.moves, self._outline.structure.colours
        left_out = self._places < 0
        places, queue = {0: ends[left_out]}, [0]
        for frame in queue:
            for move, rotation in self._cores.items():
                if (further := int(self._axes.after[frame, rotation])) not in places:
                    places[further] = moves[move, places[frame]]
                    queue.append(further)
        homing = [frame for frame in queue if np.array_equal(looks[places[frame]], looks[left_out])]
        return homing if left_out.any() else sorted({*homing, *self.spelling.rotating})

    def moves(self, state: np.ndarray, solution: Sequence[int]) -> list[int] | None:
        """Spell the solution of one of a state's `starts`. Return None unless that solves the state."""
        words = (word for _, word in self.spelling.words(solution))
        return next((word for word in words if self.puzzle.is_solved(self.puzzle.play(state, word))), None)


@lru_cache(maxsize=16)
def variant_of(puzzle: Puzzle, known: Puzzle | None = None) -> Variant | None:
    """Return a puzzle as a variant of another, or else of the smallest and most similar built-in one.

    >>> from equisolve.cube import NCube
    >>> variant_of(NCube(3, "obtm")).known
    Puzzle('cube-htm', pieces=20, moves=18)
    """
    if (points := _twisty_points(puzzle)) is None:
        return None
    found = (_variant(puzzle, points, one) for one in ([known] if known else map(load_puzzle, PUZZLES)))
    return min(filter(None, found), key=lambda one: (len(one.known.pieces), one.difference), default=None)


def _twisty_points(puzzle: Puzzle) -> Points | None:
    """The puzzle's points, unless its moves alone show that it is no twisty puzzle."""
    if puzzle.allowed is not None or puzzle.size > _MAX_POSITIONS:
        return None
    turns = block_turns(puzzle.moves)
    if len(turns) < 2 or cycle_lengths(turns).max() not in _ORDERS:
        return None
    if max(len(orbit.points) for orbit in find_orbits(puzzle.moves)) > _MAX_ORBIT:
        return None
    families, points, structure = outline_of(puzzle, True)
    if not len(points) or len(block_turns(structure.moves)) < 2:
        return None
    return Points(structure.moves, np.concatenate([f.min(axis=1) for f in families]), structure.colours)


def _variant(puzzle: Puzzle, points: Points, known: Puzzle) -> Variant | None:
    excess = abs(len(np.unique(points.pieces)) - len(known.pieces))
    if excess > len(known.moves) or (axes := axes_of(known)) is None or excess > _spare(axes):
        return None
    found = (Variant(puzzle, axes, places) for places in islice(embeddings(points, axes), _TRIED))
    return next((variant for variant in found if variant.is_faithful), None)


def _spare(axes: Axes) -> int:
    """The pieces that may be missing: one at each end of an axis, and one that is held still."""
    return 2 * len(axes.powers) + 1
