"""Measuring a stage, or a whole solver, on a few uniformly random states."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from equisolve.cayley import Beam, Puzzle, search
from equisolve.cayley.tables.bidirectional import shortest_path
from equisolve.models import load_model
from equisolve.puzzles.definitions.sampling import random_states
from equisolve.puzzles.solver import Solver

COUNT = 6
_SEED = 7919  # apart from the seeds that benchmarks commonly use
_SECOND_WIDTH = 1024
_LOSSES = (
    COUNT // 2
)  # states on which the stages do no better than the untrained solver, and are then left out
_PATIENCE, _PATIENT_STATES = 10, 2  # times as long, that the untrained solver gets on so many states
_CLOSE = 1.1  # times its best length then, up to which the stages still compete with it
_MEETING_DIGITS, _MEETING_SECONDS = 11, 3.0

TrialScore = tuple[float, float | None]
"""The share solved, and the mean length of the solutions."""

Lengths = list[int | None]
"""The moves of each trial state's solution, or None for a failure."""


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
            return score(lengths)


def try_untrained(puzzle: Puzzle, seconds: float, count: int = COUNT) -> Lengths:
    """Solve the first trial states as if nothing had been learned, in so many seconds each."""
    states = random_states(puzzle, COUNT, seed=_SEED)[:count]
    return [result.moves for result in Solver(puzzle, seconds=seconds).solve_many(states)]


def try_learned(puzzle: Puzzle, folder: Path, seconds: float, untrained: Lengths) -> Lengths:
    """Solve them with a folder's stages alone. A failure runs overtime, so it stops once they have lost.

    A state that nothing has solved then gets a fixed beam with no clock, as the machine may just be busy.
    """
    states, lengths = random_states(puzzle, COUNT, seed=_SEED), Lengths([None] * COUNT)
    timed, failures = Solver(puzzle, folder, method="network", seconds=seconds), 0
    for number, state in enumerate(states):
        lengths[number] = timed.solve(state).moves
        failures += lengths[number] is None and untrained[number] is not None
        if failures == _LOSSES:
            break
    for number, state in enumerate(states):
        if lengths[number] is None and untrained[number] is None:
            lengths[number] = Solver(puzzle, folder, method="network", beam=_SECOND_WIDTH).solve(state).moves
            if lengths[number] is None:
                break
    return lengths


def verdict(puzzle: Puzzle, learned: Lengths, untrained: Lengths, seconds: float) -> dict[str, Any]:
    """The fields of a `LearnedSolver` that its trials decide.

    The untrained solver can gain far more from time than a network does, so a brief trial flatters the
    stages. If they win it, their mean must also stand up to its best solution in a much longer time.
    """
    ours, theirs = np.array([[np.inf if n is None else n for n in tried] for tried in (learned, untrained)])
    rivalled = np.isfinite(theirs)
    leads = alone = bool((ours >= theirs)[rivalled].sum() < _LOSSES)
    if leads and rivalled.any():
        mean, patient = (
            score(learned)[1] or np.inf,
            try_untrained(puzzle, _PATIENCE * seconds, _PATIENT_STATES),
        )
        best = min((length for length in patient if length is not None), default=np.inf)
        leads, alone = mean < _CLOSE * best, mean < best and None not in learned
    answers = np.minimum(ours, theirs) if leads else np.where(rivalled, theirs, ours)
    solved, length = score(answers[np.isfinite(answers)].tolist())
    return {
        "solved": solved,
        "length": length,
        "untrained": score(untrained)[1],
        "leads": leads,
        "alone": alone,
    }


def score(tried: Sequence[float | None]) -> TrialScore:
    lengths = [length for length in tried if length is not None]
    return len(lengths) / COUNT, round(float(np.mean(lengths)), 1) if lengths else None
