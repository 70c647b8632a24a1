"""A list of methods, tried in turn on a batch of problems within one budget."""

import time
from collections.abc import Callable, Sequence
from itertools import groupby

from equisolve.cayley import Budget
from equisolve.errors import InputError
from equisolve.puzzles.methods.method import Method
from equisolve.puzzles.methods.models import Models
from equisolve.puzzles.problems.problem import Problem
from equisolve.puzzles.problems.shortlist import Shortlist
from equisolve.solving import Attempt

OVERTIME = 2.0  # seconds past its budget, in which a search that has no solution yet goes on widening


class Portfolio:
    """Gives each problem to every method that applies, until its shortlist is full.

    Args:
        models: The settings and their networks, which the methods share.
        methods: The methods' classes, in order.
        overtime: Seconds for which a method that has no solution yet may run past a time budget.
    """

    def __init__(self, models: Models, methods: Sequence[type[Method]], overtime: float = 0.0) -> None:
        self.models, self.methods, self._overtime = models, [method(models) for method in methods], overtime
        for method in self.methods:
            method.listed = methods

    def load(self, problem: Problem) -> None:
        """Load now what a problem like this needs, but not a fallback that it may never reach."""
        methods = [method for method in self.methods if method.applies(problem)]
        for method in [method for method in methods if not method.is_fallback] or methods:
            method.load(problem)

    def solve(
        self,
        problems: Sequence[Problem],
        seconds: float | None,
        progress: bool = False,
        report: Callable[[str], object] = len,
    ) -> list[Attempt]:
        """Return an unchecked attempt for each problem. ``seconds`` are for one, without loading."""
        shortlists = list(map(Shortlist, problems))
        for _, alike in groupby(shortlists, lambda one: (one.problem.puzzle, one.problem.goal)):
            group = list(alike)
            try:
                methods = [method for method in self.methods if method.applies(group[0].problem)]
            except InputError as error:  # the puzzle of some rows, which must not stop the others
                for shortlist in group:
                    shortlist.take(Attempt(error=str(error)))
                continue
            for shortlist in group:
                _settle(shortlist)
            for method in methods:
                method.progress, method.report = progress, report
                waiting = [one for one in group if not one.closed and (method.competes or not one.full)]
                if waiting:
                    self._run(method, waiting, seconds, last=method is methods[-1])
        return [shortlist.attempt() for shortlist in shortlists]

    def _run(self, method: Method, shortlists: list[Shortlist], seconds: float | None, *, last: bool) -> None:
        first = shortlists[0]
        method.load(first.problem)
        began, before = time.perf_counter(), [shortlist.nodes for shortlist in shortlists]
        left = None if seconds is None else max(0, seconds - first.seconds)
        budget = Budget.of(left, 0 if len(first) else self._overtime)
        method.extend_all(shortlists, budget if last else method.limit(first.problem, budget))
        efforts = [shortlist.nodes - nodes + 1 for shortlist, nodes in zip(shortlists, before, strict=True)]
        each = (time.perf_counter() - began) / sum(efforts)
        for shortlist, effort in zip(shortlists, efforts, strict=True):
            shortlist.seconds += each * effort


def _settle(shortlist: Shortlist) -> None:
    """Close the shortlist of a problem that cannot be solved, and fill that of one which already is."""
    problem = shortlist.problem
    if problem.is_impossible:
        names = " ".join(problem.moves.puzzle.move_names[move] for move in problem.moves.listed)
        shortlist.take(Attempt(error=f"the moves {names} cannot bring this state to the goal", invalid=True))
        shortlist.closed = True
    elif problem.wildcards or not problem.is_plain:
        shortlist.add([], {"method": "table"})  # this also loads the code that merges moves
