"""The interface of a method."""

from collections.abc import Callable, Sequence
from itertools import islice

from equisolve.cayley import Budget
from equisolve.puzzles.methods.models import Models
from equisolve.puzzles.methods.settings import Settings
from equisolve.puzzles.problems.problem import Problem
from equisolve.puzzles.problems.shortlist import Shortlist
from equisolve.solving import Attempt

_WITH_COSTS = 8  # solutions to choose the cheapest from, where each takes a whole solve
_ARRANGEMENTS = 3  # of a goal that has several, to choose the nearest from


class Method:
    """One way to solve a permutation puzzle. A subclass needs only `solve`.

    The solver times it, checks its answers, and reduces goals, controls and wildcards to plain problems.

    Attributes:
        models: Loads the networks that the solver's settings name.
        competes: Whether it also runs after an earlier method has succeeded, so that the shorter answer wins.
        is_fallback: Whether `Solver.load` leaves its loading until a state needs it.
        listed: The classes of the solver's list of methods in which it stands.
        progress: Whether long work should draw a bar on standard error.
        report: Shows a few words, such as the current step, beside the solver's own bar.

    Example:
        >>> from equisolve.puzzles import Solver
        >>> class Undo(Method):
        ...     def solve(self, problem, budget):
        ...         wins = problem.puzzle.is_solved(problem.puzzle.moves[:, problem.state]).nonzero()[0]
        ...         return Attempt(wins[:1].tolist() or None, details={"method": "undo"})
        >>> Solver("megaminx", method=[Undo]).solve("R").solution
        "R'"
    """

    competes = False
    is_fallback = False
    listed: Sequence[type["Method"]] = ()
    progress = False
    report: Callable[[str], object] = len

    def __init__(self, models: Models) -> None:
        self.models = models

    @property
    def settings(self) -> Settings:
        """The solver's settings."""
        return self.models.settings

    def solve(self, problem: Problem, budget: Budget) -> Attempt:
        """Return the move indices that solve ``problem.state`` with the detail "method", or an error."""
        raise NotImplementedError(f"{type(self).__name__} has no method solve(problem, budget)")

    def applies(self, problem: Problem) -> bool:
        """Return whether it is worth trying on a problem, which need not be plain."""
        return True

    def load(self, problem: Problem) -> None:
        """Build or load whatever should not count as the problem's time. It should cache that."""

    def limit(self, problem: Problem, budget: Budget) -> Budget:
        """Return the part of a budget that it takes when another method could follow."""
        return budget

    def extend(self, shortlist: Shortlist, budget: Budget) -> None:
        """Add solutions of any problem to its shortlist: by default, those of its plain neighbours."""
        problem = shortlist.problem
        if problem.is_plain:
            shortlist.take(self.solve(problem, budget))
            return
        choices = _WITH_COSTS if problem.controls.costs else min(_ARRANGEMENTS, len(problem.target.masks))
        least = max(problem.count - len(shortlist), choices)
        for tried, (prefix, plain) in enumerate(islice(problem.neighbours(), 4 * least + 8)):
            share = budget.share(1 / max(1, least - tried))
            attempt = self.solve(plain, Budget(share.deadline) if len(shortlist) else share)
            shortlist.take(attempt._replace(invalid=False), prefix)
            if len(shortlist) and (budget.left() <= 0 or (tried + 1 >= least and shortlist.full)):
                break
            if not len(shortlist) and attempt.solution is None and not attempt.invalid:
                break

    def extend_all(self, shortlists: list[Shortlist], budget: Budget) -> None:
        """The same for several problems of one puzzle. Under a time budget there is only one."""
        for shortlist in shortlists:
            self.extend(shortlist, budget)
