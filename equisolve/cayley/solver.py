"""Search as users call it: batches, retries, time budgets, the memory check, and a replay of every answer."""

import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import ArrayLike

from equisolve.cayley.backends import Backend
from equisolve.cayley.beam import Beam, bytes_needed, places_that_fit
from equisolve.cayley.engine import engine_for
from equisolve.cayley.greedy import Greedy
from equisolve.cayley.predictors import CheckedPredictor, PredictorSource, as_predictor
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.searches import Found, Search, SearchJob, checked_search
from equisolve.cayley.table import check_depth
from equisolve.errors import InputError
from equisolve.runtime.budgets import check_seconds
from equisolve.runtime.machine import free_memory

FIRST_WIDTH, LAST_WIDTH = 1024, 65_536
TIMED_WIDTH = 2**24  # the default's limit under a time budget; memory may set a lower one


@dataclass(frozen=True)
class SearchResult:
    """What came of searching one state.

    Attributes:
        moves: The names of a solution's moves, or None after a failure.
        nodes: The network evaluations over all attempts.
        seconds: The time that it took. States searched together share theirs in proportion to their nodes.
        width: The width of the last beam tried, or of the widest under a time budget. None without a beam.
    """

    moves: tuple[str, ...] | None
    nodes: int = 0
    seconds: float = 0.0
    width: int | None = None

    @property
    def solved(self) -> bool:
        """Whether a solution was found."""
        return self.moves is not None

    def failure(self, settings: Search, seconds: float | None = None) -> str:
        """What to say of a search that failed, with its time budget if it had one."""
        if not isinstance(settings, Beam | Greedy):
            return f"{type(settings).__name__} found no solution that reaches the goal"
        method = "greedy rollout" if self.width is None else f"a beam of {self.width:,}"
        time_limit = "" if seconds is None else f" and {seconds:g} s"
        return f"{method} found no solution in {settings.max_moves} steps{time_limit}"


def search(
    puzzle: Puzzle,
    network: PredictorSource,
    states: ArrayLike,
    settings: Search | None = None,
    *,
    progress: bool = False,
    seconds: float | None = None,
    backend: Backend = "auto",
) -> list[SearchResult]:
    """Solve states on the network's device, and return one result for each.

    Every answer is replayed with the puzzle's own rules, and one that does not reach the goal is a failure.

    >>> ring = Puzzle("ring", {"turn": [1, 2, 0], "back": [2, 0, 1]})
    >>> search(ring, lambda states: torch.zeros(len(states), 2), [[1, 2, 0]], Greedy())[0].moves
    ('turn', 'turn')

    Args:
        puzzle: The puzzle.
        network: A module or a function of states, as `as_predictor` takes it.
        states: Integers [n, pieces].
        settings: The search. By default it is ``Beam()``.
        progress: Whether a long search draws a bar on standard error.
        seconds: The time for each state, without loading. States then take turns, and each gets the best
            answer found in its time.
        backend: What runs the network, as `as_predictor` describes.
    """
    check_seconds(seconds)
    if settings is None:
        settings = Beam() if seconds is None else Beam(max_width=TIMED_WIDTH)
    starts, predictor = puzzle.check_states(states), as_predictor(network, backend)
    job = SearchJob(puzzle=puzzle, predictor=predictor, states=starts, progress=progress)
    return run_search(job, checked_search(settings), seconds)


