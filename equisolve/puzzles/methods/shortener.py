"""Shortening a given solution, with a solver's networks and tables."""

import time
from collections.abc import Iterator
from typing import Any

from equisolve.cayley import Budget
from equisolve.puzzles.domain import KnownSolution
from equisolve.puzzles.methods.lists import METHODS
from equisolve.puzzles.methods.models import Models
from equisolve.puzzles.methods.portfolio import Portfolio
from equisolve.puzzles.methods.settings import Settings
from equisolve.puzzles.problems.problem import Problem
from equisolve.puzzles.shortening.shortcuts import shorten, take_shortcuts
from equisolve.solving import Attempt, BatchJob

NETWORK_SHARE, TABLE_SHARE = 0.75, 0.25  # of the time, for solving stretches again
_RESERVE = 0.1
_LEAST_STRETCH = 12


class Shortener:
    """A method of the batch solver. It merges moves, solves stretches again, and takes shortcuts."""

    def __init__(self, settings: Settings) -> None:
        self._portfolio = Portfolio(Models(settings, hurried=True), METHODS["network"])

    def __call__(self, job: BatchJob[Any]) -> list[Attempt]:
        [problem] = job.problems
        self._portfolio.load(problem)
        moves = shorten(problem.puzzle, problem.known)
        began, budget = time.perf_counter(), Budget.of(job.seconds)
        models = self._portfolio.models
        share = NETWORK_SHARE if models.of(models.serving(problem.puzzle)).searches else TABLE_SHARE
        end = budget.share(1 - _RESERVE).deadline
        moves, nodes = self._solve_stretches(problem, moves, budget.share(share))
        forms = map(
            problem.moves.spelt, (take_shortcuts(problem.puzzle, problem.state, moves, end), problem.known)
        )
        best = min((form for form in forms if form is not None), key=len, default=None)
        return [Attempt(best, nodes, time.perf_counter() - began, details={"method": "shortening"})]

    def _solve_stretches(
        self, problem: KnownSolution, moves: list[int], budget: Budget
    ) -> tuple[list[int], int]:
        """Solve all of a solution again, then its halves, and so on. Return the moves and the nodes."""
        puzzle, nodes = problem.puzzle, 0
        for parts, part in _stretches():
            length = len(moves) // parts
            if budget.left() <= 0 or (length < _LEAST_STRETCH and parts > 1):
                break
            first = (len(moves) - length) * part // max(1, 2 * parts - 2)
            state = puzzle.play(puzzle.solved, puzzle.inverse_moves[moves[first : first + length][::-1]])
            [found] = self._portfolio.solve([Problem(puzzle, state)], budget.left() / (4 * parts - 2 - part))
            nodes += found.nodes
            if found.solution is not None and len(found.solution) < length:
                shorter = shorten(puzzle, moves[:first] + found.solution + moves[first + length :])
                moves = shorter if puzzle.is_solved(puzzle.play(problem.state, shorter)) else moves
        return moves, nodes


def _stretches() -> Iterator[tuple[int, int]]:
    """Into how many lengths a solution is cut, and which of the stretches that overlap by half is next."""
    return ((2**level, part) for level in range(20) for part in range(2 ** (level + 1) - 1))
