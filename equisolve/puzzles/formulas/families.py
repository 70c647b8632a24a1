"""Each family of pieces as the formulas see it, with what else its moves disturb."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from equisolve.puzzles.shortening.syllables import Syllables
from equisolve.runtime.jit import kernel
from equisolve.symmetry.orbits import find_orbits
from equisolve.symmetry.pieces import piece_families

_MAX_CANONICAL = 64  # points of an orbit that is numbered alike wherever it occurs


@dataclass(frozen=True, eq=False)
class PieceFamily:
    """Pieces that can take each other's places. A *placement* is one way that a piece can lie in a *slot*.

    Attributes:
        placements: The positions of a piece's stickers, of shape [placements, stickers].
        twists: The placements in each slot. Placement ``slot * twists + t`` is the first turned t times. It
            is 0 if they are not the turns of one rotation, and then in no such order.
        action: Where each syllable takes each placement, of shape [syllables, placements].
        letters: Syllable 0, and all powers of the moves that disturb the family.
    """

    placements: np.ndarray
    twists: int
    action: np.ndarray
    letters: np.ndarray

    @property
    def slots(self) -> int:
        return len(self.placements) // self.twists if self.twists else len(set(self.placements.min(axis=1)))

    @cached_property
    def positions(self) -> np.ndarray:
        return np.unique(self.placements)

    def rings(self, moduli: tuple[int, int]) -> list[np.ndarray]:
        """Where each syllable takes two rings of points, which count the parity and the sum of twists."""
        sums = invariants(self.action, self.twists).T
        return [(np.arange(size) + row[:, None]) % size for size, row in zip(moduli, sums, strict=True)]

    def __str__(self) -> str:
        stickers = self.placements.shape[1]
        kind = f"{self.slots} piece{'s' * (self.slots > 1)} with {stickers} sticker{'s' * (stickers > 1)}"
        return f"the {kind} in the orbit of position {self.placements.min()}"


@dataclass(frozen=True, eq=False)
class Context:
    """A family's letters, numbered from 0, and what they do to it and to one of each other kind of orbit.

    Families with equal contexts have the same formulas. A big cube has many families, and few contexts.

    Attributes:
        permutations: Of shape [letters, points]. The family's placements are the first points.
        placements: Their number.
    """

    permutations: np.ndarray
    placements: int
    twists: int
    costs: np.ndarray
    merge: np.ndarray

    @cached_property
    def inverses(self) -> np.ndarray:
        return np.asarray((self.merge == 0).argmax(axis=1), np.int16)

    @cached_property
    def key(self) -> str:
        parts = (np.array([self.placements, self.twists, len(self.costs)]), self.permutations, self.costs)
        return hashlib.sha256(b"".join(map(np.ndarray.tobytes, (*parts, self.merge)))).hexdigest()[:24]

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Context) and self.key == other.key


class Families:
    """All families of a puzzle's pieces."""

    def __init__(self, moves: np.ndarray, syllables: Syllables) -> None:
        self.syllables = syllables
        self._firsts = np.unique(syllables.generators, return_index=True)[1]
        self._kinds: dict[bytes, dict[bytes, tuple[np.ndarray, np.ndarray]]] = {}
        self.all = [self._family(placements) for placements in piece_families(moves)]

    def _family(self, placements: np.ndarray) -> PieceFamily:
        syllables, numbers = self.syllables, np.full(self.syllables.permutations.shape[1], -1, np.int16)

        def numbered(placements: np.ndarray) -> np.ndarray:
            numbers[placements[:, 0]] = np.arange(len(placements))
            return np.ascontiguousarray(numbers[syllables.permutations[:, placements[:, 0]]])

        action = numbered(placements)
        touching = syllables.generators[(action != action[0]).any(axis=1)]
        letters = np.flatnonzero(np.isin(syllables.generators, [-1, *touching])).astype(np.int16)
        numbered(placements := placements[_canonical(action[np.intersect1d(letters, self._firsts)])])
        order, twists = _by_slot([turn for turn in numbers[placements.T] if turn[0] >= 0])
        return PieceFamily(placements[order], twists, numbered(placements[order]), letters)

    def context(self, family: PieceFamily, kept: Sequence[PieceFamily]) -> Context:
        """What a family's formulas must leave alone: the ``kept`` families, and the others' invariants."""
        letters, others = family.letters, dict[bytes, np.ndarray]()
        generators = np.intersect1d(letters, self._firsts)
        for other in (other for other in self.all if other is not family):
            for action in [other.action] if other in kept else other.rings((2, other.twists or 1)):
                for key, (order, numbers) in self._orbits(action[generators].astype(np.int16)).items():
                    if key not in others:
                        others[key] = numbers[action[letters][:, order]]
        parts = [family.action[letters], *(others[key] for key in sorted(others))]
        starts = np.cumsum([0, *(part.shape[1] for part in parts)])
        permutations = np.hstack([part + start for part, start in zip(parts, starts, strict=False)])
        merge = self.syllables.merge[np.ix_(letters, letters)]
        return Context(
            np.ascontiguousarray(permutations, np.int16),
            len(family.placements),
            family.twists,
            self.syllables.costs[letters],
            np.where(merge < 0, merge, np.searchsorted(letters, merge)).astype(np.int16),
        )

    def _orbits(self, generators: np.ndarray) -> dict[bytes, tuple[np.ndarray, np.ndarray]]:
        """One orbit of each kind, as its points in order and each point's number in that order."""
        if (found := self._kinds.get(given := generators.tobytes())) is None:
            found = self._kinds[given] = {}
            for orbit in find_orbits(generators):
                if len(points := orbit.points) > 1:
                    numbers = np.zeros(generators.shape[1], np.int16)
                    numbers[points] = np.arange(len(points))
                    points = points[_canonical(np.ascontiguousarray(numbers[generators[:, points]]))]
                    numbers[points] = np.arange(len(points))
                    found[numbers[generators[:, points]].tobytes()] = points, numbers
        return found


