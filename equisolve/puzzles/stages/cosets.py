"""What tells the cosets of a subgroup H in a group G apart, as points that the moves permute.

Two states are equally far from H when they differ by relabelling the stickers with an element of H. What
survives that is each sticker's orbit under H, which pieces H keeps in pairs, and the parities that it keeps.
Groups are given by their generators, as permutations [moves, stickers].
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from math import factorial, prod

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.symmetry.groups import parity
from equisolve.symmetry.membership import StabiliserChain
from equisolve.symmetry.orbits import closure, components, links_of

MAX_GOALS = 20_000
_MAX_LISTED = 1000  # arrangements of one kind of piece
_GENERATORS = 20  # so many random elements almost surely generate their group

Point = frozenset[int]
"""A set of sticker positions, which a move takes to another set."""


class Cosets:
    """The parts of a puzzle that a stage from ``group`` to ``subgroup`` has to watch.

    Attributes:
        pieces: The pieces whose places matter.
        colours: A colour for every sticker, which all stickers that the subgroup can exchange share.
        goals: Elements of the subgroup, for where it reaches too few arrangements for colours to say so.
        pairs: The pairs of pieces that the subgroup keeps together, and the group does not.
        parity_count: How many independent parities the subgroup keeps, and the group does not.
    """

    def __init__(self, puzzle: Puzzle, group: np.ndarray, subgroup: np.ndarray) -> None:
        self._group, self._subgroup = group, subgroup
        twins = _twins(puzzle)
        fine, coarse = components(puzzle.size, twins), components(puzzle.size, twins + links_of(subgroup))
        together = [(piece[0], sticker) for piece in puzzle.pieces for sticker in piece]
        kinds = components(puzzle.size, twins + links_of(group) + together)
        orbits = components(puzzle.size, links_of(group))
        hidden = hidden_stickers(puzzle, group)

        listed = np.zeros(puzzle.size, bool)
        for kind in np.unique(kinds[puzzle.solved]):
            pieces = [list(piece) for piece in puzzle.pieces if kinds[piece[0]] == kind]
            orders = _orders(coarse, pieces) // _orders(fine, pieces)
            few = min(_MAX_LISTED, orders - 1 if hidden[kinds == kind].any() else (orders - 1) // 2)
            listed[kinds == kind] = (
                _arrangements(subgroup, np.where(kinds == kind, fine, -1), few) is not None
            )
        if _arrangements(subgroup, np.where(listed, fine, -1), _MAX_LISTED) is None:
            for kind in np.unique(kinds[listed]):  # drop those that the group arranges in no more ways
                shown = np.where(kinds == kind, fine, -1)
                count = len(_arrangements(subgroup, shown, _MAX_LISTED) or ())
                listed[kinds == kind] = _arrangements(group, shown, count) is None
        goals = _arrangements(subgroup, np.where(listed, fine, -1), MAX_GOALS)
        if goals is None:
            raise InputError(f"the subgroup needs more than the limit of {MAX_GOALS:,} goals")
        self.goals, self.colours = goals, np.where(listed, puzzle.size + fine, coarse)
        mixed = [orbit for orbit in np.unique(orbits) if len(set(self.colours[orbits == orbit])) > 1]
        self.pieces = [piece for piece in puzzle.pieces if np.isin(orbits[list(piece)], mixed).any()]

        distinct = [piece for piece in puzzle.pieces if not (hidden | listed)[list(piece)].any()]
        self.pairs = self._pairs(list(map(frozenset, distinct)))
        stickers = [Point([sticker]) for piece in distinct for sticker in piece]
        self._signed = _orbits([*map(frozenset, distinct), *stickers], group)
        self._products = self._kept_products()
        self.parity_count = len(self._products)

    def parities(self, permutations: np.ndarray) -> np.ndarray:
        """The parities [n, parity_count] of elements [n, stickers] of the group. The subgroup's are 0."""
        signs = np.zeros((len(permutations), len(self._signed)), int)
        for number in np.flatnonzero(self._products.any(axis=0)):
            orbit, places = self._signed[number], np.zeros(permutations.shape[1], np.int16)
            for place, point in enumerate(orbit):
                places[list(point)] = place
            images = places[permutations[:, list(map(min, orbit))]].T.copy()
            signs[:, number] = sum((images[i] > images[i + 1 :]).sum(axis=0) for i in range(len(orbit)))
        return np.asarray(signs @ self._products.T % 2)

    def _pairs(self, pieces: list[Point]) -> list[Point]:
        couples = [one | other for one, other in combinations(pieces, 2)]
        return [
            pair
            for pairs in _orbits(couples, self._subgroup)
            if len(pairs) > 1
            and sum(map(len, pairs)) == len(Point().union(*pairs))
            and len(orbit_of(pairs, self._group)) > len(pairs)
            for pair in pairs
        ]

    def _signs(self, permutation: np.ndarray) -> np.ndarray:
        return np.array([parity(permute(orbit, permutation)) for orbit in self._signed], dtype=int)

    def _kept_products(self) -> np.ndarray:
        """[k, orbits]: independent products of the orbits' signs that are even on the subgroup alone."""
        kept = len(self._subgroup)
        signs = np.array([self._signs(move) for move in (*self._subgroup, *self._group)]).T
        rows = list(np.concatenate([signs, np.eye(len(signs), dtype=int)], axis=1))
        products = []
        for column in range(kept + len(self._group)):  # Gaussian elimination, modulo 2
            if (first := next((i for i, row in enumerate(rows) if row[column]), None)) is not None:
                pivot = rows.pop(first)
                rows = [row ^ pivot * row[column] for row in rows]
                products += [pivot[-len(signs) :]] * (column >= kept)
        return np.array(products, dtype=int).reshape(len(products), len(signs))


