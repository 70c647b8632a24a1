"""A stabiliser chain whose elements are short words, after Minkwitz (1998). It solves any small group.

Level i has a base point, and for each point of its orbit an element that fixes the earlier base points and
takes this one there. Random words are sifted through the levels, and a shorter word replaces a longer one.
"""

import math
from typing import NamedTuple

import numpy as np

from equisolve.errors import InputError
from equisolve.puzzles.shortening.syllables import Syllables, reduced
from equisolve.symmetry.membership import StabiliserChain
from equisolve.symmetry.orbits import components
from equisolve.symmetry.refinement import mix

MAX_COST, MAX_TRIES = 10**6, 300_000  # moves in one element, and elements tried for one colouring
_LEAST_ROUNDS, _GROWTH = 6, 1.25


class _Element(NamedTuple):
    permutation: np.ndarray
    word: np.ndarray
    cost: int


class ShortWords:
    """The group that a puzzle's syllables make on some points, given as ``action`` [syllables, points]."""

    def __init__(self, action: np.ndarray, syllables: Syllables) -> None:
        self._syllables, self._identity = syllables, _Element(action[0], np.zeros(0, np.int16), 0)
        cheapest = np.argsort(syllables.costs, kind="stable")
        distinct = np.sort(np.unique(action[cheapest], axis=0, return_index=True)[1])[1:]
        letters = [
            _Element(action[s], np.array([s], np.int16), syllables.costs[s]) for s in cheapest[distinct]
        ]
        sizes = StabiliserChain(np.array([action[0], *(g.permutation for g in letters if g.cost == 1)])).base
        self._base = list(sizes)
        # For each level, and each point of its orbit: an element that leads there, and its inverse.
        self._levels = [{point: (self._identity, self._identity)} for point in self._base]
        self._fill(letters, sum(sizes.values()))
        self._orbits = self._orbit_codes()

    def _fill(self, letters: list[_Element], entries: int) -> None:
        random, limit, rounds = np.random.default_rng(0), 10.0, 0
        for letter in letters:
            self._sift(letter, 0, math.inf)
        while letters and (rounds < _LEAST_ROUNDS or sum(map(len, self._levels)) < entries):
            if limit > MAX_COST:
                raise InputError(f"its stabiliser chain would need words of more than {MAX_COST:,} moves")
            known, deeper = [list(level.values())[1:] for level in self._levels], list[_Element]()
            for number in reversed(range(len(known))):
                deeper += [element for pair in known[number] for element in pair]
                steps = deeper + letters * (number == 0)
                starts = [pair[0] for pair in known[number]]
                count = min(2 * len(starts) * len(steps), 40 + 4 * len(starts))
                for start, step in random.integers([len(starts) or 1, len(steps) or 1], size=(count, 2)):
                    self._sift(_product(starts[start], steps[step]), number, limit)
            element = self._identity
            for step in random.integers(len(letters), size=200 + entries // 4):
                element = _product(element if element.cost < limit / 2 else self._identity, letters[step])
                self._sift(element, 0, limit)
            limit, rounds = limit * _GROWTH, rounds + 1

    def _sift(self, element: _Element, first: int, limit: float) -> None:
        for point, level in zip(self._base[first:], self._levels[first:], strict=True):
            if element.cost > limit:
                return
            if (image := element.permutation.item(point)) == point:
                continue
            known = level.get(image)
            if known is None or element.cost < known[0].cost:
                word = reduced(element.word, self._syllables.merge)
                element = _Element(element.permutation, word, int(self._syllables.costs[word].sum()))
                back = np.argsort(element.permutation), self._syllables.inverses[word[::-1]]
                level[image] = element, (inverse := _Element(*back, element.cost))
                other = level.get(source := inverse.permutation.item(point))
                if other is None or element.cost < other[0].cost:
                    level[source] = inverse, element
            if known is None:
                return
            element = _product(element, known[1])

    def _orbit_codes(self) -> list[np.ndarray]:
        """Before each level and after the last, a hash of each point's orbit under the levels from there."""
        points = orbits = np.arange(len(self._identity.permutation))
        codes = [mix(points)]
        for level in self._levels[::-1]:
            images = [orbits, *(element.permutation for element, _ in level.values())]
            orbits = components(len(points), np.c_[np.tile(points, len(images)), np.concatenate(images)])
            codes.insert(0, mix(orbits))
        return codes

    def solve(self, shown: np.ndarray, goal: np.ndarray, random: np.random.Generator) -> np.ndarray | None:
        """Return a word that turns one colouring of the points into the other, or None if there is none.

        Raises:
            InputError: If identical colours leave more than `MAX_TRIES` choices to go through.
        """
        shown, goal = mix(mix(shown)), mix(mix(goal))
        stack = [(0, shown, self._identity, self._identity.word)]
        for _ in range(MAX_TRIES):
            if not stack:
                return None
            number, before, step, word = stack.pop()
            shown = before[step.permutation]
            if self._orbits[number] @ (shown - goal):  # the deeper levels keep each orbit's colours
                continue
            word = np.concatenate([word, self._syllables.inverses[step.word[::-1]]])
            if number == len(self._base) or np.array_equal(shown, goal):
                return reduced(word, self._syllables.merge)
            level, wanted = self._levels[number], goal[self._base[number]]
            steps = [element for point, (element, _) in level.items() if shown[point] == wanted]
            steps.sort(key=lambda element: -element.cost - 2 * random.random())
            stack += [(number + 1, shown, element, word) for element in steps]
        raise InputError(f"its identical pieces left more than {MAX_TRIES:,} choices in its stabiliser chain")


def _product(first: _Element, second: _Element) -> _Element:
    word = np.concatenate([first.word, second.word])
    return _Element(second.permutation.take(first.permutation), word, first.cost + second.cost)
