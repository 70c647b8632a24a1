"""Solving sliding puzzles with a network and any search, or else by reduction."""

import os
import time
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import torch

from equisolve.cayley import Beam, Search, SearchJob, as_predictor
from equisolve.cayley.backends import Backend
from equisolve.cayley.predictors import CheckedPredictor, PredictorSource, placed
from equisolve.cayley.solver import prepare, run_search, search_settings
from equisolve.errors import InputError
from equisolve.models import default_model, load_model
from equisolve.models.catalogue import find_default
from equisolve.models.files import NetworkSource, model_path
from equisolve.runtime.paths import PathLike
from equisolve.sliding.domain import Result, SlidingDomain
from equisolve.sliding.puzzle import SlidingPuzzle
from equisolve.sliding.reduction import EXACT_CELLS, solve_by_reduction
from equisolve.solving import Attempt, BatchJob, BatchSolver

MANHATTAN = "manhattan"
BRIEF = Beam(width=256, max_moves=80)  # with the Manhattan distance, this undoes short scrambles


class Solver(BatchSolver[np.ndarray]):
    """A network and a search, set up once for many boards. Each board's size is told from its tiles.

    ``solve``, ``solve_many`` and ``solve_file`` return a `Result` for each board, and raise nothing for a bad
    one. Unless you choose a model or a search, every solvable board is solved: by reduction, where the search
    finds nothing as short.

    Args:
        model: A model file, a run folder, a shipped model's name, or any predictor. By default, the shipped
            model of the board's size. "manhattan" puts the Manhattan distance in the network's place.
        beam: The beam width. By default the search starts at 1,024, and widens after a failure.
        greedy: Play the policy's best move at each step.
        search: Any other search, such as `equisolve.cayley.AStar`, in place of ``beam`` and ``greedy``.
        seconds: A time budget for each board, not counting loading.
        blank_first: Take the goal to be 0, 1, 2, …, as Korf's instances do, and not 1, 2, …, 0.
        device: The device to search on.
        network: The class of a network of your own, to load ``model`` into.
        backend: How to run the network. See `equisolve.cayley.as_predictor`.

    Example:
        >>> Solver("manhattan").solve("1 2 3 / 4 _ 6 / 7 5 8").solution
        'D R'
    """

    domain: SlidingDomain

    def __init__(
        self,
        model: PathLike | PredictorSource | None = None,
        *,
        beam: int | None = None,
        greedy: bool = False,
        search: Search | None = None,
        seconds: float | None = None,
        blank_first: bool = False,
        device: str | torch.device | None = None,
        network: NetworkSource | None = None,
        backend: Backend = "auto",
    ) -> None:
        super().__init__(SlidingDomain(blank_first=blank_first), self._search, seconds=seconds)
        self.settings = search_settings(beam, greedy=greedy, plain=False, search=search, seconds=seconds)
        if isinstance(model, str | os.PathLike) and model != MANHATTAN:
            model_path(model)  # a misspelt name is the caller's fault, and not each board's
        self._own_limits = search is not None
        self._chosen = greedy or any(option is not None for option in (model, beam, search, network))
        self._model, self._network, self._device, self._backend = model, network, device, backend
        self.predictor = cache(self._load)
        """Given a `SlidingPuzzle`, returns its predictor, ready to search."""

    def _load(self, puzzle: SlidingPuzzle) -> CheckedPredictor:
        if self._model is None and find_default(puzzle) is None:
            raise InputError(
                f"no model of the {puzzle.name} is shipped: use --model manhattan, or choose no search"
            )
        source: Any = default_model(puzzle).name if self._model is None else self._model
        if source == MANHATTAN:
            source = puzzle.manhattan
        elif not callable(source):
            source = load_model(source, network=self._network, puzzle=puzzle).network
        placed(source, self._device)
        prepare(puzzle, predictor := as_predictor(source, self._backend), self.settings)
        return predictor

    def _search(self, job: BatchJob[np.ndarray]) -> list[Attempt]:
        [board] = job.problems
        puzzle, state = self.domain.instance(board)
        if self._chosen:
            try:
                self.predictor(puzzle)
            except InputError as error:  # one row's size, which must not stop the others
                return [Attempt(error=str(error))]
            return [self._by_search(job, job.seconds)]
        began = time.perf_counter()
        letters = solve_by_reduction(puzzle.board(state).reshape(puzzle.side, puzzle.side))
        solution, spent = self.domain.spelled(letters), time.perf_counter() - began
        if puzzle.size <= EXACT_CELLS:
            return [Attempt(solution, 0, spent, details={"method": "exact"})]
        found = self._by_search(job, job.seconds and max(0, job.seconds - spent))
        if found.solution is None or len(found.solution.split()) > len(letters):
            found = Attempt(solution, found.nodes, found.seconds, details={"method": "reduction"})
        return [found._replace(seconds=spent + (found.seconds or 0))]

    def _by_search(self, job: BatchJob[np.ndarray], seconds: float | None) -> Attempt:
        [board] = job.problems
        puzzle, state = self.domain.instance(board)
        settings: Any = self.settings
        method = MANHATTAN if self._model == MANHATTAN else "network"
        if not self._own_limits:
            settings = replace(settings, max_moves=longest_search(puzzle))
        if not self._chosen and find_default(puzzle) is None:
            predictor, settings, method = as_predictor(puzzle.manhattan), BRIEF, MANHATTAN
        else:
            predictor = self.predictor(puzzle)
        searching = SearchJob(puzzle=puzzle, predictor=predictor, states=state[None], progress=job.progress)
        [found] = run_search(searching, settings, seconds)
        if found.moves is None:
            return Attempt(None, found.nodes, found.seconds, found.failure(settings, seconds))
        solution = self.domain.solution(board, found.moves)
        return Attempt(solution, found.nodes, found.seconds, details={"method": method})


def longest_search(puzzle: SlidingPuzzle) -> int:
    """Steps after which a beam or a rollout gives up: 256 on the 15-puzzle, which needs at most 80."""
    return 4 * puzzle.side**3


def solve(board: str, **options: Any) -> Result:
    """Solve one board. Each call loads the model, so use a `Solver` for many boards.

    Args:
        board: The tiles in reading order, with 0 or _ for the blank.
        **options: Any arguments of `Solver`.
    """
    result: Result = Solver(**options).solve(board)
    return result