@kernel
def invariants(permutations: np.ndarray, twists: int) -> np.ndarray:
    """The parity and the sum of twists of each permutation of placements."""
    found, slots = np.zeros((len(permutations), 2), np.int64), permutations.shape[1] // twists
    for row in range(len(permutations)):
        seen = np.zeros(slots, np.bool_)
        for first in range(slots):
            found[row, 0] ^= seen[first]
            found[row, 1] = (found[row, 1] + permutations[row, first * twists]) % twists
            slot = first
            while not seen[slot]:
                seen[slot], slot = True, permutations[row, slot * twists] // twists
    return found


def _by_slot(turns: list[np.ndarray]) -> tuple[np.ndarray, int]:
    """Order placements by slot and twist, given every way to turn all pieces in their slots alike."""
    for turn in sorted(turns, key=lambda turn: turn[0]):
        powers = [np.arange(len(turn))]
        while (further := turn[powers[-1]])[0]:
            powers.append(further)
        if len(powers) == len(turns):
            slots = np.array(powers).T
            return slots[slots.argmin(axis=1) == 0].ravel(), len(turns)
    return np.arange(len(turns[0])), 0


@kernel
def _canonical(generators: np.ndarray) -> np.ndarray:
    """The points of one orbit in a breadth-first order that does not depend on how they were numbered."""
    size = generators.shape[1]
    best, least = np.arange(size), np.uint64(0)
    for start in range(size if size <= _MAX_CANONICAL else 1):
        order, numbers, count, code = np.full(size, start), np.full(size, -1), 1, np.uint64(0)
        numbers[start] = 0
        for index in range(size):
            for image in generators[:, order[index]]:
                if numbers[image] < 0:
                    order[count], numbers[image] = image, count
                    count += 1
                code = code * np.uint64(0x9E3779B97F4A7C15) + np.uint64(numbers[image])
        if start == 0 or code < least:
            best, least = order, code
    return best