def run_search(job: SearchJob, settings: Search, seconds: float | None) -> list[SearchResult]:
    """The same for checked arguments. The job's states may be many, and solved."""
    puzzle, device = job.puzzle, job.predictor.device
    check_memory(puzzle, settings, device)
    results = [SearchResult(() if solved else None) for solved in puzzle.is_solved(job.states)]
    if not all(result.solved for result in results):
        prepare(puzzle, job.predictor, settings)
    for attempt in settings.attempts(puzzle) if seconds is None else [settings]:
        pending = [row for row, result in enumerate(results) if not result.solved]
        if not pending or not (size := attempt.batch_size(puzzle, device) if seconds is None else 1):
            break
        for rows in (pending[first : first + size] for first in range(0, len(pending), size)):
            began = time.perf_counter()
            deadline = math.inf if seconds is None else began + seconds
            answers = _run(attempt, replace(job, states=job.states[rows], deadline=deadline))
            share = (time.perf_counter() - began) / sum(found.nodes + 1 for found in answers)
            for row, (path, nodes, width) in zip(rows, answers, strict=True):
                moves, before = _replayed(puzzle, job.states[row], path), results[row]
                results[row] = SearchResult(
                    moves, before.nodes + nodes, before.seconds + share * (nodes + 1), width
                )
    return results


def prepare(puzzle: Puzzle, predictor: CheckedPredictor, settings: Search) -> None:
    """Build or load all that is not part of any state's time."""
    engine = engine_for(puzzle, predictor.device)
    settings.prepare(puzzle, predictor)
    if predictor.device.type != "cpu":  # a GPU loads its libraries on first use
        predictor(engine.goals[:1])


def _run(attempt: Search, job: SearchJob) -> list[Found]:
    answers = attempt.run(job)
    if not isinstance(answers, Sequence) or [type(found) for found in answers] != [Found] * len(job.states):
        raise InputError(f"{type(attempt).__name__}.run must return a list with one Found for each state")
    return list(answers)


def _replayed(puzzle: Puzzle, state: np.ndarray, path: ArrayLike | None) -> tuple[str, ...] | None:
    if path is None:
        return None
    moves = np.asarray(path).tolist()
    if not all(isinstance(move, int) and 0 <= move < len(puzzle.moves) for move in moves):
        raise InputError(f"a search's moves are numbers from 0 to {len(puzzle.moves) - 1}, not {moves!r:.60}")
    with suppress(InputError):  # a blocked move
        if puzzle.is_solved(puzzle.play(state, moves)):
            return tuple(puzzle.move_names[move] for move in moves)
    return None


def search_settings(
    beam: int | Beam | None,
    *,
    greedy: bool,
    plain: bool,
    search: Search | None = None,
    seconds: float | None = None,
    **changes: int | None,
) -> Search:
    """What the solvers' options of these names mean. ``changes`` are ``table_depth`` and ``max_moves``."""
    check_seconds(seconds)
    check_depth(changes.get("table_depth"))
    given = {name: setting for name, setting in changes.items() if setting is not None}
    if search is not None:
        if greedy or plain or given or beam is not None:
            raise InputError(
                "a search brings its own settings: leave out beam, greedy, plain and their limits"
            )
        return checked_search(search)
    if greedy and (plain or beam is not None or "table_depth" in given):
        raise InputError("greedy rollout has no beam, so it cannot be combined with beam, plain or a table")
    if greedy:
        return Greedy(**given)
    if not isinstance(beam, Beam):
        last = LAST_WIDTH if seconds is None else TIMED_WIDTH
        width, max_width = (FIRST_WIDTH, last) if beam is None else (beam, None)
        beam = Beam.plain(width, max_width=max_width) if plain else Beam(width=width, max_width=max_width)
    elif plain:
        raise InputError("pass Beam.plain(width) rather than both a Beam and plain")
    return replace(beam, **given)  # type: ignore[arg-type]


def check_memory(puzzle: Puzzle, settings: Search, device: torch.device) -> None:
    if settings.batch_size(puzzle, device) > 0:
        return
    if not isinstance(settings, Beam):
        raise InputError(f"{type(settings).__name__} does not fit in the memory of {device}")
    needed, free = bytes_needed(puzzle, settings, settings.width, device), free_memory(device)
    widest = places_that_fit(puzzle, settings, free, device)
    raise InputError(
        f"a beam of {settings.width:,} needs about {needed // 10**8 / 10:,} GB of memory, and "
        f"{free / 1e9:.1f} GB is free on {device}; the widest that fits is about {widest:,}"
    )
