"""Labels of moves and positions that no renumbering changes, by colour refinement.

A label is a 64-bit hash. An isomorphism maps each move and position to one with the same label, so labels
prune a search. A collision only makes that search longer.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from equisolve.symmetry.orbits import Orbit, cycle_lengths, find_orbits, orbit_numbers

_ROUNDS = 6
_PAIR_ENTRIES = 2**28  # above this, products of moves are not compared


class Labels(NamedTuple):
    """A hash for each move and each position."""

    moves: np.ndarray
    positions: np.ndarray

    def matches(self, other: "Labels") -> bool:
        """Whether both have the same labels, equally often."""
        return all(np.array_equal(np.sort(a), np.sort(b)) for a, b in zip(self, other, strict=True))


class Structure:
    """A set of permutations, and a partition of their positions into colours.

    Args:
        moves: Distinct permutations [moves, positions].
        colours: A number from 0 for each position.
    """

    def __init__(self, moves: np.ndarray, colours: np.ndarray) -> None:
        self.moves, self.colours = moves, colours
        self._step, self._source = np.nonzero(moves != np.arange(moves.shape[1]))
        self._target = moves[self._step, self._source].astype(int)
        self._lengths = mix(cycle_lengths(moves)[self._step, self._source])
        self.cost = 8 * (len(self._step) + len(moves) ** 2 + 4 * len(colours)) + 40_000
        """About how many array entries one `refine` handles."""

    @cached_property
    def orbits(self) -> list[Orbit]:
        """The orbits of the positions."""
        return find_orbits(self.moves)

    @cached_property
    def orbit_of(self) -> np.ndarray:
        """The index of each position's orbit."""
        return orbit_numbers(self.orbits)

    @cached_property
    def orbit_sizes(self) -> np.ndarray:
        """The size of each position's orbit."""
        return np.bincount(self.orbit_of)[self.orbit_of]

    @cached_property
    def pairs(self) -> np.ndarray:
        """[a, b]: a hash of how many positions that a moves are fixed by ab, (ab)², (ab)³ and [a, b]."""
        moves, counts = self.moves, np.zeros((len(self.moves),) * 2, np.uint64)
        if len(self._step) * len(moves) > _PAIR_ENTRIES:
            return counts
        flat, rows = moves.ravel(), moves.shape[1] * np.arange(len(moves))[:, None]
        for a, move in enumerate(moves):
            moved = self._source[self._step == a]
            once = moves[:, move[moved]]
            twice = flat[rows + move[once]]
            fixed = once == moved, twice == moved, flat[rows + move[twice]] == moved
            for agree in (*fixed, once == move[moves[:, moved]]):
                counts[a] = mix(counts[a] + agree.sum(1, dtype=np.uint64))
        return counts

    def start(self, *, named: bool = False) -> Labels:
        """Return the refined labels. With ``named``, each move is told apart by its index."""
        labels = Labels(mix(np.arange(len(self.moves)) * named), mix(self.orbit_sizes))
        return self.refine(labels, pairs=not named)

    def single_out(self, labels: Labels, move: int) -> Labels:
        """Return the refined labels after one move is told apart from those like it."""
        moves = labels.moves.copy()
        moves[move] = ~moves[move]
        return self.refine(Labels(moves, labels.positions))

    def refine(self, labels: Labels, *, pairs: bool = True) -> Labels:
        """Add to each label those of its neighbours, until that tells no more apart."""
        moves, positions = labels
        distinct = 0
        for _ in range(_ROUNDS):
            ends = np.uint64(3) * positions[self._source] + np.uint64(5) * positions[self._target]
            edges = mix(self._lengths + moves[self._step] + ends)
            classes = _sums(self.colours, mix(positions), len(positions))
            positions = mix(
                positions
                + mix(classes[self.colours] + np.uint64(1))
                + _sums(self._source, edges, len(positions))
                + _sums(self._target, mix(edges), len(positions))
            )
            others = mix(self.pairs + moves).sum(1) if pairs else np.uint64(0)
            moves = mix(moves + _sums(self._step, edges, len(moves)) + others)
            if distinct == (distinct := len(np.unique(moves)) + len(np.unique(positions))):
                break
        return Labels(moves, positions)


def mix(numbers: np.ndarray) -> np.ndarray:
    """Hash each integer to 64 bits, by multiplying with odd constants and folding."""
    hashed = (numbers.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    hashed = (hashed ^ (hashed >> np.uint64(31))) * np.uint64(0xD1342543DE82EF95)
    return np.asarray(hashed ^ (hashed >> np.uint64(29)))


def _sums(groups: np.ndarray, numbers: np.ndarray, count: int) -> np.ndarray:
    totals = np.zeros(count, np.uint64)
    np.add.at(totals, groups, numbers)
    return totals
