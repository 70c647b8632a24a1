"""What a person sees in a state of any puzzle: named pieces and slots, solved pieces and joined pairs.

A slot is the place of one piece in the goal, and has that piece's number and name. A look is one way in which
a kind of piece can lie, as `equisolve.cayley.Puzzle.looks` numbers them.
"""

from collections import Counter
from functools import cached_property, lru_cache

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.puzzles.stages.coset_puzzle import CosetPuzzle
from equisolve.symmetry.orbits import find_orbits, orbit_numbers

_NOUNS = {1: "centre", 2: "edge", 3: "corner"}
_MOST_NEIGHBOURS = 6  # pairs for each piece


class Anatomy:
    """A puzzle's slots, looks and neighbours, derived from its moves.

    Attributes:
        is_stage: Whether the puzzle is a stage of a larger one.
        has_faces: Whether its colours name faces, as those of the puzzles with a picture do.
        slots: The positions of each slot. A stage has further slots, which are empty in its goal.
        slot_at: The slot of each position, or −1.
        names: The name of each slot, such as "UF" on a puzzle with faces, and otherwise "A3".
        nouns: What each slot holds, such as "edge".
        turns: Booleans [moves, slots], which say whether a move disturbs a slot.
        orbits: A number for each slot, which is the same for slots that exchange pieces.
        alike: For each piece, whether another looks the same.
        pieces: For each look, the first piece that can have it.
        positions: For each look, the position of that piece's first sticker.
        home: For each look, whether the goal has it.
        moved: The look [moves, looks] that each becomes.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle, looks = puzzle, puzzle.looks
        self.is_stage = isinstance(puzzle, CosetPuzzle)
        self.has_faces = hasattr(getattr(puzzle, "whole", puzzle), "picture")
        loose = set(np.flatnonzero((looks >= 0).any(0)).tolist()) - set(puzzle.stickers.ravel().tolist())
        self.slots = [*puzzle.pieces, *((position,) for position in sorted(loose))]
        self.slot_at = np.full(puzzle.size, -1)
        for number, slot in enumerate(self.slots):
            self.slot_at[list(slot)] = number
        self.turns = np.stack([(puzzle.moves[:, slot] != slot).any(1) for slot in self.slots], 1)
        self.orbits = orbit_numbers(find_orbits(self.slot_at[puzzle.moves[:, [s[0] for s in self.slots]]]))
        first = np.unique(looks, return_index=True)[1][-(looks.max() + 1) :]
        self.pieces, self.positions = np.unravel_index(first, looks.shape)
        self.home = np.isin(np.arange(len(first)), self.looks(puzzle.solved))
        self.moved = looks[self.pieces, puzzle.moves[:, self.positions]]
        self.alike = np.array([(looks == own).any(1).sum() > 1 for own in self.looks(puzzle.solved)])
        self.names, self.nouns = self._named()

    def looks(self, states: np.ndarray) -> np.ndarray:
        """The look of each piece in states [..., pieces]."""
        return np.asarray(self.puzzle.looks[np.arange(len(self.puzzle.pieces)), states])

    def present(self, states: np.ndarray) -> np.ndarray:
        """Booleans [looks, n], which say whether each of the states [n, pieces] has a look."""
        found = np.zeros((len(self.home), len(states)), bool)
        found[self.looks(states).T, np.arange(len(states))] = True
        return found

    def slot_of(self, looks: np.ndarray) -> np.ndarray:
        return np.asarray(self.slot_at[self.positions[looks]])

    def face(self, position: int) -> str:
        """The name of the colour that the whole puzzle's goal has at a position."""
        if isinstance(self.puzzle, CosetPuzzle):
            return anatomy_of(self.puzzle.whole).face(self.puzzle.stands_for[position][0])
        return self.puzzle.colour_names[self.puzzle.colours[position]]

    @cached_property
    def neighbours(self) -> list[tuple[int, int]]:
        """The pairs of slots that the fewest moves part: on the 3×3×3, each corner with its three edges.

        A stage has those of the whole puzzle, among the pieces that it tells from all others.
        """
        count = len(self.puzzle.pieces)
        if isinstance(self.puzzle, CosetPuzzle):
            whole, ours = anatomy_of(self.puzzle.whole), {}
            for piece, position in enumerate(self.puzzle.solved):
                if len(self.puzzle.stands_for[position]) == 1 and not self.alike[piece]:
                    ours[int(whole.slot_at[self.puzzle.stands_for[position][0]])] = piece
            return [(ours[a], ours[b]) for a, b in whole.neighbours if a in ours and b in ours]
        turns = self.turns[:, :count].astype(int)
        shared = turns.T @ turns
        parting = (shared.diagonal() + shared.diagonal()[:, None] - 2 * shared).astype(float)
        parting[(shared == 0) | np.eye(count, dtype=bool)] = np.inf
        nearest = np.isfinite(parting) & (parting == parting.min(1))
        pairs = np.argwhere(np.triu(nearest | nearest.T))
        order = np.argsort(parting[tuple(pairs.T)], kind="stable")[: _MOST_NEIGHBOURS * count]
        return [(a, b) for a, b in pairs[np.sort(order)].tolist()]

    @cached_property
    def joins(self) -> dict[tuple[int, int], np.ndarray]:
        """For each pair of neighbours, the pairs of looks [k, 2] in which they are joined.

        They are joined in the goal, and stay so under any move that carries both. A pair is left out if it
        looks like an earlier one, or if such moves can change how its pieces lie to each other.
        """
        goal, moved = self.looks(self.puzzle.solved).tolist(), self.moved.T.tolist()
        turned = self.turns[:, self.slot_of(np.arange(len(self.home)))].T.tolist()
        found, seen, most = {}, set[frozenset[int]](), 4 * self.puzzle.size
        for a, b in self.neighbours:
            queue, known = [(goal[a], goal[b])], {frozenset((goal[a], goal[b]))}
            for x, y in queue:
                for u, v, one, other in zip(moved[x], moved[y], turned[x], turned[y], strict=True):
                    if one and other and len(queue) <= most and frozenset((u, v)) not in known:
                        known.add(frozenset((u, v)))
                        queue.append((u, v))
            if len(queue) <= most and not known & seen:
                found[a, b], seen = np.array(queue), seen | known
        return found

    @cached_property
    def bonds(self) -> np.ndarray:
        """All pairs of looks [k, 2] that are joined."""
        return np.concatenate([np.empty((0, 2), int), *self.joins.values()])

    @cached_property
    def bonded(self) -> np.ndarray:
        """Booleans [looks, looks], which say whether two looks are joined."""
        joined = np.zeros((len(self.home),) * 2, bool)
        joined[tuple(self.bonds.T)] = True
        return np.asarray(joined | joined.T)

    @cached_property
    def kept(self) -> np.ndarray:
        """Booleans [moves, bonds], which say whether a pair is still joined after a move."""
        return np.asarray(self.bonded[self.moved[:, self.bonds[:, 0]], self.moved[:, self.bonds[:, 1]]])

    def joined(self, states: np.ndarray) -> np.ndarray:
        """Booleans [bonds, n], which say whether each of the states [n, pieces] has a joined pair."""
        return np.asarray(self.present(states)[self.bonds].all(1))

    def _named(self) -> tuple[list[str], list[str]]:
        puzzle = self.puzzle
        if isinstance(puzzle, CosetPuzzle):
            whole = anatomy_of(puzzle.whole)
            covered = [sorted(set(whole.slot_at[list(puzzle.stands_for[s[0]])].tolist())) for s in self.slots]
            names = ["+".join(whole.names[slot] for slot in slots) or "parity" for slots in covered]
            nouns = [whole.nouns[s[0]] if len(s) == 1 else "pair" if s else "marker" for s in covered]
            return _numbered(names), nouns
        if self.has_faces:
            glue = "-" * any(len(name) > 1 for name in puzzle.colour_names)
            names = [glue.join(map(self.face, slot)) for slot in self.slots]
            return _numbered(names), [_NOUNS[len(slot)] for slot in self.slots]
        orbits, letters = self.orbits.tolist(), dict[int, str]()
        for orbit in orbits:
            letters.setdefault(orbit, chr(ord("A") + len(letters) % 26) * (1 + len(letters) // 26))
        return _numbered([letters[orbit] for orbit in orbits]), ["piece"] * len(self.slots)


@lru_cache(maxsize=16)
def anatomy_of(puzzle: Puzzle) -> Anatomy:
    return Anatomy(puzzle)


def _numbered(names: list[str]) -> list[str]:
    """Tell namesakes apart by a number."""
    counts, so_far, numbered = Counter(names), Counter[str](), []
    for name in names:
        so_far[name] += 1
        numbered.append(name if counts[name] == 1 else f"{name}{so_far[name]}")
    return numbered