def image(point: Point, permutation: Sequence[int]) -> Point:
    return Point(permutation[sticker] for sticker in point)


def permute(points: Sequence[Point], permutation: np.ndarray) -> np.ndarray:
    """Which of the points each one goes to, or −1 for none of them."""
    numbers, images = {point: i for i, point in enumerate(points)}, permutation.tolist()
    return np.array([numbers.get(image(point, images), -1) for point in points], dtype=int)


def orbit_of(points: Iterable[Point], moves: np.ndarray) -> list[Point]:
    """The points, and then all that the moves take them to."""
    found, steps = list(points), moves.tolist()
    seen = set(found)
    for point in found:
        for moved in (image(point, step) for step in steps):
            if moved not in seen:
                seen.add(moved)
                found.append(moved)
    return found


def _orbits(points: Iterable[Point], moves: np.ndarray) -> list[list[Point]]:
    orbits: list[list[Point]] = []
    seen: set[Point] = set()
    for point in points:
        if point not in seen:
            orbits.append(orbit_of([point], moves))
            seen.update(orbits[-1])
    return orbits


def hidden_stickers(puzzle: Puzzle, moves: np.ndarray) -> np.ndarray:
    """Whether each sticker's orbit has identical pieces or empty places, so that its order does not show."""
    labels, orbits = components(puzzle.size, _twins(puzzle)), components(puzzle.size, links_of(moves))
    unseen = (np.bincount(labels)[labels] > 1) | ~np.isin(np.arange(puzzle.size), puzzle.stickers)
    return np.isin(orbits, orbits[unseen])


def _twins(puzzle: Puzzle) -> list[tuple[int, int]]:
    """Pairs of stickers that nobody can tell apart, as they are on identical pieces."""
    home = puzzle.looks[np.arange(len(puzzle.pieces)), puzzle.solved]
    return [
        link
        for piece, position in np.argwhere(np.isin(puzzle.looks, home))
        for link in zip(puzzle.stickers[piece], puzzle.placements[piece, position], strict=True)
    ]


def _orders(colours: np.ndarray, pieces: list[list[int]]) -> int:
    """In how many ways pieces of the same colours can change places."""
    return prod(map(factorial, Counter(tuple(sorted(colours[piece])) for piece in pieces).values()))


def _arrangements(moves: np.ndarray, colours: np.ndarray, limit: int) -> list[np.ndarray] | None:
    """One product of the moves for each way that the colours can then lie; None if there are too many."""
    found = closure(np.arange(len(colours)), lambda g: moves[:, g], lambda gs: colours[gs.argsort()], limit)
    return None if found is None else list(found.values())


def smaller_targets(puzzle: Puzzle, subgroup: np.ndarray) -> Iterator[np.ndarray]:
    """Yield generators of ever smaller groups inside a subgroup, each of which fixes one more of its orbits.

    A stage that cannot tell its subgroup from a much larger one aims for one of these. The last is trivial.
    """
    orbits, random = components(puzzle.size, links_of(subgroup)), np.random.default_rng(0)
    fixed = np.zeros(puzzle.size, bool)
    for orbit in sorted(np.flatnonzero(np.bincount(orbits) > 1), key=lambda orbit: (orbits == orbit).sum()):
        fixed |= orbits == orbit
        order = np.argsort(~fixed, kind="stable")
        group, places = StabiliserChain(order.argsort()[subgroup[:, order]]), order.argsort()
        labels = np.where(fixed[order], np.arange(puzzle.size), -1)
        tries = (group.random_keeping(labels, random) for _ in range(_GENERATORS))
        found = [order[element[places]] for element in tries if element is not None]
        yield np.array([np.arange(puzzle.size), *found], puzzle.dtype)
