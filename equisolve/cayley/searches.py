"""The boundary between a search and what runs it."""

from __future__ import annotations

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch

from equisolve.cayley.predictors import CheckedPredictor
from equisolve.cayley.puzzle import Puzzle
from equisolve.errors import InputError

MAX_MOVES = 10_000


@dataclass(frozen=True, kw_only=True)
class SearchJob:
    """What a search is given: unsolved ``states`` [n, pieces], and a predictor that takes tensors of them.

    Under a time budget there is one state. ``deadline`` is then the `time.perf_counter` at which to return
    the best answer, and a search that has none may go on for ``overtime`` seconds more.
    """

    puzzle: Puzzle
    predictor: CheckedPredictor
    states: np.ndarray
    deadline: float = math.inf
    overtime: float = 0.0
    progress: bool = False

    @property
    def timed(self) -> bool:
        return self.deadline < math.inf

    def seconds_left(self, *, solved: bool = False) -> float:
        """For a search that has an answer, or has none. Without a budget it is infinite."""
        return self.deadline + (0 if solved else self.overtime) - time.perf_counter()


class Found(NamedTuple):
    """One state's moves by number, or None; the network evaluations; and the beam's width, if any."""

    moves: Sequence[int] | None
    nodes: int = 0
    width: int | None = None


class Search:
    """Base of the searches. A subclass writes `run`; the caller batches, retries and replays its answers."""

    def run(self, job: SearchJob) -> Sequence[Found]:
        """One result for each of the job's states."""
        raise NotImplementedError(f"{type(self).__name__} has no method run(job)")

    def attempts(self, puzzle: Puzzle) -> Sequence[Search]:
        """What to run in turn on the states that are still unsolved. A time budget uses only `run`."""
        return [self]

    def batch_size(self, puzzle: Puzzle, device: torch.device) -> int:
        """How many states one job holds. 0 says that the search does not fit in memory."""
        return 1

    def prepare(self, puzzle: Puzzle, predictor: CheckedPredictor) -> None:
        """Load whatever should not count as a state's time. It is called before each group of jobs."""

    def __repr__(self) -> str:
        """A benchmark tells searches apart by this."""
        settings = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__qualname__}({settings})"


@dataclass(frozen=True)
class Detour(Search):
    """Another search, from a few moves away."""

    search: Search
    moves: tuple[int, ...]

    def run(self, job: SearchJob) -> list[Found]:
        results = self.search.run(replace(job, states=job.puzzle.play(job.states, self.moves)))
        return [r if r.moves is None else r._replace(moves=[*self.moves, *r.moves]) for r in results]

    def batch_size(self, puzzle: Puzzle, device: torch.device) -> int:
        return self.search.batch_size(puzzle, device)


def checked_search(search: object) -> Search:
    if not isinstance(search, Search):
        raise InputError(
            f"a search is a Beam, a Greedy or an instance of a subclass of Search, not {search!r:.60}"
        )
    return search


def check_max_moves(max_moves: int) -> None:
    if not 1 <= max_moves <= MAX_MOVES:
        raise InputError(f"max_moves must be from 1 to {MAX_MOVES}, not {max_moves}")
