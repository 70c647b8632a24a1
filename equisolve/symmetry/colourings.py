"""The colourings that a permutation group makes of one colouring, when some pieces are identical.

Let H be the exchanges of identical pieces. Where H normalises the group G, the product GH is a group: it has
|GH| / |H| colourings, and a placement of the pieces is reachable if it is a member. That holds for nearly all
puzzles. The colourings of a family of pieces whose exchanges do not normalise G are listed one by one.
"""

from collections.abc import Iterator
from itertools import islice
from math import factorial, prod

import numpy as np

from equisolve.symmetry.membership import StabiliserChain, random_elements
from equisolve.symmetry.orbits import closure, find_orbits
from equisolve.symmetry.pieces import piece_families, place_colours, placement_colours

MAX_POINTS = 1000
MAX_ENTRIES = 2**27  # in a stabiliser chain, of two bytes each
MAX_LISTED = 2_000_000  # colourings × moves
_TRIALS = 80  # exchanges that do not normalise a group fail at least one trial in four


class Colourings:
    """The orbit of a colouring under the group that some moves generate.

    Args:
        moves: Permutations [moves, positions], which `is_tractable` must accept.
        colours: A colour number for each position.

    Attributes:
        group: The group's stabiliser chain.
        count: The number of colourings, or None if too many would have to be listed. Membership then
            ignores the families of pieces that caused this.

    Example:
        >>> ring = Colourings(np.array([[1, 2, 3, 0]]), np.array([0, 0, 1, 1]))
        >>> ring.count, np.array([1, 0, 0, 1]) in ring, np.array([0, 1, 0, 1]) in ring
        (4, True, False)
    """

    def __init__(self, moves: np.ndarray, colours: np.ndarray) -> None:
        self._colours, self._identity = colours, np.arange(len(colours))
        self.group, self._families = StabiliserChain(moves), piece_families(moves)
        self._random = np.random.default_rng(0)
        self._elements = random_elements(moves, self._random)
        twins = [_identical_pieces(family, colours) for family in self._families]
        everywhere = self._normalise([kind for kinds in twins for kind in kinds])
        self._listed, exchanged = np.zeros(len(colours), bool), []
        for family, kinds in zip(self._families, twins, strict=True):
            if everywhere or self._normalise(kinds):
                exchanged += kinds
            else:
                self._listed[family] = True
        self._returns = _returns(moves, colours, self._listed)

        larger = (self._rest(element[self._exchange(exchanged)]) for element in self._elements)
        start = StabiliserChain(self._identity[None]) if self._listed.any() else self.group
        self._larger = start.extended(larger) if any(twins) else self.group
        alike = prod(factorial(len(kind)) * kind.shape[1] ** len(kind) for kind in exchanged)
        self.count = None if self._returns is None else len(self._returns) * self._larger.order // alike

    def __contains__(self, shown: np.ndarray) -> bool:
        return bool(self.contains(shown[None])[0])

    def contains(self, shown: np.ndarray) -> np.ndarray:
        """Return whether each of many colourings [n, positions] is in the orbit."""
        permutations, found = place_colours(self._families, self._colours, shown)
        if self._returns is not None and self._listed.any():
            backs = [self._returns.get(row.tobytes()) for row in shown[:, self._listed].astype(np.int16)]
            found &= np.array([back is not None for back in backs], bool)
            undoing = np.array([self._identity if back is None else back for back in backs], np.int16)
            permutations = np.take_along_axis(undoing.reshape(permutations.shape), permutations, axis=1)
        found[found] = self._larger.contains(np.where(self._listed, self._identity, permutations[found]))
        return found

    def _rest(self, permutation: np.ndarray) -> np.ndarray:
        """What a permutation does to the other families, once moves have solved the listed ones."""
        if self._returns is not None:
            shown = self._colours[np.argsort(permutation)][self._listed].astype(np.int16)
            permutation = self._returns[shown.tobytes()][permutation]
        return np.where(self._listed, self._identity, permutation)

    def _exchange(self, kinds: list[np.ndarray]) -> np.ndarray:
        """A uniformly random exchange of identical pieces."""
        exchange = self._identity.copy()
        for kind in kinds:
            turns = self._random.integers(kind.shape[1], size=len(kind))
            exchange[kind[:, 0]] = kind[self._random.permutation(len(kind)), turns]
        return exchange

    def _normalise(self, kinds: list[np.ndarray]) -> bool:
        pairs = ((self._exchange(kinds), element) for element in islice(self._elements, _TRIALS))
        return not kinds or all(h[g[np.argsort(h)]] in self.group for h, g in pairs)


def exchanges(moves: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Return generators [n, positions] of all the exchanges and turns of pieces that change no colour."""
    found = [np.arange(len(colours))]
    for kind in (kind for family in piece_families(moves) for kind in _identical_pieces(family, colours)):
        homes = kind[:, 0]
        turned = (np.concatenate([[turn], homes[1:]]) for turn in kind[0, 1:])
        for images in (np.roll(homes, 1, axis=0), np.concatenate([homes[1::-1], homes[2:]]), *turned):
            found.append(found[0].copy())
            found[-1][homes] = images
    return np.array(found)


def is_tractable(moves: np.ndarray) -> bool:
    """Whether a stabiliser chain of these generators takes only seconds, and fits `MAX_ENTRIES`."""
    if (size := moves.shape[1]) > MAX_POINTS:
        return False
    return size * sum(len(orbit.points) ** 2 for orbit in find_orbits(moves)) <= 2 * MAX_ENTRIES


def _identical_pieces(family: np.ndarray, colours: np.ndarray) -> list[np.ndarray]:
    """Each set of identical pieces, as all its placements that look solved: [pieces, twists, stickers]."""
    looks, slots, kinds = placement_colours(family, colours), family.min(axis=1), {}
    for look in np.flatnonzero(np.bincount(looks) > 1):
        rows = np.flatnonzero(looks == look)
        rows = rows[np.argsort(slots[rows], kind="stable")]
        kinds[slots[rows[0]]] = family[rows].reshape(len(set(slots[rows].tolist())), -1, family.shape[1])
    return list(kinds.values())


def _returns(moves: np.ndarray, colours: np.ndarray, listed: np.ndarray) -> dict[bytes, np.ndarray] | None:
    """Each colouring of the listed positions, with an element that undoes it. None if there are too many."""
    identity, inverses = np.arange(len(colours), dtype=np.int16), np.argsort(moves)
    colours, limit = colours.astype(np.int16), MAX_LISTED / max(len(moves), len(colours) // 20)
    return closure(identity, lambda back: back[inverses], lambda backs: colours[backs[:, listed]], limit)


def uniform_elements(moves: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    """Yield random elements of the group: exactly uniform ones if it `is_tractable`, and else nearly so."""
    if is_tractable(moves):
        group = StabiliserChain(moves)
        while True:
            yield group.random(random)
    yield from islice(random_elements(moves, random), 20 * len(moves), None, 2 * len(moves) + 50)
