"""Renumberings of positions that map one set of moves onto another, and colours onto colours.

The search first decides where each move goes, by backtracking over refined labels. The image of one position
then fixes its whole orbit.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from equisolve.symmetry.orbits import Orbit, equivariant_maps, find_orbits, orbit_numbers
from equisolve.symmetry.refinement import Labels, Structure

MAX_WORK = 1_500_000_000  # array entries, or some seconds; a count, so that every machine finds the same
_CALL = 1000  # entries that take as long as calling numpy once
_MAX_ENTRIES = 2**27  # in one array


class Isomorphism(NamedTuple):
    """The image of each move [moves] and of each position [positions]."""

    moves: np.ndarray
    positions: np.ndarray


class Automorphisms(NamedTuple):
    """A group of symmetries, counted by their effect on the moves.

    Attributes:
        generators: Symmetries whose effects on the moves generate the group.
        order: The number of distinct effects on the moves.
        complete: False if the search reached its limit of work. The group is then a subgroup of the whole,
            and has at least this order.
    """

    generators: list[Isomorphism]
    order: int
    complete: bool


class _TooCostly(Exception):
    pass


def automorphisms(structure: Structure) -> Automorphisms:
    """Find the symmetries of a set of moves that keep its colouring, up to renaming the colours.

    Example:
        >>> swaps = np.array([[1, 0, 2], [0, 2, 1], [2, 1, 0]])
        >>> automorphisms(Structure(swaps, np.arange(3))).order
        6
        >>> automorphisms(Structure(swaps, np.array([0, 0, 1]))).order
        2
    """
    generators, order = list[Isomorphism](), 1
    try:
        search = _Search(structure, structure)
        joined = np.arange(len(structure.moves))
        for level, (labels, base) in reversed(list(enumerate(zip(search.path, search.base, strict=False)))):
            failed: list[int] = []
            for move in np.flatnonzero(labels.moves == labels.moves[base]).tolist():
                if joined[move] not in joined[[base, *failed]]:
                    if found := search.extend(level + 1, search.single_out(structure, labels, move)):
                        generators.append(found)
                        joined = orbit_numbers(find_orbits(np.array([g.moves for g in generators])))
                    else:
                        failed.append(move)
            order *= int((joined == joined[base]).sum())
    except _TooCostly:
        return Automorphisms(generators, order, complete=False)
    return Automorphisms(generators, order, complete=True)


def isomorphism(source: Structure, target: Structure) -> Isomorphism | None:
    """Find a renumbering that turns one structure into another. Every position of both must move.

    Returns:
        The isomorphism, or None if there is none, or if the search reaches its limit of work.
    """
    if source.moves.shape != target.moves.shape or not source.start().matches(labels := target.start()):
        return None
    try:
        return _Search(source, target).extend(0, labels)
    except _TooCostly:
        return None


class _Search:
    """The source's moves are singled out in one fixed order, `base`, and the target's in every order."""

    def __init__(self, source: Structure, target: Structure) -> None:
        self.source, self.target, self._work = source, target, 0
        self.path, self.base = [source.start()], list[int]()
        while True:
            _, first, counts = np.unique(self.path[-1].moves, return_index=True, return_counts=True)
            if counts.max() == 1:
                break
            self.base.append(int(first[counts == counts.max()].min()))
            self.path.append(self.single_out(source, self.path[-1], self.base[-1]))
        self._groups = _linked_orbits(source)
        self._class_sizes = _class_sizes(source), _class_sizes(target)

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK or work > _MAX_ENTRIES:
            raise _TooCostly

    def single_out(self, structure: Structure, labels: Labels, move: int) -> Labels:
        self._spend(structure.cost)
        return structure.single_out(labels, move)

    def extend(self, level: int, labels: Labels) -> Isomorphism | None:
        """An isomorphism that takes the labels of `path` at this level to the target's ``labels``."""
        ours = self.path[level]
        if not ours.matches(labels):
            return None
        # Moves that are alike often stay in place, so trying that first spares the deeper levels.
        elsewhere, moves = ours.moves != labels.moves, np.empty(len(labels.moves), int)
        moves[np.lexsort((elsewhere, ours.moves))] = np.lexsort((elsewhere, labels.moves))
        if np.array_equal(self.target.pairs[np.ix_(moves, moves)], self.source.pairs):
            positions = self._positions(self.target.moves[moves], ours.positions, labels.positions)
            if positions is not None:
                return Isomorphism(moves, positions)
        if level < len(self.base):
            for move in np.flatnonzero(labels.moves == ours.moves[self.base[level]]).tolist():
                if found := self.extend(level + 1, self.single_out(self.target, labels, move)):
                    return found
        return None

    def _positions(self, moves: np.ndarray, ours: np.ndarray, theirs: np.ndarray) -> np.ndarray | None:
        """Map each orbit, given the image of each move. Only orbits that share a colour need backtracking."""
        source, target = self.source, self.target
        image, free = np.full(len(ours), -1), np.ones(len(target.orbits), bool)

        def options(orbit: Orbit, renamed: np.ndarray) -> Iterator[np.ndarray]:
            root, colours = orbit.points[0], source.colours[orbit.points]
            alike = (theirs == ours[root]) & (target.orbit_sizes == len(orbit.points))
            starts = np.flatnonzero(alike & free[target.orbit_of])
            self._spend(len(colours) * (len(starts) * len(moves) + _CALL) + 30 * _CALL + len(ours))
            for points in equivariant_maps(orbit, source.moves, moves, starts).T:
                self._spend(10 * _CALL + len(renamed))
                shown, further = target.colours[points], renamed.copy()
                further[colours] = np.where(renamed[colours] < 0, shown, renamed[colours])
                sizes = self._class_sizes[0][colours], self._class_sizes[1][shown]
                if np.array_equal(further[colours], shown) and np.array_equal(*sizes):
                    image[orbit.points], free[target.orbit_of[points[0]]] = points, False
                    yield further
                    free[target.orbit_of[points[0]]] = True

        renamed = np.full(source.colours.max() + 1, -1)
        for orbits in self._groups:
            stack = [options(orbits[0], renamed)]
            while stack:
                if (further := next(stack[-1], None)) is None:
                    stack.pop()
                elif len(stack) < len(orbits):
                    stack.append(options(orbits[len(stack)], further))
                else:
                    renamed = further
                    break
            else:
                return None
        still, others = (np.flatnonzero(side.orbit_sizes == 1) for side in (source, target))
        renamed = np.where(renamed < 0, np.arange(len(renamed)), renamed)
        order = np.argsort(renamed[source.colours[still]], kind="stable")
        image[still[order]] = others[np.argsort(target.colours[others], kind="stable")]
        return image


def _class_sizes(structure: Structure) -> np.ndarray:
    """One number for each colour, which says how many of its positions move and how many do not."""
    return np.bincount(structure.colours, np.where(structure.orbit_sizes == 1, len(structure.colours), 1))


def _linked_orbits(structure: Structure) -> list[list[Orbit]]:
    """The moving orbits in groups that share no colour. Each orbit shares one with an earlier one."""
    orbits = [orbit for orbit in structure.orbits if len(orbit.points) > 1]
    colours = [set(structure.colours[orbit.points].tolist()) for orbit in orbits]
    holders: dict[int, list[int]] = {}
    for number, held in enumerate(colours):
        for colour in held:
            holders.setdefault(colour, []).append(number)
    groups, seen = [], set()
    for first in range(len(orbits)):
        if first not in seen:
            seen.add(first)
            group = [first]
            for number in group:
                linked = {other for colour in colours[number] for other in holders.pop(colour, [])} - seen
                seen |= linked
                group += sorted(linked)
            groups.append([orbits[number] for number in group])
    return groups
