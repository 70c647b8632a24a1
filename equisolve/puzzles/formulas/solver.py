"""Solving any state: plain moves, an opening that sets the parities, weaving, and then inserted 3-cycles."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.formulas.approach import approach
from equisolve.puzzles.formulas.families import Families
from equisolve.puzzles.formulas.openings import Opener, UnreachableError
from equisolve.puzzles.formulas.ordering import choose_order
from equisolve.puzzles.formulas.residues import Residue
from equisolve.puzzles.formulas.weaving import Weaver
from equisolve.puzzles.shortening.syllables import effect, reduced, syllables_of
from equisolve.runtime.progress import progress_bar
from equisolve.runtime.splitmix import State, new_state

PRICE = 0.25  # of a wrong sticker, as a share of the shortest formula
APPROACH, MAX_APPROACH = 1.5e5, 1.5e8  # stickers that a step of the approach looks at, at first and at most
WEAVING = 0.6  # of the time for a round
_UNTIMED = 4  # starts that are tried without a time budget


class Opening(NamedTuple):
    """A word after which 3-cycles can reach a goal, and the colouring that it leaves."""

    goal: Opener
    word: np.ndarray
    shown: np.ndarray


class Solution(NamedTuple):
    """Moves that solve a state, and the start that they were built on."""

    moves: list[int]
    start: Sequence[int]


class FormulaSolver:
    """The formulas of one puzzle.

    Args:
        puzzle: The puzzle.
        pure: Use only formulas that disturb no other family. They suit a state that is nearly solved.
        first: The positions of pieces to solve first, which the other pieces' formulas then leave alone.
        progress: Show progress on standard error.

    Attributes:
        chained: The families without formulas, which the opening solves.
        rounds: An inserter for each of the others, as `ordering.Order` has them.
        inserters: The same in one list.

    Raises:
        InputError: If too many pieces have no formulas.
    """

    def __init__(
        self, puzzle: Puzzle, *, pure: bool = False, first: Sequence[int] = (), progress: bool = False
    ) -> None:
        self.puzzle, self.syllables = puzzle, syllables_of(puzzle)
        families = Families(puzzle.moves, self.syllables)
        with progress_bar(
            "finding formulas", None, show=progress, delay=2, leave=False, unit=" families"
        ) as bar:
            self.chained, self.rounds = choose_order(families, first, pure=pure, tick=bar.update)
        self.inserters = [inserter for inserters in self.rounds for inserter in inserters]
        cycled = [inserter.family for inserter in self.inserters]
        self.goals = [
            Opener(self._shown(goal), cycled, self.chained, self.syllables) for goal in puzzle.goals
        ]

    @cached_property
    def pure(self) -> FormulaSolver | None:
        """Its twin with pure formulas alone, unless that is the same or lacks formulas for more families."""
        with suppress(InputError):
            if self.rounds[1:] and len((twin := FormulaSolver(self.puzzle, pure=True)).chained) == len(
                self.chained
            ):
                return twin
        return None

    def warm_up(self) -> None:
        """Compile what only a time budget uses, so that it does not spend one."""
        if self.rounds:
            goal = self.goals[0]
            self._weaver(goal, 0).weave(self.syllables.word([]), goal.colours, 0, new_state(0))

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
        starts: Sequence[Sequence[int]] = ((),),
        seconds: float | None = None,
        seed: int = 0,
        report: Callable[[str], object] = len,
    ) -> Solution:
        """Solve a state. The first solution is always finished, however long that takes.

        Args:
            state: The state.
            wildcards: The positions that may stay wrong.
            starts: Moves to build on, such as skeletons, the best first. Each pass keeps the best of them.
            seconds: Build on the best starts again, with care, for so long. The shortest solution counts.
            seed: Picks among equal choices.
            report: Is told how far it has come.

        Raises:
            UnreachableError: If no moves solve it.
        """
        deadline, random = time.perf_counter() + (seconds or 0), np.random.default_rng(seed)
        found, each, quick = list[Solution](), 0.0, math.inf
        while True:
            began, lengths = time.perf_counter(), list[int]()
            for start in starts:
                until = min(deadline, time.perf_counter() + each)
                nearer = self._approach(state, start, each / quick, until if each else math.inf)
                opening = self.opening(state, [*start, *nearer], random)
                word = self._insert(opening, wildcards, until, random, report)
                moves, now = self.syllables.moves(word), time.perf_counter()
                found.append(Solution(moves, start))
                lengths.append(len(moves))
                if now - began > (deadline - began) / 3 and (seconds or len(lengths) == _UNTIMED):
                    break
            starts = [starts[n] for n in np.argsort(lengths, kind="stable")[: max(1, len(lengths) // 4)]]
            quick = min(quick, (now - began) / len(lengths))  # the seconds for a start with the least effort
            each = (deadline - now) / len(starts)
            if each < quick or (word is opening.word and len(lengths) == 1):
                return min(found, key=lambda solution: len(solution.moves))
            each = each / 4 if starts[1:] else each - quick / 2

    def _approach(self, state: np.ndarray, start: Sequence[int], effort: float, deadline: float) -> list[int]:
        """Plain moves for the first round's pieces. Any others would be disturbed again."""
        if not self.rounds or len(start):
            return []
        shown, watched = self._shown(state), np.ones(self.puzzle.size, int)
        for inserter in self.inserters[len(self.rounds[0]) :]:
            watched[inserter.family.placements] = 0
        goal = min((goal.colours for goal in self.goals), key=lambda colours: (colours != shown).sum())
        price = PRICE * float(np.mean([inserter.least for inserter in self.rounds[0]]))
        stickers = min(MAX_APPROACH, APPROACH * max(1, effort))
        return approach(self.puzzle, shown * watched, goal * watched, price, stickers, deadline)

    def _insert(
        self,
        opening: Opening,
        wildcards: int,
        deadline: float,
        random: np.random.Generator,
        report: Callable[[str], object],
    ) -> np.ndarray:
        """A round's families take turns, so that each one's last cycles have the most places to go."""
        (goal, word, shown), stream = opening, new_state(int(random.integers(2**32)))
        first, goals = self._played(shown, self.syllables.inverses[word[::-1]]), iter(goal.cycled)
        for number, inserters in enumerate(self.rounds):
            spare = wildcards if inserters is self.rounds[-1] else 0
            word = self._weave(goal, number, word, first, deadline, stream)
            shown = self._played(first, word)
            waiting = [Residue(next(goals), inserter, shown) for inserter in inserters]
            while waiting := [residue for residue in waiting if residue.wrong]:
                for residue in map(waiting.__getitem__, random.permutation(len(waiting))):
                    wrong = shown != goal.colours
                    if (count := int(wrong.sum())) <= spare:
                        return word
                    report(f"formulas, {count:,} stickers wrong")
                    stickers = residue.family.placements.shape[1]
                    seconds = (deadline - time.perf_counter()) * min(1, 2 * stickers / count)
                    elsewhere = count - int(wrong[residue.family.positions].sum())
                    pieces = max(0, spare - elsewhere) // stickers
                    word = residue.improve(word, shown, stream, seconds, deadline, pieces)
        return word

    def _weave(
        self, goal: Opener, number: int, word: np.ndarray, first: np.ndarray, deadline: float, random: State
    ) -> np.ndarray:
        """Weave for a round, in its share of the time. The word is played on the colouring ``first``."""
        if (left := deadline - time.perf_counter()) <= 0:
            return word
        wrong = self._played(first, word) != goal.colours
        own = sum(int(wrong[inserter.family.positions].sum()) for inserter in self.rounds[number])
        if not own:
            return word
        return self._weaver(goal, number).weave(word, first, WEAVING * left * own / wrong.sum(), random)

    def _weaver(self, goal: Opener, number: int) -> Weaver:
        done = sum(map(len, self.rounds[:number]))
        families = zip(goal.cycled[done:], self.rounds[number], strict=False)
        prices = {family: PRICE * inserter.least for family, inserter in families}
        return Weaver(prices, goal.chained + goal.cycled[:done], self.syllables)
