"""Measuring a stage, or a whole solver, on a few uniformly random states."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from equisolve.cayley import Beam, Puzzle, search
from equisolve.cayley.tables.bidirectional import shortest_path
from equisolve.models import load_model
from equisolve.puzzles.definitions.sampling import random_states
from equisolve.puzzles.solver import Solver

COUNT = 6
_SEED = 7919  # apart from the seeds that benchmarks commonly use
_SECOND_WIDTH = 1024
_MEETING_DIGITS, _MEETING_SECONDS = 11, 3.0

TrialScore = tuple[float, float | None]
"""The share solved, and the mean length of the solutions."""


def is_small(puzzle: Puzzle, digits: float) -> bool:
    """Whether exhaustive search from both ends solves random states, so that no network is needed.

    That search is limited by its size and not by a clock, so a busy machine makes the same choice.
    """
    if digits > _MEETING_DIGITS:
        return False
    began = time.process_time()
    for number, state in enumerate(random_states(puzzle, 3 * COUNT, seed=_SEED), start=1):
        if shortest_path(puzzle, state) is None:
            return False
        if number >= COUNT and time.process_time() - began > _MEETING_SECONDS:
            break
    return True


def try_stage(stage: Puzzle, model: Path | str | None, max_moves: int, seconds: float) -> TrialScore:
    """Search with a narrow beam, and widen it for the failures while the time lasts."""
    network = load_model(model).network if model else None
    costs, lengths = getattr(stage, "costs", np.ones(len(stage.moves))), list[float]()
    states, width, deadline = random_states(stage, COUNT, seed=_SEED), 128, time.perf_counter() + seconds
    while True:
        began = time.perf_counter()
        if network is None:
            paths = [shortest_path(stage, state) for state in states]
        else:
            results = search(stage, network, states, Beam(width=width, max_moves=max_moves))
            paths = [None if found.moves is None else stage.indices(found.moves) for found in results]
        lengths += [costs[path].sum() for path in paths if path is not None]
        states, width = states[[path is None for path in paths]], 4 * width
        if not len(states) or time.perf_counter() + 4 * (time.perf_counter() - began) > deadline:
            return _outcome(lengths)


def try_solver(folder: Path, puzzle: Puzzle, seconds: float) -> TrialScore:
    """A state that fails in its time gets a fixed beam with no clock, as the machine may just be busy."""
    pending, lengths = list(random_states(puzzle, COUNT, seed=_SEED)), list[int]()
    for limit in ({"seconds": seconds / COUNT}, {"beam": _SECOND_WIDTH}):
        if pending:
            results = list(Solver(puzzle, folder, **limit).solve_many(pending))
            lengths += [result.moves for result in results if result.moves is not None]
            pending = [state for state, result in zip(pending, results, strict=True) if result.moves is None]
    return _outcome(lengths)


def _outcome(lengths: Sequence[float]) -> TrialScore:
    return len(lengths) / COUNT, round(float(np.mean(lengths)), 1) if lengths else None
