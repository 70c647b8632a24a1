"""Running a loaded network on arrays of puzzles, with the decoding that suits its architecture."""

from collections.abc import Callable

import torch
from torch import nn

from equisolve.cayley.networks import device_of
from equisolve.errors import InputError
from equisolve.models import Model, load_model
from equisolve.models.files import NetworkSource
from equisolve.runtime.machine import resolve_device
from equisolve.runtime.paths import PathLike
from equisolve.storage.tensors import weights_checksum
from equisolve.sudoku.decoding import Guesses, fill_in_turn
from equisolve.sudoku.grids import Frame, Grids, to_line
from equisolve.sudoku.networks.base import SUDOKU
from equisolve.sudoku.recurrence import DEFAULT_STEPS, is_recurrent, think

CPU_BATCH, GPU_BATCH = 32, 2048


class NetworkDecoder:
    """A network with its decoding settings. `equisolve.sudoku.Solver` explains the arguments."""

    def __init__(
        self,
        model: PathLike | Model | nn.Module,
        kind: NetworkSource | None,
        device: str | torch.device | None,
        steps: int | None,
        attempts: int | None,
        seed: int,
        record: bool,
    ) -> None:
        if not isinstance(model, Model | nn.Module):
            model = load_model(model, network=kind, puzzle=SUDOKU)
        if isinstance(model, Model):
            model.check_puzzle(SUDOKU)
            model = model.network
        self.network = model if device is None else model.to(resolve_device(device))
        if (attempts or 1) > 1 and not is_recurrent(self.network):
            raise InputError("only a recurrent network makes several attempts")
        self.steps = steps or (DEFAULT_STEPS if is_recurrent(self.network) else 81)
        self._given_steps, self.attempts, self.seed, self.record = steps, attempts, seed, record
        self.batch_size = CPU_BATCH if device_of(self.network).type == "cpu" else GPU_BATCH

    @property
    def fingerprint(self) -> str:
        return f"{weights_checksum(self.network)} {self._given_steps} {self.attempts} {self.seed}"

    def __call__(self, grids: Grids, report: Callable[[int], None]) -> list[list[Frame]]:
        """For each puzzle its frames, of which the last is the answer."""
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

        puzzles = torch.from_numpy(grids).to(device_of(self.network))
        if is_recurrent(self.network):
            keep(
                think(self.network, puzzles, self.steps, attempts=self.attempts, seed=self.seed, watch=watch)
            )
        else:
            keep(fill_in_turn(self.network, puzzles, self.steps, watch))
        return frames
