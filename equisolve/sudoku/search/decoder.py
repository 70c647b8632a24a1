"""Running a loaded network on puzzles, with the decoding that suits its architecture."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import torch
from torch import nn

from equisolve.cayley.networks import device_of
from equisolve.errors import InputError
from equisolve.models import Model, load_model
from equisolve.models.files import NetworkSource
from equisolve.runtime.jit import in_slices
from equisolve.runtime.machine import resolve_device
from equisolve.runtime.paths import PathLike
from equisolve.storage.tensors import weights_checksum
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.classic import to_line
from equisolve.sudoku.board.shapes import CLASSIC
from equisolve.sudoku.networks import SUDOKU, CoverNetwork, EquivariantSudoku
from equisolve.sudoku.search.decoding import Guesses, fill_in_turn, fill_recurrently, is_recurrent
from equisolve.sudoku.search.frames import Frame, Recording, search_board
from equisolve.sudoku.search.guided import SearchSettings
from equisolve.sudoku.search.guides import GridGuide, NetworkGuide, check_backend

CPU_BATCH, GPU_BATCH = 32, 2048
RECURRENT_STEPS = 8192  # by default, for a batch that makes no guess


class _Stop(Exception):
    """The time is up, or another thread was interrupted."""


class NetworkDecoder:
    """A network with its decoding settings. `equisolve.sudoku.Solver` explains the arguments."""

    def __init__(
        self,
        model: PathLike | Model | nn.Module,
        kind: NetworkSource | None,
        device: str | torch.device | None,
        settings: SearchSettings,
        record: bool,
        backend: str,
    ) -> None:
        check_backend(backend)
        if not isinstance(model, Model | nn.Module):
            model = load_model(model, network=kind, puzzle=SUDOKU)
        if isinstance(model, Model):
            model.check_puzzle(SUDOKU)
            model = model.network
        self.network = model if device is None else model.to(resolve_device(device))
        if (settings.attempts or 1) > 1 and not is_recurrent(self.network):
            raise InputError("only a recurrent network makes several attempts")
        self.settings, self.record, self.backend = settings, record, backend
        self.batch_size = CPU_BATCH if device_of(self.network).type == "cpu" else GPU_BATCH
        self._is_cover = isinstance(self.network, CoverNetwork)
        self._searches = self._is_cover or (is_recurrent(self.network) and settings.attempts != 1)

    @property
    def fingerprint(self) -> str:
        words = [
            weights_checksum(self.network),
            self.settings.steps,
            self.settings.attempts,
            self.settings.seed,
        ]
        if self.backend != "auto":
            words.append(self.backend)
        if self._searches and not self._is_cover:  # journals may hold its answers from random restarts
            words.append("backtracking")
        return " ".join(map(str, words))

    def load(self) -> None:
        if isinstance(self.network, EquivariantSudoku):
            NetworkGuide(self.network, self.backend).load()

    def refusal(self, board: Board) -> str | None:
        """Why the network cannot take a puzzle, if it cannot."""
        if board.shape != CLASSIC and not isinstance(self.network, EquivariantSudoku):
            return f"this network takes only the plain 9×9, not {board.shape.name}: use the default model"
        return None

    def __call__(
        self, boards: Sequence[Board], spent: Sequence[float], report: Callable[[int], None]
    ) -> list[Recording]:
        """9×9s that need no search go in one batch. ``spent`` has the seconds that each has used already."""
        searched = [row for row, board in enumerate(boards) if self._searches or board.shape != CLASSIC]
        found = self._search({row: (boards[row], spent[row]) for row in searched}, report)
        rest = [row for row in range(len(boards)) if row not in found]
        size = 1 if self.settings.seconds else len(boards) + 1
        for first in range(0, len(rest), size):
            rows = rest[first : first + size]
            found.update(zip(rows, self._decode([boards[row] for row in rows], report), strict=True))
        return [found[row] for row in range(len(boards))]

    def _search(
        self, jobs: dict[int, tuple[Board, float]], report: Callable[[int], None]
    ) -> dict[int, Recording]:
        """Compiled searches run side by side, each on one core and with its own clock."""
        rows, found, ended = list(jobs), dict[int, Recording](), threading.Event()
        any_shape = None
        if jobs and isinstance(self.network, EquivariantSudoku):
            any_shape = NetworkGuide(self.network, self.backend)
        compiled = any_shape is not None and any_shape.compiled

        def tell(step: int) -> None:
            if ended.is_set():
                raise _Stop
            report(step)

        def search(part: slice) -> None:
            [row] = rows[part]
            board, spent = jobs[row]
            as_cover = compiled or self._is_cover or board.shape != CLASSIC
            guide = any_shape if any_shape and as_cover else GridGuide(self.network)
            found[row] = search_board(
                board, guide, self.settings, spent=spent, record=self.record, report=tell
            )

        in_slices(search, len(rows), 1, torch.get_num_threads() if compiled else 1, ended)
        return found

    def _decode(self, boards: list[Board], report: Callable[[int], None]) -> list[Recording]:
        deadline = time.perf_counter() + (self.settings.seconds or np.inf)
        frames: list[list[Frame]] = [[] for _ in boards]

        def keep(guesses: Guesses) -> None:
            columns = guesses.steps.tolist(), guesses.grids.cpu().numpy(), guesses.confidence.tolist()
            for kept, step, grid, confidence in zip(frames, *columns, strict=True):
                if not kept or kept[-1].step < step:
                    kept.append(Frame(step, 1, to_line(grid), tuple(confidence)))

        def watch(guesses: Guesses) -> None:
            step, is_late = int(guesses.steps.max()), time.perf_counter() >= deadline
            report(step)
            if is_late or (self.record and step.bit_count() == 1):
                keep(guesses)
            if is_late:
                raise _Stop

        puzzles = torch.from_numpy(np.array([board.numbers for board in boards])).to(device_of(self.network))
        fill, steps = (
            (fill_recurrently, RECURRENT_STEPS) if is_recurrent(self.network) else (fill_in_turn, 81)
        )
        with suppress(_Stop):
            keep(fill(self.network, puzzles, self.settings.steps or steps, watch))
        return list(map(Recording, frames))
