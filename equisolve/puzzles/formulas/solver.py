"""Solving any state: plain moves, an opening that sets the parities, and then inserted 3-cycles."""

import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.puzzles.formulas.approach import approach
from equisolve.puzzles.formulas.cycles import formulas_of
from equisolve.puzzles.formulas.families import Families, PieceFamily
from equisolve.puzzles.formulas.gains import cycle_pieces, gaining_cycles
from equisolve.puzzles.formulas.insertion import Inserter
from equisolve.puzzles.formulas.openings import FamilyGoal, Opener, UnreachableError
from equisolve.puzzles.shortening.syllables import effect, reduced, syllables_of
from equisolve.runtime.progress import progress_bar
from equisolve.runtime.splitmix import State, new_state

EFFORT, MAX_EFFORT = 3e4, 3e7  # pairs of a 3-cycle and a place that are tried for one insertion
WORTH = 0.9  # of solving two pieces, as a share of the shortest formula
PRICE = 0.25  # of a wrong sticker, as a share of the shortest formula
APPROACH = 5  # stickers that a step of the approach looks at, for each unit of effort
_MAX_CYCLES = 20_000


class Opening(NamedTuple):
    """A word after which 3-cycles can reach a goal, and the colouring that it leaves."""

    goal: Opener
    word: np.ndarray
    shown: np.ndarray


class Residue:
    """What a solution still leaves wrong in one family."""

    def __init__(self, goal: FamilyGoal, inserter: Inserter, shown: np.ndarray) -> None:
        self._goal, self._inserter = goal, inserter
        _, firsts, kinds = np.unique(goal.looks, return_index=True, return_inverse=True)
        self._wanted = (firsts[kinds] if goal.by_colour else np.arange(len(kinds))).astype(np.int16)
        self._held = self._wanted[goal.homes(shown)]

    @property
    def is_solved(self) -> bool:
        return np.array_equal(self._goal.looks[self._held], self._goal.looks)

    def improve(
        self, word: np.ndarray, shown: np.ndarray, effort: float, worth: float, random: State
    ) -> np.ndarray:
        """Return the word with one more 3-cycle in it, and bring the colouring that it leaves up to date."""
        family, by_colour = self._goal.family, self._goal.by_colour
        count = int(min(_MAX_CYCLES, max(math.sqrt(effort), effort / (len(word) + 1))))
        cycles, gains = gaining_cycles(self._held, self._wanted, family.twists, by_colour, count, random)
        if len(cycles):  # a sample may have missed them all
            worths = gains * np.float32(worth * self._inserter.least / 4)
            word, index = self._inserter.insert(word, cycles, worths, effort, random)
            a, b, c = cycles[index].tolist()
            cycle_pieces(self._held, a, b, c, family.twists)
            shown[family.placements[[b, c, a]]] = shown[family.placements[[a, b, c]]]
        return word


