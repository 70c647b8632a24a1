"""The method of formulas, alone or after networks have solved a part of the puzzle.

The formulas are imported when first needed, since they bring numba, which takes longer than most searches.
"""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from equisolve.cayley import Budget, Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.methods.method import Method
from equisolve.puzzles.methods.models import Models
from equisolve.puzzles.methods.network import NetworkMethod
from equisolve.puzzles.methods.portfolio import Portfolio
from equisolve.puzzles.methods.stages import StagesMethod
from equisolve.puzzles.methods.table import TableMethod
from equisolve.puzzles.problems.problem import Problem
from equisolve.puzzles.shortening.shortcuts import take_shortcuts
from equisolve.solving import Attempt

if TYPE_CHECKING:
    from equisolve.puzzles.formulas.parts import Part
    from equisolve.puzzles.formulas.solver import FormulaSolver

PART_SHARE, SHORTCUT_SHARE = 0.5, 0.25  # of a time budget
_STAND_INS = 32  # that are tried for a state which may need its wildcards


class FormulasMethod(Method):
    """Solves any reachable state without training. It finishes its first solution, whatever the budget."""

    is_fallback = True

    def __init__(self, models: Models) -> None:
        super().__init__(models)
        self._discover = lru_cache(maxsize=2)(self._new_formulas)
        self._for_parts = Portfolio(
            Models(self.settings, hurried=True), [TableMethod, NetworkMethod, StagesMethod]
        )

    def load(self, problem: Problem) -> None:
        for _, plain in [([], problem)] if problem.is_plain else islice(problem.neighbours(), 1):
            if part := self._discover(plain.puzzle)[1]:
                self._for_parts.load(Problem(part.known, part.known.solved))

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

    def _new_formulas(self, puzzle: Puzzle) -> tuple[FormulaSolver | InputError, Part | None]:
        """The formulas or why there are too few, and the part that shipped networks should solve first."""
        from equisolve.puzzles.formulas.parts import largest_part
        from equisolve.puzzles.formulas.solver import FormulaSolver

        try:
            solver = FormulaSolver(puzzle, progress=self.progress)
        except InputError as error:
            return error, None
        alone = self.settings.method == "formulas" or self.settings.models or self.settings.chain
        return solver, None if alone or self.models.of(puzzle).searches else largest_part(solver)

    def _solve(self, problem: Problem, budget: Budget) -> Attempt:
        (solver, part), puzzle, state = self._discover(problem.puzzle), problem.puzzle, problem.state
        if isinstance(solver, InputError):
            raise solver
        start, first = list[int](), Attempt()
        if part:
            opening = solver.opening(state, [], np.random.default_rng(self.settings.seed))
            share = budget.share(PART_SHARE * min(1, part.known.size / puzzle.size))
            seconds = max(0, share.left()) if budget.timed else None
            [first] = self._for_parts.solve([Problem(part.known, part.state(opening))], seconds)
            start = part.start(opening, first.solution) if first.solution else []
            if start and len(start) == len(first.solution) and puzzle.is_solved(puzzle.play(state, start)):
                return first._replace(solution=start)
        end = budget.deadline if budget.timed else 0
        seconds = budget.share(1 - SHORTCUT_SHARE * (puzzle.size < 1000)).left() if budget.timed else None
        moves = solver.solve(
            state,
            wildcards=problem.spare_wildcards,
            start=start,
            seconds=seconds,
            seed=self.settings.seed,
            report=self.report,
        )
        method = f"{first.details['method']}+formulas" if start else "formulas"
        return Attempt(take_shortcuts(puzzle, state, moves, end), first.nodes, details={"method": method})
