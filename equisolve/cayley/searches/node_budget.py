"""Any search, limited to a number of network evaluations."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass, is_dataclass, replace
from typing import Any

import torch

from equisolve.cayley.predictors import CheckedPredictor
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.searches.beam import Beam
from equisolve.cayley.searches.best_first import AStar
from equisolve.cayley.searches.budget import Budget, Meter, SpentError
from equisolve.cayley.searches.interface import Found, Search, SearchJob, checked_search
from equisolve.cayley.searches.widening import Widening, best_of_passes
from equisolve.errors import InputError

_FIRST_SHARE = 400  # a budget of so many nodes begins at width 1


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
        meter = Meter(job.predictor, self.nodes, job.deadline + job.overtime)
        job = replace(job, predictor=meter, deadline=math.inf)
        search: Any = self.search
        if type(search) is Beam:
            [found] = replace(search, width=1, max_width=self.nodes).run(job)
        elif is_dataclass(self.search) and hasattr(search, "width"):
            each = _FIRST_SHARE * (len(job.puzzle.moves) if isinstance(search, AStar) else 1)
            widening = Widening(Budget(meter=meter), max(1, self.nodes // each), self.nodes)
            found = best_of_passes(lambda width: _once(replace(search, width=width), job, meter), widening)
        else:
            found = _once(search, job, meter)
        return [found._replace(nodes=meter.nodes)]


def _once(search: Search, job: SearchJob, meter: Meter) -> Found:
    before, found = meter.nodes, Found(None)
    if search.batch_size(job.puzzle, meter.device):
        with suppress(SpentError):
            [found] = search.run(job)
    return found._replace(nodes=meter.nodes - before)
