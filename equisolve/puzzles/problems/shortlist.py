"""The best solutions of one problem so far, and the effort that has gone into it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from equisolve.puzzles.problems.problem import Problem
from equisolve.puzzles.shortening.shortcuts import shorten
from equisolve.solving import Attempt

_COST_SLACK = 3  # moves by which a cheaper solution may be longer


class _Entry(NamedTuple):
    cost: float
    path: list[int]
    details: Mapping[str, Any]


class Shortlist:
    """The cheapest distinct solutions of a problem, each with the details of what found it.

    Attributes:
        problem: The problem.
        seconds: The time that methods have spent on it.
        closed: Whether it is known that no method can add to it.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, self.seconds, self.closed = problem, 0.0, False
        self._entries: dict[object, _Entry] = {}
        self._failure, self.nodes = Attempt(), 0

    def take(self, attempt: Attempt, prefix: Sequence[int] = ()) -> None:
        """Count a method's effort, and `add` its solution after some first moves, or else note its error."""
        self.nodes += attempt.nodes
        if attempt.solution is not None:
            self.add([*prefix, *attempt.solution], attempt.details)
        elif attempt.error:
            self._failure = attempt

    def add(self, path: Sequence[int], details: Mapping[str, Any]) -> None:
        """Keep a solution, in the allowed moves and up to where it first meets the goal."""
        problem = self.problem
        forms = [path] if problem.is_plain else [shorten(problem.moves.puzzle, path), path]
        paths = [found for found in map(self._finished, forms) if found is not None]
        if paths:
            best = min(paths, key=problem.moves.cost)
            key = problem.moves.normal_form(best) if problem.count > 1 else tuple(best)
            self._entries.setdefault(key, _Entry(problem.moves.cost(best), best, details))

    def _finished(self, path: Sequence[int]) -> list[int] | None:
        """A plain problem's solution stays as its method gave it, and the domain checks it."""
        problem, moves = self.problem, self.problem.moves.spelt(path)
        if moves is None or (problem.is_plain and not problem.wildcards):
            return moves
        solved = problem.solved_after(moves)
        if not solved.any():
            return None
        cut = moves[: solved.argmax()]
        if len(cut) == len(moves):
            return cut
        merged = problem.moves.spelt(shorten(problem.moves.puzzle, cut))  # it may now end in R' R' for R2
        return cut if merged is None else min(merged, cut, key=problem.moves.cost)

    def __len__(self) -> int:
        return min(len(self._entries), self.problem.count)

    @property
    def full(self) -> bool:
        """Whether it has all that was asked for. A state at its goal has only the empty solution."""
        return len(self) == self.problem.count or () in self._entries

    def suffices(self, length: int) -> bool:
        """Whether to stop before solutions of this length. With costs, a longer one may be cheaper."""
        slack = 0 if self.problem.moves.costs is None or () in self._entries else _COST_SLACK
        lengths = sorted(len(entry.path) for entry in self._entries.values())
        return self.full and length >= lengths[len(self) - 1] + slack

    def attempt(self) -> Attempt:
        """Return the best solution, with the others and their costs among its details if they were asked."""
        ranked = sorted(self._entries.values(), key=lambda entry: (entry.cost, len(entry.path)))
        if not (best := ranked[: self.problem.count]):
            error = self._failure.error or "the search found no solution with these moves"
            return self._failure._replace(nodes=self.nodes, seconds=self.seconds, error=error)
        details, controls = dict(best[0].details), self.problem.controls
        if controls.any_orientation:
            details["arrangement"] = int(self.problem.errors_after(best[0].path).argmin())
        if controls.costs:
            details["cost"] = best[0].cost
        if controls.solutions:
            details["solutions"] = [entry.path for entry in best]
        if controls.solutions and controls.costs:
            details["costs"] = [entry.cost for entry in best]
        return Attempt(best[0].path, self.nodes, self.seconds, details=details)
