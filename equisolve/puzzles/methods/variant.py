"""The method of solving a variant as the built-in puzzle that it is, and spelling the answer."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from equisolve.cayley import Budget
from equisolve.puzzles.definitions.reach import may_be_solvable
from equisolve.puzzles.methods.method import Method
from equisolve.puzzles.methods.portfolio import OVERTIME, Portfolio
from equisolve.puzzles.problems.controls import Controls
from equisolve.puzzles.problems.problem import Problem
from equisolve.puzzles.shortening.shortcuts import shorten
from equisolve.puzzles.variants.variant import Variant
from equisolve.solving import Attempt

_SEVERAL = 128
_MISFIT = "the solution as a built-in puzzle does not end in this one's goal"


class VariantMethod(Method):
    """Gives the built-in puzzle to all the solver's methods. If that fails, they get the variant itself."""

    @cached_property
    def _portfolio(self) -> Portfolio:
        return Portfolio(self.models, self.listed, OVERTIME)

    def applies(self, problem: Problem) -> bool:
        is_users = problem.variant is None and not problem.moves.restricted
        return is_users and self.models.variant(problem.puzzle) is not None

    def load(self, problem: Problem) -> None:
        variant = self._variant(problem)
        known = _known(variant, variant.known.solved[None])
        may_be_solvable(known.puzzle, known.state)
        shorten(known.puzzle, [])
        self._portfolio.load(known)
        if not self.models.of(known.puzzle).searches:  # so the fallbacks will be needed
            for method in self._portfolio.methods:
                if method.is_fallback and method.applies(known):
                    method.load(known)

    def solve(self, problem: Problem, budget: Budget) -> Attempt:
        variant = self._variant(problem)
        if not len(starts := variant.starts(problem.state)):
            return Attempt(error=f"as {variant.known.name}, this state cannot be solved")
        known = _known(variant, starts)
        attempt = self._spelt(problem, known, budget)
        if attempt.error == _MISFIT and not self.models.of(known.puzzle).stages:
            # Moves that cannot rotate the puzzle leave it to chance which way up a solution ends.
            several = replace(known, controls=replace(known.controls, solutions=_SEVERAL))
            again = self._spelt(problem, several, budget)
            return again._replace(nodes=attempt.nodes + again.nodes)
        return attempt

    def _spelt(self, problem: Problem, known: Problem, budget: Budget) -> Attempt:
        """Solve the known problem, and keep the shortest spelling that solves the user's."""
        variant, seconds = self._variant(problem), max(0, budget.left()) if budget.timed else None
        [attempt] = self._portfolio.solve([known], seconds, self.progress, self.report)
        if attempt.solution is None:
            return attempt._replace(invalid=False)
        details, names, words = dict(attempt.details), known.moves.puzzle.move_names, []
        for path in details.pop("solutions", [attempt.solution]):
            solution = shorten(variant.known, variant.known.indices(names[move] for move in path))
            if (word := variant.moves(problem.state, solution)) is not None:
                words.append(word)
        if not words:
            return Attempt(None, attempt.nodes, error=_MISFIT)
        return attempt._replace(solution=min(words, key=len), details=details)

    def _variant(self, problem: Problem) -> Variant:
        variant = self.models.variant(problem.puzzle)
        assert variant is not None
        return variant


def _known(variant: Variant, starts: np.ndarray) -> Problem:
    """The problem of solving any one of some states, with the known moves that can be spelt."""
    has_all = len(variant.allowed) == len(variant.known.moves)
    controls = Controls() if has_all else Controls(moves=variant.allowed)
    return Problem(variant.known, starts[0], controls=controls, variant=variant, alternatives=starts)