class FormulaSolver:
    """The formulas of one puzzle.

    Attributes:
        inserters: One for each family of pieces that has formulas.
        chained: The other families, which the opening solves.

    Raises:
        InputError: If too many pieces have no formulas.
    """

    def __init__(self, puzzle: Puzzle, *, progress: bool = False) -> None:
        self.puzzle, self.syllables = puzzle, syllables_of(puzzle)
        families = Families(puzzle.moves, self.syllables)
        self.inserters, self.chained = list[Inserter](), list[PieceFamily]()
        with progress_bar("finding formulas", len(families.all), show=progress, delay=2, leave=False) as bar:
            for family in families.all:
                if formulas := formulas_of(context := families.context(family)):
                    self.inserters.append(Inserter(family, context, formulas, self.syllables))
                else:
                    self.chained.append(family)
                bar.update()
        cycled = [inserter.family for inserter in self.inserters]
        self.goals = [
            Opener(self._shown(goal), cycled, self.chained, self.syllables) for goal in puzzle.goals
        ]

    def _shown(self, state: np.ndarray) -> np.ndarray:
        return np.asarray(self.puzzle.colours[np.argsort(self.puzzle.permutation(state))])

    def _played(self, shown: np.ndarray, word: np.ndarray) -> np.ndarray:
        return np.asarray(shown[np.argsort(effect(word, self.syllables.permutations))])

    def opening(self, state: np.ndarray, start: Sequence[int], random: np.random.Generator) -> Opening:
        """Return an opening that begins with some moves.

        Raises:
            UnreachableError: If no moves solve the state.
        """
        reasons, shown = [], self._played(self._shown(state), first := self.syllables.word(start))
        for goal in sorted(self.goals, key=lambda goal: (goal.colours != shown).sum()):
            try:
                word = goal.opening(shown, random)
            except UnreachableError as error:
                reasons.append(error)
            else:
                whole = reduced(np.concatenate([first, word]), self.syllables.merge)
                return Opening(goal, whole, self._played(shown, word))
        raise UnreachableError(f"no moves solve this colouring: {reasons[0]}")

    def solve(
        self,
        state: np.ndarray,
        *,
        wildcards: int = 0,
        start: Sequence[int] = (),
        seconds: float | None = None,
        seed: int = 0,
        report: Callable[[str], object] = len,
    ) -> list[int]:
        """Return moves that solve a state. The first solution is always finished, however long that takes.

        Args:
            state: The state.
            wildcards: The positions that may stay wrong.
            start: Moves to build on, such as a solution of a part of the puzzle.
            seconds: Try again with more effort for so long, and return the shortest solution.
            seed: Picks among equal choices.
            report: Is told how far it has come.

        Raises:
            UnreachableError: If no moves solve it.
        """
        deadline, random = time.perf_counter() + (seconds or 0), np.random.default_rng(seed)
        best, effort, worth = None, EFFORT, WORTH
        while True:
            began = time.perf_counter()
            nearer = self._approach(state, start, effort, math.inf if best is None else deadline)
            opening = self.opening(state, [*start, *nearer], random)
            word = self._insert(opening, wildcards, effort, worth, deadline, random, report)
            moves, now = self.syllables.moves(word), time.perf_counter()
            best = moves if best is None or len(moves) < len(best) else best
            if (passes := (deadline - now) / (now - began)) < 1 or word is opening.word:
                return best
            effort = min(MAX_EFFORT, effort * max(1, passes if passes < 30 else min(10, passes / 10)))
            worth = WORTH * random.uniform(0.8, 1.25) if effort == MAX_EFFORT else WORTH

    def _approach(self, state: np.ndarray, start: Sequence[int], effort: float, deadline: float) -> list[int]:
        if not self.inserters:
            return []
        shown = self._shown(self.puzzle.play(state, start))
        goal = min((goal.colours for goal in self.goals), key=lambda colours: (colours != shown).sum())
        price = PRICE * float(np.mean([inserter.least for inserter in self.inserters]))
        return approach(self.puzzle, shown, goal, price, APPROACH * effort, deadline)

    def _insert(
        self,
        opening: Opening,
        wildcards: int,
        effort: float,
        worth: float,
        deadline: float,
        random: np.random.Generator,
        report: Callable[[str], object],
    ) -> np.ndarray:
        """Families take turns, so that each one's last and costliest cycles have the most places to go."""
        (goal, word, shown), stream = opening, new_state(int(random.integers(2**32)))
        waiting = [Residue(*pair, shown) for pair in zip(goal.cycled, self.inserters, strict=True)]
        while waiting := [residue for residue in waiting if not residue.is_solved]:
            for number in random.permutation(len(waiting)):
                if (wrong := (shown != goal.colours).sum()) <= wildcards:
                    return word
                report(f"formulas, {wrong:,} stickers wrong")
                spent = effort if time.perf_counter() < deadline else EFFORT
                word = waiting[number].improve(word, shown, spent, worth, stream)
        return word
