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
from equisolve.sudoku.backtracking import Answer, Limits, backtrack
from equisolve.sudoku.cover.guides import NetworkGuide, check_backend
from equisolve.sudoku.decoding import Guesses, fill_in_turn
from equisolve.sudoku.domain import Problem, as_board
from equisolve.sudoku.grids import Frame, Grids, to_line
from equisolve.sudoku.networks.base import SUDOKU
from equisolve.sudoku.networks.cover import CoverNetwork
from equisolve.sudoku.networks.equivariant import EquivariantSudoku
from equisolve.sudoku.recurrence import DEFAULT_STEPS, is_recurrent, think
from equisolve.sudoku.shapes import Board

CPU_BATCH, GPU_BATCH = 32, 2048


class _Stop(Exception):
    """The time is up, or another thread was interrupted."""


class NetworkDecoder:
    """A network with its decoding settings. `equisolve.sudoku.Solver` explains the arguments."""

    def __init__(
        self,
        model: PathLike | Model | nn.Module,
        kind: NetworkSource | None,
        device: str | torch.device | None,
        limits: Limits,
        seed: int,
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
        if (limits.attempts or 1) > 1 and not is_recurrent(self.network):
            raise InputError("only a recurrent network makes several attempts")
        self.steps = limits.steps or (DEFAULT_STEPS if is_recurrent(self.network) else 81)
        self.limits, self.seed, self.record, self.backend = limits, seed, record, backend
        self.batch_size = CPU_BATCH if device_of(self.network).type == "cpu" else GPU_BATCH

    @property
    def fingerprint(self) -> str:
        words = [weights_checksum(self.network), self.limits.steps, self.limits.attempts, self.seed]
        return " ".join(map(str, words + [self.backend] * (self.backend != "auto")))

    def load(self) -> None:
        if isinstance(self.network, EquivariantSudoku):
            NetworkGuide(self.network, self.backend).load()

    def refusal(self, problem: Problem) -> str | None:
        """Why the network cannot take a puzzle, if it cannot."""
        if isinstance(problem, Board) and not isinstance(self.network, EquivariantSudoku):
            return f"this network takes only the plain 9×9, not {problem.shape.name}: use the default model"
        return None

    def __call__(
        self, problems: Sequence[Problem], spent: Sequence[float], report: Callable[[int], None]
    ) -> list[Answer]:
        """A `CoverNetwork` backtracks, and so does any network on another shape than the plain 9×9.

        ``spent`` has the seconds that each puzzle has used already.
        """
        backtracks = [isinstance(self.network, CoverNetwork) or isinstance(p, Board) for p in problems]
        boards = [(as_board(problems[row]), spent[row]) for row, guided in enumerate(backtracks) if guided]
        grids = [problem for problem, guided in zip(problems, backtracks, strict=True) if not guided]
        batches = [[grid] for grid in grids] if self.limits.seconds else [grids] * bool(grids)
        searched = iter(self._backtrack(boards, report) if boards else [])
        decoded = (Answer(frames) for batch in batches for frames in self._decode(np.array(batch), report))
        return [next(searched if guided else decoded) for guided in backtracks]

    def _backtrack(self, boards: list[tuple[Board, float]], report: Callable[[int], None]) -> list[Answer]:
        """Compiled searches run side by side, each on one core and with its own clock."""
        assert isinstance(self.network, EquivariantSudoku)
        guide, answers, ended = (
            NetworkGuide(self.network, self.backend),
            dict[int, Answer](),
            threading.Event(),
        )

        def tell(step: int) -> None:
            if ended.is_set():
                raise _Stop
            report(step)

        def search(part: slice) -> None:
            [(board, spent)] = boards[part]
            answers[part.start] = backtrack(board, spent, guide, self.limits, record=self.record, report=tell)

        in_slices(search, len(boards), 1, torch.get_num_threads() if guide.compiled else 1, ended)
        return [answers[row] for row in range(len(boards))]

    def _decode(self, grids: Grids, report: Callable[[int], None]) -> list[list[Frame]]:
        """For each puzzle its frames, of which the last is the answer."""
        deadline = time.perf_counter() + (self.limits.seconds or np.inf)
        frames: list[list[Frame]] = [[] for _ in grids]

        def keep(guesses: Guesses) -> None:
            rows = zip(
                guesses.steps.tolist(),
                guesses.attempts.tolist(),
                guesses.grids.cpu().numpy(),
                guesses.confidence.tolist(),
                strict=True,
            )
            for kept, (step, attempt, grid, confidence) in zip(frames, rows, strict=True):
                if not kept or kept[-1].step < step:
                    kept.append(Frame(step, attempt, to_line(grid), tuple(confidence)))

        def watch(guesses: Guesses) -> None:
            report(step := int(guesses.steps.max()))
            if self.record and step.bit_count() == 1:
                keep(guesses)
            if time.perf_counter() >= deadline:
                keep(guesses)
                raise _Stop

        puzzles = torch.from_numpy(grids).to(device_of(self.network))
        with suppress(_Stop):
            if is_recurrent(self.network):
                attempts = self.limits.attempts
                keep(think(self.network, puzzles, self.steps, attempts=attempts, seed=self.seed, watch=watch))
            else:
                keep(fill_in_turn(self.network, puzzles, self.steps, watch))
        return frames
