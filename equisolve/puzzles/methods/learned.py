"""A solver's whole list of methods, in which a learned solver and the untrained one back each other up."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from equisolve.puzzles.methods.lists import METHODS, portfolio_of
from equisolve.puzzles.methods.models import Models
from equisolve.puzzles.methods.portfolio import OVERTIME, Portfolio
from equisolve.puzzles.problems.problem import Problem
from equisolve.solving import Attempt

STAGES_SHARE = 0.15  # of a time budget, in a contest


def whole_portfolio(models: Models) -> Portfolio:
    """Return the methods that the settings name. A folder's trial says how its two solvers take turns."""
    plain, record = replace(models.settings, models=()), models.learned
    if record is None or plain.chosen or plain.method not in (None, "auto"):
        return portfolio_of(models)
    untrained = portfolio_of(Models(plain))
    if record.leads and not record.alone:
        return Contest(models, untrained)
    learned = Portfolio(models, METHODS["network"], OVERTIME)
    first, second = (learned, untrained) if record.leads else (untrained, learned)
    for method in second.methods:
        method.is_fallback = True
    first.methods += second.methods
    return first


class Contest(Portfolio):
    """Learned stages search briefly, the untrained solver has the rest of the time, and the better wins."""

    def __init__(self, models: Models, untrained: Portfolio) -> None:
        super().__init__(models, METHODS["network"])
        self._untrained = untrained

    def load(self, problem: Problem) -> None:
        super().load(problem)
        self._untrained.load(problem)

    def solve(
        self,
        problems: Sequence[Problem],
        seconds: float | None,
        progress: bool = False,
        report: Callable[[str], object] = len,
    ) -> list[Attempt]:
        learned = super().solve(problems, seconds and STAGES_SHARE * seconds, progress, report)
        left = seconds and max(0, seconds - (learned[0].seconds or 0))
        return list(map(_better, self._untrained.solve(problems, left, progress, report), learned))


def _better(one: Attempt, other: Attempt) -> Attempt:
    """The better attempt, or the first of equals, with the effort of both."""
    seconds = (one.seconds or 0) + (other.seconds or 0)
    return min(one, other, key=_rank)._replace(nodes=one.nodes + other.nodes, seconds=seconds)


def _rank(attempt: Attempt) -> tuple[float, ...]:
    if attempt.solution is None:
        return (math.inf,)
    return -len(attempt.details.get("solutions", ())), attempt.details.get("cost", 0), len(attempt.solution)
