"""Beam search: its settings, its retries, and the memory that it needs."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import numpy as np
import torch

from equisolve.cayley.anytime import WIDENING, Budget, Pass, Seconds, best_within
from equisolve.cayley.classes import Classes, beam_classes, table_classes
from equisolve.cayley.engine import engine_for
from equisolve.cayley.networks import CPU_CHUNK, GPU_CHUNK
from equisolve.cayley.predictors import CheckedPredictor
from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.searches import Detour, Found, Search, SearchJob, check_max_moves
from equisolve.cayley.stepping import Widths, beam_search, load_kernels
from equisolve.cayley.table import endgame_table
from equisolve.errors import MAX_DIGITS, InputError
from equisolve.runtime.machine import free_memory

HISTORY = 0.2  # on the cube, narrow beams do best with a little more, and wide ones with a little less
CPU_PLACES = 2**13  # beam places searched together; more gains nothing on a CPU
GPU_PLACES = 2**20
_MAX_CHILDREN = 2**32 - 1  # of one beam, which a compiled step numbers in 32 bits
_SURELY_FREE = 2**27  # bytes that are not worth asking the system about
_BYTES_PER_EVALUATION = 2**17  # of one state in a network's chunk; cube-48 takes about 110 kB in torch


@dataclass(frozen=True, kw_only=True)
class Beam(Search):
    """A beam search: at each step, keep the best children of the states that were kept before.

    >>> Beam(width=64, max_width=1024).widths()
    [64, 256, 1024]

    Args:
        width: States kept at each step.
        value: Rank a child by log π(move) − value(parent). When false, or if the network has no value,
            rank by the summed log-probability of the path.
        inverse: Put the inverse state in the same beam, if the puzzle has inverses.
        table_depth: Stop on reaching the table of states this near the goal. None takes the default
            table, and 0 searches all the way to the goal.
        max_moves: Steps after which the search gives up.
        max_width: After a failure, search again from a few moves away, and then four times as wide each
            time, up to this width. Under a time budget the search chooses its own widths, up to this one or
            else up to ``width``.
        switching: With ``inverse``, the share of the beam, from 0 to 0.5, that holds the inverses of its
            best states. A solution can then grow at either end, wherever the network sees more.
        history: With ``value``, the share of its parent's rank that a child inherits, from 0 to 1. By
            default it is 0.2 in a beam that switches, and otherwise 0.
    """

    width: int = 1024
    value: bool = True
    inverse: bool = True
    table_depth: int | None = None
    max_moves: int = 60
    max_width: int | None = None
    switching: float = 0.1
    history: float | None = None

    def __post_init__(self) -> None:
        check_max_moves(self.max_moves)
        if not isinstance(self.width, int) or self.width < 1:
            raise InputError(f"a beam's width must be a whole number of at least 1, not {self.width}")
        if max(self.width, self.max_width or 0) >= 10**MAX_DIGITS:
            raise InputError(f"a beam's width is longer than the limit of {MAX_DIGITS} digits")
        for name, share, most in (("switching", self.switching, 0.5), ("history", self.history or 0, 1)):
            if not isinstance(share, int | float) or not 0 <= share <= most:
                raise InputError(f"a beam's {name} must be a number from 0 to {most}, not {share}")

    def __repr__(self) -> str:
        """Show the settings, but the last two only where they act, as the keys of older journals do."""
        hidden = () if self.history or (self.inverse and self.switching) else ("switching", "history")
        shown = (f"{f.name}={getattr(self, f.name)!r}" for f in fields(self) if f.name not in hidden)
        return f"{type(self).__qualname__}({', '.join(shown)})"

    @classmethod
    def plain(cls, width: int = 1024, *, max_width: int | None = None) -> Beam:
        """The published method: summed log-probability, no inverse and no table."""
        return cls(width=width, value=False, inverse=False, table_depth=0, max_width=max_width)

    def widths(self) -> list[int]:
        """The width of each attempt."""
        widths = [self.width]
        while widths[-1] * WIDENING <= (self.max_width or 0):
            widths.append(widths[-1] * WIDENING)
        return widths

    def attempts(self, puzzle: Puzzle) -> list[Search]:
        attempts: list[Search] = [replace(self, width=width, max_width=None) for width in self.widths()]
        if len(attempts) > 1 and (detour := self._detour(puzzle)):
            attempts.insert(1, Detour(attempts[0], detour))
        return attempts

    def batch_size(self, puzzle: Puzzle, device: torch.device) -> int:
        preferred = max(1, (CPU_PLACES if device.type == "cpu" else GPU_PLACES) // self.width)
        return self._places(puzzle, device, preferred * self.width) // self.width

    def prepare(self, puzzle: Puzzle, predictor: CheckedPredictor) -> None:
        table = endgame_table(puzzle, self.table_depth, predictor.device)
        if predictor.compiled_steps:
            load_kernels(engine_for(puzzle), table, self._classes(puzzle))

    def run(self, job: SearchJob) -> list[Found]:
        if job.timed:
            widest = max(self.width, self.max_width or 0)
            return [self._spend(job, Seconds(job), widest, lambda *given: self._search(*given)[0])]
        results = self._search(job, lambda *_: self.width, self.max_moves)
        return [found._replace(width=self.width) for found in results]

    def _search(self, job: SearchJob, widths: Widths, steps: int) -> list[Found]:
        switching = self.switching * self._switches(job.puzzle)
        return beam_search(
            job,
            endgame_table(job.puzzle, self.table_depth, job.predictor.device),
            self._classes(job.puzzle),
            widths,
            steps,
            value=self.value,
            inverse=self.inverse,
            switching=switching,
            history=HISTORY * bool(switching) if self.history is None else self.history,
        )

    def _spend(self, job: SearchJob, budget: Budget, max_width: int, search: Pass) -> Found:
        table = endgame_table(job.puzzle, self.table_depth, job.predictor.device)
        return best_within(
            budget,
            job,
            search,
            max_width=self._places(job.puzzle, job.predictor.device, max_width),
            max_moves=self.max_moves,
            reach=table.depth + 1 if table.depth else 0,
            detour=self._detour(job.puzzle),
        )

    def _switches(self, puzzle: Puzzle) -> bool:
        return bool(self.inverse and self.switching and puzzle.invertible and table_classes(puzzle).inverts)

    def _classes(self, puzzle: Puzzle) -> Classes:
        """The plain search keeps symmetric copies, as the published one does."""
        if self._switches(puzzle):  # a state and its inverse need one place, as the best are inverted anyway
            return table_classes(puzzle)
        return beam_classes(puzzle, symmetric=bool(self.value or self.inverse or self.table_depth != 0))

    def _places(self, puzzle: Puzzle, device: torch.device, wanted: int) -> int:
        """As many of the wanted places as fit in memory."""
        wanted = min(wanted, _MAX_CHILDREN // len(puzzle.moves))
        if bytes_needed(puzzle, self, wanted, device) < _SURELY_FREE:
            return wanted
        return min(wanted, places_that_fit(puzzle, self, free_memory(device), device))

    def _detour(self, puzzle: Puzzle) -> tuple[int, ...]:
        """A few fixed random moves.

        A pattern such as the superflip can look nearly solved to a network, and then holds a beam of any
        width. So one retry is no wider, but starts this far away.
        """
        if puzzle.allowed is not None:  # fixed moves could be blocked
            return ()
        automaton, rng, context = engine_for(puzzle).automaton.numpy(), np.random.default_rng(0), 0
        detour: list[int] = []
        while len(detour) < self.max_moves // 10 and (automaton[context] >= 0).any():
            detour.append(int(rng.choice(np.flatnonzero(automaton[context] >= 0))))
            context = automaton[context, detour[-1]]
        return tuple(detour)


def bytes_per_place(puzzle: Puzzle, settings: Beam) -> int:
    """An upper estimate of the memory that one place in a beam takes."""
    return 48 * len(puzzle.moves) + 32 * len(puzzle.pieces) + 8 * settings.max_moves + 200


def bytes_needed(puzzle: Puzzle, settings: Beam, places: int, device: torch.device) -> int:
    """The same for so many places, with the activations of the states that a network evaluates at once."""
    return places * bytes_per_place(puzzle, settings) + min(places, _chunk(device)) * _BYTES_PER_EVALUATION


def places_that_fit(puzzle: Puzzle, settings: Beam, free: int, device: torch.device) -> int:
    """The most places for which `bytes_needed` is at most ``free``."""
    each = bytes_per_place(puzzle, settings)
    return max(
        0, free // (each + _BYTES_PER_EVALUATION), (free - _chunk(device) * _BYTES_PER_EVALUATION) // each
    )


def _chunk(device: torch.device) -> int:
    return CPU_CHUNK if device.type == "cpu" else GPU_CHUNK
