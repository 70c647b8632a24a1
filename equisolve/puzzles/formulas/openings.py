"""What a goal asks of each family, and the part of it that 3-cycles cannot do.

3-cycles keep a family's parity and the sum of its twists, so other moves must set those first, unless
identical pieces hide them. So must families that have no formulas. One stabiliser chain does it all.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from equisolve.errors import InputError
from equisolve.puzzles.formulas.families import PieceFamily, invariants
from equisolve.puzzles.formulas.short_words import ShortWords
from equisolve.puzzles.shortening.syllables import Syllables
from equisolve.symmetry.refinement import mix

MAX_CHAINED = 1000  # placements in all the families without formulas


class UnreachableError(InputError):
    """No moves solve a state."""


class FamilyGoal:
    """One family in one goal.

    Attributes:
        looks: A hash of the colours that each placement has when it is solved.
        by_colour: Whether every piece has a twin and none can twist, so that pieces need no names.
    """

    def __init__(self, family: PieceFamily, goal: np.ndarray) -> None:
        self.family, self._weights = family, mix(mix(np.arange(family.placements.shape[1])))
        self.looks, twists = self.looks_of(goal), family.twists or 1
        ways = self.looks.reshape(-1, twists)
        _, kinds, counts = np.unique(ways.min(axis=1), return_inverse=True, return_counts=True)
        self.by_colour = twists == 1 and bool(counts.min() > 1)
        self._twins = np.flatnonzero(kinds == counts.argmax())[:2] if counts.max() > 1 else None
        self._periods = twists // (ways == ways[:, :1]).sum(axis=1)
        self.moduli = (1 if counts.max() > 1 else 2, math.gcd(*self._periods.tolist()))
        """Of the parity and of the sum of twists, as far as the colours show them."""

    def looks_of(self, shown: np.ndarray) -> np.ndarray:
        return np.asarray(mix(shown[self.family.placements]) @ self._weights)

    def homes(self, shown: np.ndarray) -> np.ndarray:
        """Where the piece in each placement belongs. Twins are named so that 3-cycles can solve them."""
        twists = self.family.twists
        (here, ours), (there, theirs) = (
            _by_kind(looks, twists) for looks in (self.looks_of(shown), self.looks)
        )
        if not np.array_equal(ours, theirs):
            raise UnreachableError(f"other pieces lie among {self.family}")
        homes = np.empty(len(self.looks), np.int16)
        homes[here] = there
        parity, twist = invariants(homes[None], twists)[0]
        if parity and self._twins is not None:
            pair = there[np.isin(there[:, 0] // twists, self._twins)]
            homes[np.argsort(homes)[pair]] = pair[::-1]
        for period in np.unique(self._periods).tolist():  # each hides a multiple of its period
            rest = math.gcd(twists, *self._periods[self._periods > period].tolist())
            turn = next((turn for turn in range(0, twists, period) if (twist + turn) % rest == 0), 0)
            piece = homes // twists == (self._periods == period).argmax()
            homes[piece] += (homes[piece] + turn) % twists - homes[piece] % twists
            twist += turn
        return homes


def _by_kind(looks: np.ndarray, twists: int) -> tuple[np.ndarray, np.ndarray]:
    """The placements [slots, twists] in an order that follows from their looks, and those looks."""
    ways = looks.reshape(-1, twists)
    slots = np.argsort(ways.min(axis=1), kind="stable")[:, None]
    placements = slots * twists + (ways.argmin(axis=1)[slots] + np.arange(twists)) % twists
    return placements, looks[placements]


class _Block(NamedTuple):
    """Points of the stabiliser chain: a family's placements, or else a ring that counts an invariant."""

    goal: FamilyGoal
    invariant: int | None
    action: np.ndarray

    def colours(self, shown: np.ndarray) -> np.ndarray:
        if self.invariant is None:
            return self.goal.looks_of(shown)
        value = invariants(self.goal.homes(shown)[None], self.goal.family.twists)[0, self.invariant]
        return np.asarray((self.action[0] + value) % self.action.shape[1], np.uint64)


class Opener:
    """Finds openings towards one goal, for families that have formulas (``cycled``) and those that do not."""

    def __init__(
        self,
        colours: np.ndarray,
        cycled: Sequence[PieceFamily],
        chained: Sequence[PieceFamily],
        syllables: Syllables,
    ) -> None:
        self.colours, self._syllables, self._blocks = colours, syllables, list[_Block]()
        self.cycled = [FamilyGoal(family, colours) for family in cycled]
        self.chained = [FamilyGoal(family, colours) for family in chained]
        self._fixed = (syllables.permutations == syllables.permutations[0]).all(axis=0)
        for goal in self.cycled:
            rings = enumerate(goal.family.rings(goal.moduli))
            self._blocks += [_Block(goal, number, ring) for number, ring in rings if ring.shape[1] > 1]
        self._blocks += [_Block(goal, None, goal.family.action) for goal in self.chained]
        if (count := sum(len(family.placements) for family in chained)) > MAX_CHAINED:
            raise InputError(
                f"no formulas were found for {count:,} placements of its pieces, and a stabiliser chain "
                f"takes at most {MAX_CHAINED:,}"
            )

    def _colours(self, shown: np.ndarray) -> np.ndarray:
        codes = (mix(block.colours(shown)) + np.uint64(number) for number, block in enumerate(self._blocks))
        return np.concatenate([np.zeros(1, np.uint64), *codes])

    @cached_property
    def _chain(self) -> tuple[ShortWords, np.ndarray, np.ndarray]:
        """The chain, its points and their colours. Rare colours come first, as they leave least choice."""
        goal, actions = self._colours(self.colours), [np.zeros((len(self._syllables.costs), 1), int)]
        for block in self._blocks:
            actions.append(block.action + sum(action.shape[1] for action in actions))
        _, kinds, counts = np.unique(goal, return_inverse=True, return_counts=True)
        points = np.argsort(counts[kinds], kind="stable")
        return (
            ShortWords(np.argsort(points)[np.hstack(actions)[:, points]], self._syllables),
            points,
            goal[points],
        )

    def opening(self, shown: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Return a word after which 3-cycles can solve a colouring.

        Raises:
            UnreachableError: If there is none.
        """
        if len(wrong := np.flatnonzero(self._fixed & (shown != self.colours))):
            raise UnreachableError(f"position {wrong[0]} never moves, and has another colour")
        for family in self.cycled:
            family.homes(shown)
        chain, points, goal = self._chain
        if (word := chain.solve(self._colours(shown)[points], goal, random)) is None:
            raise UnreachableError(self._reason(shown))
        return word

    def _reason(self, shown: np.ndarray) -> str:
        wrong = [b for b in self._blocks if not np.array_equal(b.colours(shown), b.colours(self.colours))]
        for block in wrong:
            if block.invariant is not None and (block.action == block.action[0]).all():
                fault = ("two are swapped", "one is twisted or flipped")[block.invariant]
                return f"among {block.goal.family}, {fault}"
        named = " and ".join(dict.fromkeys(str(block.goal.family) for block in wrong[:2]))
        return f"pieces are twisted, flipped or swapped, so that {named} cannot be solved with the rest"
