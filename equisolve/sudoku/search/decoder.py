"""Running a loaded network on puzzles, with the decoding that suits its architecture."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError

import numpy as np
import torch
from torch import nn

from equisolve.cayley.networks import device_of
from equisolve.errors import InputError
from equisolve.runtime.jit import in_slices
from equisolve.runtime.machine import resolve_device
from equisolve.solving import Attempt
from equisolve.storage.tensors import weights_checksum
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.classic import to_line
from equisolve.sudoku.board.shapes import CLASSIC, Shape
from equisolve.sudoku.networks import CoverNetwork, EquivariantSudoku
from equisolve.sudoku.search.decoding import Guesses, fill_in_turn, fill_recurrently, is_recurrent
from equisolve.sudoku.search.frames import Frame, as_attempt, search_board
from equisolve.sudoku.search.guided import Guide, SearchSettings
from equisolve.sudoku.search.guides import GridGuide, NetworkGuide

CPU_BATCH, GPU_BATCH = 32, 2048
BATCH_STEPS = 8192  # by default, for a batch that makes no guess


class NetworkDecoder:
    """A network with its decoding settings."""

    def __init__(
        self, network: nn.Module, device: str | torch.device | None, settings: SearchSettings
    ) -> None:
        if (settings.attempts or 1) > 1 and not is_recurrent(network):
            raise InputError("only a recurrent network makes several attempts")
        self.network = network if device is None else network.to(resolve_device(device))
        self.settings = settings
        self.batch_size = CPU_BATCH if device_of(network).type == "cpu" else GPU_BATCH
        self._is_cover = isinstance(network, CoverNetwork)
        self._searches = self._is_cover or (is_recurrent(network) and settings.attempts != 1)

    @property
    def fingerprint(self) -> str:
        settings = self.settings
        words = [weights_checksum(self.network), settings.steps, settings.attempts, settings.seed]
        if settings.backend != "auto":
            words.append(settings.backend)
        if self._searches and not self._is_cover:  # journals may hold its answers from random restarts
            words.append("backtracking")
        return " ".join(map(str, words))

    def load(self) -> None:
        if isinstance(self.network, EquivariantSudoku):
            NetworkGuide(self.network, self.settings.backend).load()

    def refusal(self, board: Board) -> str | None:
        """Why the network cannot take a puzzle, if it cannot."""
        if board.shape != CLASSIC and not isinstance(self.network, EquivariantSudoku):
            return f"this network takes only the plain 9×9, not {board.shape.name}: use the default model"
        return None

    def __call__(
        self, boards: Sequence[Board], spent: Sequence[float], report: Callable[[int], None]
    ) -> list[Attempt]:
        """9×9s that need no search go in one batch. ``spent`` has the seconds that each has used already."""
        searched = [row for row, board in enumerate(boards) if self._searches or board.shape != CLASSIC]
        found, ended = dict[int, Attempt](), threading.Event()
        compiled = self._compiled_guide() if searched else None

        def tell(step: int) -> None:
            if ended.is_set():  # another thread was interrupted
                raise CancelledError
            report(step)

        def search(part: slice) -> None:
            [row] = searched[part]
            guide = compiled or self._torch_guide(boards[row].shape)
            found[row] = search_board(boards[row], guide, self.settings, spent[row], tell)

        in_slices(search, len(searched), 1, torch.get_num_threads() if compiled else 1, ended)
        rest = [row for row in range(len(boards)) if row not in found]
        size = 1 if self.settings.seconds else len(boards) + 1
        for first in range(0, len(rest), size):
            rows = rest[first : first + size]
            found.update(zip(rows, self._decode([boards[row] for row in rows], report), strict=True))
        return [found[row] for row in range(len(boards))]

    def _compiled_guide(self) -> Guide | None:
        """One that searches can share side by side, each on one core and with its own clock."""
        if not isinstance(self.network, EquivariantSudoku):
            return None
        guide = NetworkGuide(self.network, self.settings.backend)
        return guide if guide.compiled else None

    def _torch_guide(self, shape: Shape) -> Guide:
        if isinstance(self.network, EquivariantSudoku) and (self._is_cover or shape != CLASSIC):
            return NetworkGuide(self.network, "torch", dense=shape._inside[..., None].repeat(shape.size, 2))
        return GridGuide(self.network)

    def _decode(self, boards: list[Board], report: Callable[[int], None]) -> list[Attempt]:
        deadline = time.perf_counter() + (self.settings.seconds or np.inf)
        frames: list[list[Frame]] = [[] for _ in boards]

        def keep(guesses: Guesses) -> None:
            confidences = guesses.log_probabilities.amax(2).exp().tolist()
            columns = guesses.steps.tolist(), guesses.grids.cpu().numpy(), confidences
            for kept, step, grid, confidence in zip(frames, *columns, strict=True):
                if not kept or kept[-1].step < step:
                    kept.append(Frame(step, 1, to_line(grid), tuple(confidence)))

        puzzles = torch.from_numpy(np.array([board.numbers for board in boards])).to(device_of(self.network))
        fill = fill_recurrently if is_recurrent(self.network) else fill_in_turn
        for guesses in fill(self.network, puzzles, self.settings.steps or BATCH_STEPS):
            step = int(guesses.steps.max())
            report(step)
            if self.settings.record and step.bit_count() == 1:
                keep(guesses)
            if time.perf_counter() >= deadline:
                break
        keep(guesses)
        return list(map(as_attempt, frames))
