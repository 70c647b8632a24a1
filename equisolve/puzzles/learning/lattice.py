"""Subgroups that some of a puzzle's moves, or their powers, generate.

A subgroup is written as one exponent for each *base* move, which stands for itself and its inverse. The
exponent divides the move's order, and equals that order if the move is left out. Symmetric copies count once.

Sets of moves grow by the one that disturbs the fewest further stickers. Every pattern of powers that a group
of symmetries preserves is tried too, and the best chain's subgroups are varied by one move.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from equisolve.cayley import Puzzle, Symmetry
from equisolve.cayley.tables.classes import MAX_ORDER
from equisolve.errors import InputError
from equisolve.puzzles.notation.text import parse_moves
from equisolve.symmetry.colourings import exchanges
from equisolve.symmetry.membership import StabiliserChain
from equisolve.symmetry.orbits import components, links_of, order_of

_MAX_PATTERNS = 750  # ways to give exponents to the orbits of one group of symmetries
_MAX_POWER = 6
_GROWTHS = 6

Exponents = tuple[int, ...]


class Subgroup(NamedTuple):
    """One subgroup.

    Attributes:
        exponents: The least power of each base move that it contains.
        states: The number of colourings that it reaches, or a bound on that.
        growth: The factor by which one more move multiplies the number of its short sequences.
    """

    exponents: Exponents
    states: int
    growth: float

    @property
    def digits(self) -> float:
        return math.log10(self.states)


class Lattice:
    """The subgroups found so far, by their least symmetric copy. The whole group is `top`."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.puzzle = puzzle
        self.bases = [i for i, inverse in enumerate(puzzle.inverse_moves) if i <= inverse]
        self._moves = puzzle.moves[self.bases].astype(np.int16)
        self.orders = tuple(map(order_of, self._moves))
        self._options = [
            [*(d for d in range(1, min(n, _MAX_POWER + 1)) if n % d == 0), n] for n in self.orders
        ]
        symmetry = Symmetry(puzzle, max(order for order in puzzle.symmetries if order <= MAX_ORDER))
        numbers = np.searchsorted(self.bases, np.minimum(np.arange(len(puzzle.moves)), puzzle.inverse_moves))
        self.symmetries = numbers[symmetry.moves.permutations[:, self.bases]]
        self._exchanges = exchanges(puzzle.moves, puzzle.colours)
        self._alike = StabiliserChain(self._exchanges).order
        self._commute = np.array([(move[self._moves] == self._moves[:, move]).all(1) for move in self._moves])
        self.subgroups: dict[Exponents, Subgroup] = {}
        self._generated: dict[Exponents, Subgroup] = {}
        self.top, self.bottom = self.add((1,) * len(self.bases)), self.add(self.orders)

    def add(self, exponents: Exponents) -> Subgroup:
        """Return the subgroup that these powers generate, as its least copy, and remember it."""
        if (key := self._least(exponents)) not in self._generated:
            group = self._group(key)
            closed = self._least(self._closure(group))
            if closed not in self.subgroups:
                self.subgroups[closed] = Subgroup(closed, group.order // self._alike, self.growth(closed))
            self._generated[key] = self._generated[closed] = self.subgroups[closed]
        return self._generated[key]

    def count(self, generators: np.ndarray) -> int:
        """Return `Subgroup.states` for any permutations of the puzzle's positions."""
        return StabiliserChain(np.array([*self._exchanges, *generators])).order // self._alike

    def proposals(self) -> Iterator[Exponents]:
        """Yield generators that may make good stages: growing sets of moves, and then symmetric ones."""
        random = np.random.default_rng(0)
        yield from self._grown(random)
        patterns, unbroken = dict.fromkeys(map(self._least, self._patterns(random))), self.symmetries
        yield from sorted(patterns, key=lambda key: -(np.array(key)[unbroken] == key).all(axis=1).sum())
        for _ in range(_GROWTHS):
            yield from self._grown(random)

    def neighbours(self, exponents: Exponents) -> Iterator[Exponents]:
        """Yield the generators that differ from these in one move."""
        for base, options in enumerate(self._options):
            yield from ((*exponents[:base], option, *exponents[base + 1 :]) for option in options)

    def words(self, exponents: Exponents) -> list[str]:
        """Spell the generators as a chain file does."""
        found = []
        for base, power, order in zip(self.bases, exponents, self.orders, strict=True):
            if power < order:
                name = self.puzzle.move_names[base]
                try:
                    short = parse_moves(self.puzzle, f"{name}{power}") == [base] * power
                except InputError:
                    short = False
                found.append(f"{name}{power}" if short and power > 1 else " ".join([name] * power))
        return found

    def growth(self, exponents: Exponents) -> float:
        """Estimate the growth from which moves commute, as if the moves had no other relations.

        The sequences' generating function is then 1 / P, where P sums a term over each set that commutes.
        """
        z, terms = np.geomspace(1e-3, 0.95, 400), dict[int, np.ndarray]()
        for base, (power, order) in enumerate(zip(exponents, self.orders, strict=True)):
            steps = np.arange(power, min(order, 200), power)
            alone = (z[:, None] ** np.minimum(steps, order - steps)).sum(axis=1)
            terms |= {base: alone / (1 + alone)} if power < order else {}

        @cache
        def polynomial(bases: tuple[int, ...]) -> np.ndarray:
            if not bases:
                return np.ones_like(z)
            if self._commute[np.ix_(bases, bases)].all():
                return np.prod([1 - terms[base] for base in bases], axis=0)
            first, rest = bases[0], bases[1:]
            return polynomial(rest) - terms[first] * polynomial(
                tuple(b for b in rest if self._commute[first, b])
            )

        return float(1 / z[np.append(polynomial(tuple(terms))[:-1] <= 0, True).argmax()])

    def _least(self, exponents: Exponents) -> Exponents:
        return min(map(tuple, np.array(exponents)[self.symmetries].tolist()))

    def _power(self, base: int, exponent: int) -> np.ndarray:
        return self.puzzle.play(
            self.puzzle.no_move[0], [self.bases[base]] * exponent * (exponent < self.orders[base])
        )

    def _group(self, exponents: Exponents) -> StabiliserChain:
        powers = [self._power(b, e) for b, e in enumerate(exponents) if e < self.orders[b]]
        return StabiliserChain(np.array([*self._exchanges, *powers]))

    def _closure(self, group: StabiliserChain) -> Exponents:
        return tuple(
            next(option for option in options if self._power(base, option) in group)
            for base, options in enumerate(self._options)
        )

    def _grown(self, random: np.random.Generator) -> Iterator[Exponents]:
        """Add one move at a time: one that meets the others, and disturbs the fewest further stickers."""
        moving, exponents = self._moves != self.puzzle.no_move, np.array(self.orders)
        while (absent := exponents > 1).any():
            further = (moving & ~moving[~absent].any(axis=0)).sum(axis=1) + random.random(len(absent))
            apart = self._commute[:, ~absent].all(axis=1)
            exponents[np.where(absent, further + self.puzzle.size * apart, np.inf).argmin()] = 1
            yield tuple(exponents.tolist())
            if self.add(tuple(exponents.tolist())) is self.top:
                return

    def _patterns(self, random: np.random.Generator) -> Iterator[Exponents]:
        """Exponents that are constant on the orbits of some group of symmetries."""
        partitions = set()
        for count in (1, 2, 2, 3) * 100:
            chosen = self.symmetries[random.integers(len(self.symmetries), size=count)]
            orbits = components(len(self.bases), links_of(chosen))
            partitions.add(self._least_partition(orbits))
        for orbits_of in sorted(partitions):
            _, firsts, numbers = np.unique(orbits_of, return_index=True, return_inverse=True)
            options = [self._options[first] for first in firsts]
            if math.prod(map(len, options)) <= _MAX_PATTERNS:
                yield from (tuple(np.array(choice)[numbers].tolist()) for choice in product(*options))

    def _least_partition(self, orbits: np.ndarray) -> Exponents:
        turned = orbits[self.symmetries]
        return min(map(tuple, (turned[:, :, None] == turned[:, None]).argmax(axis=2).tolist()))
