"""The method of formulas.

The formulas are imported when first needed, since they bring numba, which takes longer than most searches.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from equisolve.cayley import Budget, Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.methods.method import Method
from equisolve.puzzles.methods.models import Models
from equisolve.puzzles.problems.problem import Problem
from equisolve.puzzles.shortening.shortcuts import take_shortcuts
from equisolve.solving import Attempt

if TYPE_CHECKING:
    from equisolve.puzzles.formulas.solver import FormulaSolver

SHORTCUT_SHARE = 0.2  # of what is left of a time budget
_STAND_INS = 32  # that are tried for a state which may need its wildcards


class Beginning(NamedTuple):
    """Skeletons to build on, the best first, with the formulas that suit them and what found them."""

    formulas: FormulaSolver
    skeletons: Sequence[Sequence[int]] = ((),)
    method: str = ""
    nodes: int = 0


class FormulasMethod(Method):
    """Solves any reachable state without training. It finishes its first solution, whatever the budget."""

    is_fallback = True

    def __init__(self, models: Models) -> None:
        super().__init__(models)
        self._discover = lru_cache(maxsize=2)(self._new_formulas)

    def load(self, problem: Problem) -> None:
        for _, plain in [([], problem)] if problem.is_plain else islice(problem.neighbours(), 1):
            if not isinstance(formulas := self._discover(plain.puzzle), InputError):
                self.prepare(formulas)
                if self.settings.seconds:
                    formulas.warm_up()

    def prepare(self, formulas: FormulaSolver) -> None:
        """Load whatever `begin` needs."""

    def begin(self, formulas: FormulaSolver, problem: Problem, budget: Budget) -> Beginning:
        """Return what to insert formulas into, and leave them some of the budget."""
        return Beginning(formulas)

    def solve(self, problem: Problem, budget: Budget) -> Attempt:
        from equisolve.puzzles.formulas.openings import UnreachableError

        if problem.solved_after([])[0]:
            return Attempt([], details={"method": "formulas"})
        try:
            return self._solve(problem, budget)
        except UnreachableError as error:
            for other in islice(problem.stand_ins(), 1, _STAND_INS):
                with suppress(InputError):
                    return self._solve(other, budget)
            return Attempt(error=str(error), invalid=problem.wildcards < 2)
        except InputError as error:
            return Attempt(error=f"formulas cannot solve {problem.puzzle.name}: {error}")

    def _new_formulas(self, puzzle: Puzzle) -> FormulaSolver | InputError:
        """The formulas, or why there are too few."""
        from equisolve.puzzles.formulas.solver import FormulaSolver

        try:
            return FormulaSolver(puzzle, progress=self.progress)
        except InputError as error:
            return error

    def _solve(self, problem: Problem, budget: Budget) -> Attempt:
        found, puzzle, state = self._discover(problem.puzzle), problem.puzzle, problem.state
        if isinstance(found, InputError):
            raise found
        formulas, skeletons, method, nodes = self.begin(found, problem, budget)
        seconds = budget.share(1 - SHORTCUT_SHARE * (puzzle.size < 1000)).left() if budget.timed else None
        moves, skeleton = formulas.solve(
            state,
            wildcards=problem.spare_wildcards,
            starts=skeletons,
            seconds=seconds,
            seed=self.settings.seed,
            report=self.report,
        )
        inserted = not problem.solved_after(list(skeleton))[-1]
        method = "+".join(name for name, used in ((method, len(skeleton)), ("formulas", inserted)) if used)
        moves = take_shortcuts(puzzle, state, moves, budget.deadline if budget.timed else 0)
        return Attempt(moves, nodes, details={"method": method})
