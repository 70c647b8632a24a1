"""Formulas as a method of the batch solver, alone or after a network has solved a part of the puzzle."""

import time
from collections.abc import Callable
from functools import cached_property

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError
from equisolve.puzzles.domain import Instance
from equisolve.puzzles.formulas.goals import UnreachableError
from equisolve.puzzles.formulas.parts import Part, largest_part
from equisolve.puzzles.formulas.solver import FormulaSolver
from equisolve.puzzles.shortening import take_shortcuts
from equisolve.solving import Attempt

PART_SHARE, SHORTCUT_SHARE = 0.5, 0.25  # of a time budget

PartSolver = Callable[[Instance, float | None], Attempt]


class FormulaMethod:
    """A puzzle's formulas, or the reason why it has too few."""

    def __init__(self, puzzle: Puzzle, *, progress: bool) -> None:
        self._solver, self._error = None, ""
        try:
            self._solver = FormulaSolver(puzzle, progress=progress)
        except InputError as error:
            self._error = str(error)

    @cached_property
    def part(self) -> Part | None:
        return largest_part(self._solver) if self._solver else None

    def attempt(
        self,
        instance: Instance,
        seconds: float | None,
        solve_part: PartSolver | None,
        seed: int,
        report: Callable[[str], None],
    ) -> Attempt:
        """Solve one state. With ``solve_part``, networks solve the largest part that they know first."""
        began = time.perf_counter()
        try:
            attempt = self._solve(instance, seconds, solve_part, seed, report)
        except UnreachableError as error:  # its wildcards may still allow a solution
            attempt = Attempt(error=str(error), invalid=not instance.wildcards)
        except InputError as error:
            attempt = Attempt(error=f"formulas cannot solve {instance.puzzle.name}: {error}")
        return attempt._replace(seconds=time.perf_counter() - began)

    def _solve(
        self,
        instance: Instance,
        seconds: float | None,
        solve_part: PartSolver | None,
        seed: int,
        report: Callable[[str], None],
    ) -> Attempt:
        (puzzle, state, wildcards, *_), end = instance, time.perf_counter() + (seconds or 0)
        if instance.is_solved(state):
            return Attempt([], details={"method": "formulas"})
        if self._solver is None:
            raise InputError(self._error)
        start, first = list[int](), Attempt()
        if solve_part and (part := self.part):
            opening = self._solver.opening(state, [], np.random.default_rng(seed))
            share = seconds and PART_SHARE * seconds * min(1, part.known.size / puzzle.size)
            first = solve_part(Instance(part.known, part.state(opening)), share)
            start = part.start(opening, first.solution) if first.solution else []
            if (
                first.solution
                and len(start) == len(first.solution)
                and instance.is_solved(puzzle.play(state, start))
            ):
                return first._replace(solution=start)
        left = (1 - SHORTCUT_SHARE * (puzzle.size < 1000)) * (end - time.perf_counter())
        moves = self._solver.solve(
            state, wildcards=wildcards, start=start, seconds=left, seed=seed, report=report
        )
        method = f"{first.details['method']}+formulas" if start else "formulas"
        return Attempt(take_shortcuts(puzzle, state, moves, end), first.nodes, details={"method": method})
