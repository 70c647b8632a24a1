"""Whether a permutation is in a group that is far too large to list."""

from collections.abc import Iterator
from math import prod

import numpy as np

from equisolve.errors import InputError

_CONFIRMATIONS = 50  # an incomplete chain lets a random element through at most half the time


class StabiliserChain:
    """The group that some permutations generate, by the randomised Schreier–Sims method, with a fixed seed.

    sympy's exact method takes seconds on a 4×4×4, which is too slow to check each input with.

    >>> group = StabiliserChain(np.array([[1, 2, 0, 3], [0, 2, 3, 1]]))
    >>> group.order, np.array([1, 0, 2, 3]) in group
    (12, False)
    """

    def __init__(self, generators: np.ndarray) -> None:
        self._identity = np.arange(generators.shape[1])
        if (np.sort(generators) != self._identity).any():
            raise InputError("generators must be permutations of the same points, from 0")
        # For each level: a base point, and for each point of its orbit, an element that maps it to the base.
        self._levels: list[tuple[int, dict[int, np.ndarray]]] = []
        passed, elements = 0, _random_elements(generators.astype(int))
        while passed < _CONFIRMATIONS:
            level, rest = self._sift(next(elements))
            if len(moved := np.flatnonzero(rest != self._identity)) == 0:
                passed += 1
                continue
            if level == len(self._levels):
                self._levels.append((int(moved[0]), {int(moved[0]): self._identity}))
            passed, returns, back = 0, self._levels[level][1], np.argsort(rest)
            places = list(returns)
            for place in places:
                if (new := int(rest[place])) not in returns:
                    returns[new] = returns[place][back]
                    places.append(new)

    @property
    def order(self) -> int:
        return prod(len(returns) for _, returns in self._levels)

    def __contains__(self, permutation: np.ndarray) -> bool:
        return bool((self._sift(permutation)[1] == self._identity).all())

    def _sift(self, element: np.ndarray) -> tuple[int, np.ndarray]:
        """Sift an element through the chain. Return the number of levels passed, and the residue."""
        for level, (point, returns) in enumerate(self._levels):
            if (back := returns.get(int(element[point]))) is None:
                return level, element
            element = back[element]
        return len(self._levels), element


def _random_elements(generators: np.ndarray) -> Iterator[np.ndarray]:
    """Yield nearly uniform group elements, by the product replacement algorithm with an accumulator."""
    random, pool = np.random.default_rng(0), list(generators) * (1 + 10 // len(generators))
    element, warming = pool[0], 20 * len(pool)
    while True:
        for i, step in random.integers([len(pool), len(pool) - 1], size=(warming or 4, 2)).tolist():
            pool[i] = pool[i][pool[i - 1 - step]]
            element = element[pool[i]]
        warming = 0
        yield element
