"""Training a recurrent Sudoku network for long runs, a few steps at a time."""

from typing import Any

import torch
from torch import Tensor, nn

from equisolve.errors import InputError
from equisolve.sudoku.networks.equivariant import EquivariantSudoku
from equisolve.sudoku.search.decoding import Guesses, advance, fill_recurrently, is_recurrent
from equisolve.sudoku.training.task import SudokuTask, blank_loss


class RecurrentSudokuTask(SudokuTask):
    """Trains a recurrent Sudoku network by truncated backpropagation through time.

    Each update runs a batch of puzzles a few steps further, with a loss at every step. A puzzle stays in the
    batch, with its memory, until it is solved or dropped, so hard puzzles get most of the time. One puzzle in
    one update counts as a sample. Checkpoints hold only the first process's batch, so the other processes
    resume with new puzzles.

    Args:
        network: A module with an ``advance`` method like that of the default,
            `equisolve.sudoku.networks.EquivariantSudoku`.
        steps: The number of recurrent steps in each update. Gradients flow through these alone.
        lifetime: The mean number of steps after which an unsolved puzzle is dropped.
        noise: The largest standard deviation of the Gaussian noise added to a memory between updates.
        validation_steps: The number of steps in the one attempt that validation gives each puzzle.
        batch_size: The number of puzzles in a batch, on each device.
        **kwargs: Any other arguments of `SudokuTask`.
    """

    def __init__(
        self,
        network: nn.Module | None = None,
        *,
        steps: int = 8,
        lifetime: int = 96,
        noise: float = 0.15,
        validation_steps: int = 128,
        batch_size: int = 16,
        **kwargs: Any,
    ) -> None:
        super().__init__(EquivariantSudoku() if network is None else network, batch_size=batch_size, **kwargs)
        if not (1 <= steps <= lifetime and noise >= 0 and validation_steps >= 1):
            raise InputError("need 1 ≤ steps ≤ lifetime, noise ≥ 0 and validation_steps ≥ 1")
        if not is_recurrent(self.network):
            raise InputError("the network has no method advance(puzzles, memory, steps): use SudokuTask")
        self.steps, self.lifetime, self.noise = steps, lifetime, noise
        self.validation_steps = validation_steps
        self._carried: dict[str, Tensor] = {}  # not buffers: DDP would copy those from rank 0

    def loss_on(self, generator: torch.Generator) -> Tensor:
        """Advance the batch, and return the mean cross-entropy over its blank cells and its steps.

        Args:
            generator: The source of randomness for new puzzles, noise and dropping.
        """
        puzzles, solutions, memory = self._next_batch(generator)
        logits, memory = advance(self.network, puzzles, memory, self.steps)
        solved = ((logits[-1].argmax(2) + 1 == solutions) | (puzzles > 0)).all(1)
        dropped = (
            torch.rand(len(puzzles), generator=generator, device=self.device) < self.steps / self.lifetime
        )
        kept = ~(solved | dropped)
        self._carried = {
            "puzzles": puzzles[kept],
            "solutions": solutions[kept],
            "memory": memory.detach()[kept],
        }
        return blank_loss(
            logits.flatten(0, 1), puzzles.repeat(self.steps, 1), solutions.repeat(self.steps, 1)
        )

    def _next_batch(self, generator: torch.Generator) -> tuple[Tensor, Tensor, Tensor | None]:
        if not self._carried:
            return *self.puzzles(self.batch_size, generator), None
        puzzles, solutions, memory = (
            self._carried[name][: self.batch_size].to(self.device)
            for name in ("puzzles", "solutions", "memory")
        )
        # The batch shares one noise tensor, since a draw for each puzzle would cost a tenth of an update.
        noise = torch.randn(memory.shape[1:], generator=generator, device=self.device)
        sizes = torch.rand(len(memory), *[1] * noise.ndim, generator=generator, device=self.device)
        new_puzzles, new_solutions = self.puzzles(self.batch_size - len(puzzles), generator)
        return (
            torch.cat([puzzles, new_puzzles]),
            torch.cat([solutions, new_solutions]),
            torch.cat(
                [memory.addcmul(self.noise * sizes, noise), memory.new_zeros(len(new_puzzles), *noise.shape)]
            ),
        )

    def guess(self, puzzles: Tensor) -> Guesses:
        """Run one attempt of up to ``validation_steps`` steps, to give the grids that validation scores.

        Args:
            puzzles: Integers [batch, 81], with 0 for a blank.
        """
        *_, last = fill_recurrently(self.network, puzzles, self.validation_steps)
        return last

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Add the unfinished puzzles and their memories to Lightning's ``checkpoint``."""
        super().on_save_checkpoint(checkpoint)
        checkpoint["equisolve"]["carried"] = self._carried

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        """Restore the unfinished puzzles and their memories from ``checkpoint``, in the first process."""
        super().on_load_checkpoint(checkpoint)
        if self.global_rank == 0:
            self._carried = checkpoint["equisolve"]["carried"]
