"""The methods that solve a sliding board: a guided search, and reduction."""

from equisolve.cayley import Beam, Budget, Found, Search
from equisolve.cayley.predictors import PredictorSource
from equisolve.errors import InputError
from equisolve.models.catalogue import find_default
from equisolve.puzzles.methods.method import Method
from equisolve.puzzles.methods.models import Models
from equisolve.puzzles.methods.network import NetworkMethod
from equisolve.puzzles.problems.problem import Problem
from equisolve.sliding.puzzle import DIRECTIONS, SlidingPuzzle
from equisolve.sliding.reduction import EXACT_CELLS, solve_by_reduction
from equisolve.solving import Attempt

MANHATTAN = "manhattan"
BRIEF = Beam(width=256, max_moves=80)  # with the Manhattan distance, this undoes short scrambles


class SlidingModels(Models):
    """The Manhattan distance takes a network's place if it is named, or by default where none is shipped."""

    def search(self, puzzle: SlidingPuzzle) -> Search:  # type: ignore[override]
        return super().search(puzzle) if self.settings.chosen or find_default(puzzle) else BRIEF

    def network(self, puzzle: SlidingPuzzle, number: int) -> PredictorSource | None:  # type: ignore[override]
        unserved = not self.sources and find_default(puzzle) is None
        if unserved and self.settings.chosen:
            raise InputError(
                f"no model of the {puzzle.name} is shipped: use --model manhattan, or choose no search"
            )
        return (
            puzzle.manhattan if unserved or self.sources == [MANHATTAN] else super().network(puzzle, number)
        )


class GuidedMethod(NetworkMethod):
    """The solver's search, by a network or the Manhattan distance."""

    def applies(self, problem: Problem) -> bool:
        return (self.settings.chosen or problem.puzzle.size > EXACT_CELLS) and super().applies(problem)

    def name(self, problem: Problem, found: Found) -> str:
        search = self.search(problem)
        return MANHATTAN if search and search.network == getattr(problem.puzzle, MANHATTAN) else "network"


class Reduction(Method):
    """Places one row or column at a time, which solves any board. On a small one it is exact."""

    competes = True

    def solve(self, problem: Problem, budget: Budget) -> Attempt:
        puzzle = problem.puzzle
        assert isinstance(puzzle, SlidingPuzzle)
        blank, moves = problem.state[-1], []
        for letter in solve_by_reduction(puzzle.board(problem.state).reshape(puzzle.side, puzzle.side)):
            moves.append(int(puzzle.steps[blank, list(DIRECTIONS).index(letter)]))
            blank = puzzle.moves[moves[-1], blank]
        return Attempt(moves, details={"method": "exact" if puzzle.size <= EXACT_CELLS else "reduction"})
