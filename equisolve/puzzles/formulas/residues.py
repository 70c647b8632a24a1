"""Solving what a word leaves wrong in one family, by a beam over the 3-cycles to insert."""

import math
import time
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

import numpy as np

from equisolve.puzzles.formulas.gains import cycle_pieces, gaining_cycles
from equisolve.puzzles.formulas.insertion import Inserter, Insertion
from equisolve.puzzles.formulas.openings import FamilyGoal
from equisolve.runtime.splitmix import State

EFFORT, MAX_EFFORT = 3e4, 3e7  # pairs of a 3-cycle and a place that are tried on one word
RATE = 5e7  # that are tried for each second that an insertion may take
WORTH = 0.9  # of solving two pieces, as a share of the shortest formula
SLACK = 0.3  # of the shortest formula, by which an insertion in the beam may fall short of its word's best
TAIL = 12  # wrong pieces, from which one beam goes on to the end
_MAX_CYCLES, _MAX_WIDTH = 20_000, 2048


class _Draft(NamedTuple):
    """A word, what it leaves in each placement, where that came from, and the worth of its new 3-cycles."""

    word: np.ndarray
    held: np.ndarray
    sources: np.ndarray
    worth: float


class _Child(NamedTuple):
    rank: float
    parent: _Draft
    insertion: Insertion


class Residue:
    """What a solution still leaves wrong in one family."""

    def __init__(self, goal: FamilyGoal, inserter: Inserter, shown: np.ndarray) -> None:
        self._goal, self._inserter, self.family = goal, inserter, goal.family
        _, firsts, kinds = np.unique(goal.looks, return_index=True, return_inverse=True)
        self._wanted = (firsts[kinds] if goal.by_colour else np.arange(len(kinds))).astype(np.int16)
        self._held = self._wanted[goal.homes(shown)]

    @property
    def wrong(self) -> int:
        """The number of wrong pieces."""
        return self._wrong(self._held)

    def _wrong(self, held: np.ndarray) -> int:
        return int((self._goal.looks[held] != self._goal.looks).sum()) // self.family.twists

    def improve(
        self,
        word: np.ndarray,
        shown: np.ndarray,
        random: State,
        seconds: float = 0,
        deadline: float = 0,
        spare: int = 0,
    ) -> np.ndarray:
        """Return the word with more 3-cycles in it, and bring the colouring that it leaves up to date.

        Without time it inserts one. Otherwise a beam goes part of the way, or all of it from `TAIL` pieces.

        Args:
            word: The solution so far.
            shown: The colouring that it leaves.
            random: Picks among equal choices.
            seconds: For each step, in which the beam tries as many words as it can.
            deadline: After it, each step takes the least effort.
            spare: The pieces that may stay wrong.
        """
        steps = max(1, (self.wrong - TAIL) // 3) if self.wrong > TAIL else None
        drafts = iter([_Draft(word, self._held, np.arange(len(self._held)), 0)])
        finished, least = None, math.inf
        for _ in islice(count(), steps if RATE * seconds > EFFORT else 1):
            until, children = min(deadline, time.perf_counter() + seconds), list[_Child]()
            effort = min(MAX_EFFORT, max(EFFORT, RATE * (until - time.perf_counter())))
            for draft in drafts:
                length = self._inserter.length(draft.word)
                if length < least and self._wrong(draft.held) <= spare:
                    finished, least = draft, length
                elif length + 2 < least:
                    found = self._insertions(draft, effort, random)
                    children += [_Child(length - draft.worth + one.net, draft, one) for one in found]
                if children and time.perf_counter() > until:
                    break
            drafts = self._drafts(sorted(children, key=lambda child: child.rank)[:_MAX_WIDTH])
            if not children:
                break
        if (best := finished or next(drafts, None)) is None:
            return word
        self._held, shown[self.family.placements] = best.held, shown[self.family.placements[best.sources]]
        return best.word

    def _insertions(self, draft: _Draft, effort: float, random: State) -> list[Insertion]:
        most = int(min(_MAX_CYCLES, max(math.sqrt(effort), effort / (len(draft.word) + 1))))
        twists, by_colour, least = self.family.twists, self._goal.by_colour, self._inserter.least
        cycles, gains = gaining_cycles(draft.held, self._wanted, twists, by_colour, most, random)
        if not len(cycles):  # a sample may have missed them all
            return []
        worths, slack = gains * np.float32(WORTH * least / 4), SLACK * least if effort > EFFORT else 0.0
        return self._inserter.insertions(draft.word, cycles, worths, slack, effort, random)

    def _drafts(self, children: list[_Child]) -> Iterator[_Draft]:
        """The first child to leave each colouring, made only when it is asked for."""
        seen = set[bytes]()
        for _, parent, insertion in children:
            held, sources = parent.held.copy(), parent.sources.copy()
            a, b, c = insertion.cycle
            cycle_pieces(held, a, b, c, self.family.twists)
            if held.tobytes() not in seen:
                seen.add(held.tobytes())
                cycle_pieces(sources, a, b, c, self.family.twists)
                word = self._inserter.inserted(parent.word, insertion)
                yield _Draft(word, held, sources, parent.worth + insertion.worth)
