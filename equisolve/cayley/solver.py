"""Search as users call it: batches, retries, the memory check, and a replay of every answer."""

import time
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import nn

from equisolve.cayley.beam import Beam, beam_search, bytes_per_place
from equisolve.cayley.engine import Engine, engine_for
from equisolve.cayley.greedy import Greedy, rollout
from equisolve.cayley.networks import device_of, evaluating
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.table import endgame_table
from equisolve.errors import InputError
from equisolve.io.machine import free_memory
from equisolve.io.progress import progress_bar

FIRST_WIDTH, LAST_WIDTH = 1024, 65_536
CPU_PLACES = 2**13  # beam places searched together; more gains nothing on a CPU
GPU_PLACES = 2**20
_GREEDY_BATCH = 2**13

Attempt = tuple[list[int] | None, int]  # the moves, if any were found, and the network evaluations


@dataclass(frozen=True)
class SearchResult:
    """``moves`` is None after a failure. ``nodes`` counts network evaluations over all attempts.

    States searched together share their ``seconds`` in proportion to their nodes. ``width`` is that of the
    last beam tried, and None where there was none.
    """

    moves: tuple[str, ...] | None
    nodes: int = 0
    seconds: float = 0.0
    width: int | None = None

    @property
    def solved(self) -> bool:
        return self.moves is not None

    def failure(self, settings: Beam | Greedy) -> str:
        """What to say of a search that failed."""
        method = "greedy rollout" if self.width is None else f"a beam of {self.width:,}"
        return f"{method} found no solution in {settings.max_moves} steps"


def search(
    puzzle: Puzzle,
    network: nn.Module,
    states: ArrayLike,
    settings: Beam | Greedy | None = None,
    *,
    progress: bool = False,
) -> list[SearchResult]:
    """Solve states [n, pieces] on the network's device, by default with `Beam()`.

    The network is any module that maps states to move logits, or to (logits, value). Each answer is
    replayed with the puzzle's own rules, and one that does not reach the goal counts as a failure.
    """
    settings = settings or Beam()
    starts = puzzle.check_states(states)
    engine = engine_for(puzzle, device_of(network))
    check_memory(puzzle, settings, engine.device)
    results = [SearchResult(() if solved else None) for solved in puzzle.is_solved(starts)]
    for width, detour in _plan(engine, settings):
        pending = [row for row, result in enumerate(results) if not result.solved]
        size = batch_size(puzzle, settings, engine.device, width)
        if not pending or not size:
            break
        if isinstance(settings, Beam):
            endgame_table(puzzle, settings.table_depth, engine.device)  # not part of any state's time
        for first in range(0, len(pending), size):
            rows = pending[first : first + size]
            began = time.perf_counter()
            with evaluating(network):
                if isinstance(settings, Beam) and width:
                    moved = puzzle.play(starts[rows], detour)
                    attempts = _beam(engine, network, moved, width, settings, progress)
                else:
                    attempts = _greedy(engine, network, starts[rows], settings.max_moves)
            share = (time.perf_counter() - began) / sum(nodes + 1 for _, nodes in attempts)
            for row, (path, nodes) in zip(rows, attempts, strict=True):
                moves = None
                if path is not None and puzzle.is_solved(puzzle.play(starts[row], detour + path)):
                    moves = tuple(puzzle.move_names[move] for move in detour + path)
                before = results[row]
                seconds = before.seconds + share * (nodes + 1)
                results[row] = SearchResult(moves, before.nodes + nodes, seconds, width)
    return results


def search_settings(beam: int | Beam | None, *, greedy: bool, plain: bool) -> Beam | Greedy:
    """What the solvers' options of these names mean."""
    if greedy and (plain or beam is not None):
        raise InputError("greedy rollout has no beam, so it cannot be combined with beam or plain")
    if greedy:
        return Greedy()
    if isinstance(beam, Beam):
        if plain:
            raise InputError("pass Beam.plain(width) rather than both a Beam and plain")
        return beam
    width, max_width = (FIRST_WIDTH, LAST_WIDTH) if beam is None else (beam, None)
    return Beam.plain(width, max_width=max_width) if plain else Beam(width=width, max_width=max_width)


def batch_size(
    puzzle: Puzzle, settings: Beam | Greedy, device: torch.device, width: int | None = None
) -> int:
    """How many states to search together: 0 if not even one beam fits in memory."""
    if isinstance(settings, Greedy):
        return _GREEDY_BATCH
    width = width or settings.width
    preferred = max(1, (CPU_PLACES if device.type == "cpu" else GPU_PLACES) // width)
    return min(preferred, max(0, free_memory(device)) // (width * bytes_per_place(puzzle, settings)))


def check_memory(puzzle: Puzzle, settings: Beam | Greedy, device: torch.device) -> None:
    if isinstance(settings, Beam) and not batch_size(puzzle, settings, device):
        each, free = bytes_per_place(puzzle, settings), free_memory(device)
        raise InputError(
            f"a beam of {settings.width:,} needs about {settings.width * each // 10**8 / 10:,} GB of memory, "
            f"and {free / 1e9:.1f} GB is free on {device}; the widest that fits is about {free // each:,}"
        )


def _plan(engine: Engine, settings: Beam | Greedy) -> list[tuple[int | None, list[int]]]:
    """Each attempt's width, and the moves to play before it.

    A pattern such as the superflip can look nearly solved to a network, and then holds a beam of any width.
    So the first retry is no wider, but starts a few fixed random moves away.
    """
    if not isinstance(settings, Beam):
        return [(None, [])]
    plan: list[tuple[int | None, list[int]]] = [(width, []) for width in settings.widths()]
    if len(plan) > 1:
        automaton, rng, context = engine.automaton.cpu().numpy(), np.random.default_rng(0), 0
        detour: list[int] = []
        while len(detour) < settings.max_moves // 10 and (automaton[context] >= 0).any():
            detour.append(int(rng.choice(np.flatnonzero(automaton[context] >= 0))))
            context = automaton[context, detour[-1]]
        plan[1:1] = [(settings.width, detour)] if detour else []
    return plan


def _greedy(engine: Engine, network: nn.Module, starts: np.ndarray, max_moves: int) -> list[Attempt]:
    paths, solved = (t.cpu().numpy() for t in rollout(engine, network, engine.tensor(starts), max_moves))
    played = [path[path >= 0].tolist() for path in paths]
    return [(path if done else None, len(path)) for path, done in zip(played, solved, strict=True)]


def _beam(
    engine: Engine, network: nn.Module, starts: np.ndarray, width: int, settings: Beam, progress: bool
) -> list[Attempt]:
    puzzle = engine.puzzle
    table = endgame_table(puzzle, settings.table_depth, engine.device)
    sides = [starts, puzzle.inverse(starts)] if settings.inverse and puzzle.invertible else [starts]
    roots = engine.tensor(np.stack(sides, axis=1))
    with progress_bar(f"beam {width}", settings.max_moves, show=progress, delay=3, leave=False) as bar:
        found = beam_search(engine, network, table, roots, width, settings, bar.update)
    attempts: list[Attempt] = []
    for padded, root, nodes in zip(*(t.cpu().numpy() for t in found), strict=True):
        path = padded[padded >= 0]
        if root == 1:  # a solution of the inverse, played backwards, solves the state
            path = puzzle.inverse_moves[path[::-1]]
        attempts.append((path.tolist() if root >= 0 else None, int(nodes)))
    return attempts
