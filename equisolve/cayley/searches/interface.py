"""The interface of a search, which takes a `SearchJob` and returns a `Found` for each state."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch

from equisolve.cayley.predictors import CheckedPredictor
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.searches.budget import Budget, Meter
from equisolve.errors import InputError

MAX_MOVES = 10_000


@dataclass(frozen=True, kw_only=True)
class SearchJob:
    """The input of `Search.run`: a batch of unsolved states, and the means to score them.

    Attributes:
        puzzle: The puzzle that the states belong to.
        predictor: Scores tensors of states, which must be on ``predictor.device``.
        states: The states to solve, as an array of shape [n, pieces]. Under a time budget n is 1.
        deadline: The value of `time.perf_counter` at which to return the best solution so far. It is infinite
            without a time budget.
        overtime: Seconds for which a search that has no solution yet may run past the deadline.
        progress: Whether to show a progress bar.
    """

    puzzle: Puzzle
    predictor: CheckedPredictor
    states: np.ndarray
    deadline: float = math.inf
    overtime: float = 0.0
    progress: bool = False

    @property
    def budget(self) -> Budget:
        """The deadline and the overtime as one value, or the nodes that the predictor still allows."""
        meter = self.predictor if isinstance(self.predictor, Meter) else None
        return Budget(self.deadline, self.overtime, meter)

    @property
    def timed(self) -> bool:
        """Whether the job has a time budget."""
        return self.deadline < math.inf

    def seconds_left(self, *, solved: bool = False) -> float:
        """Return the seconds that the search may still use, or infinity without a time budget.

        Args:
            solved: Whether the search already has a solution. If it has none, `overtime` is included.
        """
        return self.budget.seconds_left(solved=solved)


class Found(NamedTuple):
    """The result of `Search.run` for one state.

    Args:
        moves: The solution as move indices, or None if none was found.
        nodes: The number of states that the network evaluated.
        width: The beam width that was used, or None for a search without a beam.
    """

    moves: Sequence[int] | None
    nodes: int = 0
    width: int | None = None


class Search:
    """Base class of search algorithms.

    A subclass needs to implement only `run`. The `search` function splits the states into batches, retries
    the failures, and verifies each solution by replaying it.

    Example:
        >>> from equisolve.cayley import search
        >>> class OneMove(Search):
        ...     def run(self, job):
        ...         children = (job.puzzle.moves[:, state] for state in job.states)
        ...         wins = (np.flatnonzero(job.puzzle.is_solved(c)).tolist() for c in children)
        ...         return [Found(moves[:1] or None) for moves in wins]
        >>> ring = Puzzle("ring", {"turn": [1, 2, 0], "back": [2, 0, 1]})
        >>> search(ring, lambda states: states[:, 0], [[1, 2, 0]], OneMove())[0].moves
        ('back',)
    """

    def run(self, job: SearchJob) -> Sequence[Found]:
        """Search for a solution of each of ``job.states``, and return one `Found` for each, in order."""
        raise NotImplementedError(f"{type(self).__name__} has no method run(job)")

    def attempts(self, puzzle: Puzzle) -> Sequence[Search]:
        """Return the searches to try in turn, each on the states that are still unsolved.

        The default is this search alone. Under a time budget this method is not used, and `run` is called
        once for each state.
        """
        return [self]

    def batch_size(self, puzzle: Puzzle, device: torch.device) -> int:
        """Return the most states that one job may hold, or 0 if the search does not fit in memory."""
        return 1

    def prepare(self, puzzle: Puzzle, predictor: CheckedPredictor) -> None:
        """Load tables or compile code before timing starts. The default does nothing.

        It is called before each group of jobs, so it should cache what it loads.
        """

    def __repr__(self) -> str:
        """Show the class and its settings. Benchmarks use this text to tell searches apart."""
        settings = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__qualname__}({settings})"


def checked_search(search: object) -> Search:
    if not isinstance(search, Search):
        raise InputError(
            f"a search is a Beam, a Greedy or an instance of a subclass of Search, not {search!r:.60}"
        )
    return search


def check_max_moves(max_moves: int) -> None:
    if not 1 <= max_moves <= MAX_MOVES:
        raise InputError(f"max_moves must be from 1 to {MAX_MOVES}, not {max_moves}")
