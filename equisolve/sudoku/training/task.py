"""Learning a Sudoku's digits in one pass."""

from typing import Any

import torch
from torch import Tensor, nn

from equisolve.cayley import seeded_generator
from equisolve.errors import InputError
from equisolve.models import load_model
from equisolve.models.files import describe_network
from equisolve.sudoku.decoding import Guesses, digit_logits, fill_at_once
from equisolve.sudoku.networks.base import SUDOKU
from equisolve.sudoku.networks.cnn import SudokuCNN
from equisolve.sudoku.training.puzzles import SudokuPuzzles
from equisolve.training.task import Task


class SudokuTask(Task):
    """Trains any network that maps puzzles [batch, 81] to logits [batch, 81, 9], on their blank cells.

    Args:
        network: By default `SudokuCNN`.
        puzzles: The training data. By default minimal puzzles.
        validation: The validation data. By default the same kind.
        validation_puzzles: How many puzzles it has.
        init_from: A model file or shipped model whose weights start the run. It must fit ``network``.
        batch_size: Puzzles in a batch, on each device.
    """

    def __init__(
        self,
        network: nn.Module | None = None,
        *,
        puzzles: SudokuPuzzles | None = None,
        validation: SudokuPuzzles | None = None,
        validation_puzzles: int = 256,
        init_from: str | None = None,
        batch_size: int = 64,
        **kwargs: Any,
    ) -> None:
        super().__init__(batch_size=batch_size, **kwargs)
        if validation_puzzles < 1:
            raise InputError(f"validation_puzzles must be at least 1, not {validation_puzzles}")
        self.network = SudokuCNN() if network is None else network
        self.puzzles = puzzles or SudokuPuzzles()
        self.validation, self.validation_puzzles = validation or self.puzzles, validation_puzzles
        self.init_from = init_from
        self._cases: tuple[Tensor, Tensor] | None = None

    def setup(self, stage: str) -> None:
        if self.init_from and not self.trainer.ckpt_path:  # a resumed run no longer needs the file
            self.start_from(load_model(self.init_from, network=self.network, puzzle=SUDOKU).record)

    def loss_on(self, generator: torch.Generator) -> Tensor:
        puzzles, solutions = self.puzzles(self.batch_size, generator)
        return blank_loss(digit_logits(self.network, puzzles), puzzles, solutions)

    def guess(self, puzzles: Tensor) -> Guesses:
        """The answers that validation scores."""
        return fill_at_once(self.network, puzzles)

    def evaluate(self) -> dict[str, float]:
        if self._cases is None:  # from a stream that training never uses, so every run meets the same cases
            self._cases = self.validation(self.validation_puzzles, seeded_generator(0))
        puzzles, solutions = (tensor.to(self.device) for tensor in self._cases)
        guesses = self.guess(puzzles)
        right, blank = guesses.grids == solutions, puzzles == 0
        return {
            "val/loss": blank_loss(guesses.log_probabilities, puzzles, solutions).item(),
            "val/blank_accuracy": ((right & blank).sum() / blank.sum().clamp_min(1)).item(),
            "val/cell_accuracy": right.float().mean().item(),
            "val/solve_rate": right.all(1).float().mean().item(),
        }

    def describe(self) -> dict[str, Any]:
        return self.with_configured_arguments(describe_network(self.network, SUDOKU))


def blank_loss(logits: Tensor, puzzles: Tensor, solutions: Tensor) -> Tensor:
    """The mean cross-entropy over the blank cells, or 0 if there is none."""
    targets = torch.where(puzzles == 0, solutions.long() - 1, -1).flatten()
    total = nn.functional.cross_entropy(logits.flatten(0, 1), targets, ignore_index=-1, reduction="sum")
    return total / (targets >= 0).sum().clamp_min(1)
