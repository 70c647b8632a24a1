"""Spending a budget of nodes or seconds on ever wider searches."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, is_dataclass, replace
from typing import Any

import torch
from torch import Tensor

from equisolve.cayley.beam import Beam
from equisolve.cayley.networks import Prediction
from equisolve.cayley.predictors import CheckedPredictor
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.searches import Found, Search, SearchJob, checked_search
from equisolve.errors import InputError

_MARGIN = 0.95  # of what is left, though a wider search seldom takes more steps
_MOST_GROWTH = 64
_FIRST_SHARE = 400  # a budget of so many nodes begins at width 1


def widening(attempt: Callable[[int], Found], width: int, left: Callable[[], float]) -> Found:
    """Return the shortest solution of attempts that are each as wide as the budget seems to allow.

    ``left`` gives what remains of the budget, in any unit. An attempt must stop when that reaches zero.
    """
    best, nodes, widest, last = None, 0, width, None
    while (before := left()) > 0:
        found = attempt(width)
        nodes, widest, spent = nodes + found.nodes, width, max(before - left(), 1e-9)
        if found.moves is not None and (best is None or len(found.moves) < len(best)):
            best = found.moves
        wider = int(width * min(_MOST_GROWTH, _MARGIN * left() / spent))
        if wider <= width or found.nodes in (0, last):  # the same nodes again: width no longer limits it
            break
        width, last = wider, found.nodes
    return Found(best, nodes, widest)


@dataclass(frozen=True)
class NodeBudget(Search):
    """Gives each state the shortest solution that a search finds within a number of network evaluations.

    A narrow search shows what a step costs, and wider ones spend the rest. A `Beam` shares the nodes among
    its steps as it would share seconds. Any other dataclass with a ``width`` is run at ever greater widths,
    and a search without one runs once, and is stopped at the limit.

    Args:
        search: The search, such as a `Beam`, `AStar` or `QStar`. Its own width is not used.
        nodes: The most states that the network may evaluate for each state to solve.

    Example:
        >>> from equisolve.cayley import QStar
        >>> NodeBudget(QStar(), 10_000).nodes
        10000
    """

    search: Search
    nodes: int

    def __post_init__(self) -> None:
        checked_search(self.search)
        if not isinstance(self.nodes, int) or self.nodes < 1:
            raise InputError(f"a budget of nodes must be a whole number of at least 1, not {self.nodes}")

    def batch_size(self, puzzle: Puzzle, device: torch.device) -> int:
        """Return 1, as each state has its own budget, or 0 if the search does not fit in memory."""
        return min(1, self.search.batch_size(puzzle, device))

    def prepare(self, puzzle: Puzzle, predictor: CheckedPredictor) -> None:
        """Load what the search needs."""
        self.search.prepare(puzzle, predictor)

    def run(self, job: SearchJob) -> list[Found]:
        """Spend the budget on the job's state. A time budget ends the search too."""
        meter, search = _Meter(job, self.nodes), self.search
        job = replace(job, predictor=meter, deadline=math.inf)

        def metered(run: Callable[[], Sequence[Found]]) -> Found:
            before = meter.nodes
            try:
                [found] = run()
            except _Spent:
                found = Found(None)
            return found._replace(nodes=meter.nodes - before)

        def attempt(search: Search) -> Found:
            return metered(
                lambda: search.run(job) if search.batch_size(job.puzzle, meter.device) else [Found(None)]
            )

        if type(search) is Beam:
            return [
                search._spend(job, meter, self.nodes, lambda *given: metered(lambda: search._search(*given)))
            ]
        if not (is_dataclass(search) and hasattr(search, "width")):
            return [attempt(search)]
        sized: Any = search
        first = max(1, self.nodes // (_FIRST_SHARE * len(job.puzzle.moves) ** _evaluates_children(search)))
        return [widening(lambda width: attempt(replace(sized, width=width)), first, meter.left)]


def _evaluates_children(search: Search) -> bool:
    return not getattr(search, "_queues_moves", True)


class _Spent(Exception):
    """The budget does not cover the next evaluation."""


class _Meter(CheckedPredictor):
    """A job's predictor, which counts its evaluations and refuses to pass a limit. It is also a `Budget`."""

    timed = False

    def __init__(self, job: SearchJob, nodes: int) -> None:
        vars(self).update(vars(job.predictor))
        self._job, self._limit, self.nodes = job, nodes, 0

    def reading(self) -> float:
        return self.nodes

    def left(self, *, solved: bool = False) -> float:
        return self._limit - self.nodes if self._job.seconds_left() > 0 else 0

    def __call__(self, states: Tensor) -> Prediction:
        if len(states) > self.left():
            raise _Spent
        self.nodes += len(states)
        return super().__call__(states)
