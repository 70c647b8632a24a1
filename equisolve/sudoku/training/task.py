"""Learning a Sudoku's digits in one pass."""

from typing import Any

import torch
from torch import Tensor, nn

from equisolve.cayley import seeded_generator
from equisolve.errors import InputError
from equisolve.models import load_model
from equisolve.models.files import describe_network
from equisolve.sudoku.networks.base import SUDOKU
from equisolve.sudoku.networks.cnn import SudokuCNN
from equisolve.sudoku.search.decoding import Guesses, digit_logits, fill_at_once
from equisolve.sudoku.training.puzzles import SudokuPuzzles
from equisolve.training.task import Task


class SudokuTask(Task):
    """Trains a network to predict a puzzle's blank cells in one pass, with a cross-entropy loss.

    Args:
        network: Any module that maps puzzles [batch, 81] to logits [batch, 81, 9]. By default, an
            `equisolve.sudoku.networks.SudokuCNN`.
        puzzles: The source of training puzzles. By default, minimal puzzles.
        validation: The source of validation puzzles. By default ``puzzles``, or its file's held-out side.
        validation_puzzles: The number of validation puzzles.
        init_from: A model file or shipped model whose weights start the run. It must fit ``network``.
        batch_size: The number of puzzles in a batch, on each device.
        **kwargs: Any other arguments of `equisolve.training.Task`.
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
        self.validation = validation or self.puzzles.for_validation()
        self.validation_puzzles = validation_puzzles
        self.init_from = init_from
        self._cases: tuple[Tensor, Tensor] | None = None

    def setup(self, stage: str) -> None:
        """Load the weights of ``init_from``, unless the run is being resumed.

        Args:
            stage: Lightning's name for the stage, which is not used.
        """
        if self.init_from and not self.trainer.ckpt_path:  # a resumed run no longer needs the file
            self.start_from(load_model(self.init_from, network=self.network, puzzle=SUDOKU).record)

    def loss_on(self, generator: torch.Generator) -> Tensor:
        """Draw a batch of puzzles, and return the mean cross-entropy over their blank cells.

        Args:
            generator: The source of randomness for this batch.
        """
        puzzles, solutions = self.puzzles(self.batch_size, generator)
        return blank_loss(digit_logits(self.network, puzzles), puzzles, solutions)

    def guess(self, puzzles: Tensor) -> Guesses:
        """Fill every blank in one pass, to give the grids that validation scores.

        Args:
            puzzles: Integers [batch, 81], with 0 for a blank.
        """
        return fill_at_once(self.network, puzzles)

    def evaluate(self) -> dict[str, float]:
        """Return the loss, the accuracy on blanks and on all cells, and the solve rate, on fixed puzzles."""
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
        """Return the description of the network that a model file stores."""
        return self.with_configured_arguments(describe_network(self.network, SUDOKU))


def blank_loss(logits: Tensor, puzzles: Tensor, solutions: Tensor) -> Tensor:
    """The mean cross-entropy over the blank cells, or 0 if there is none."""
    targets = torch.where(puzzles == 0, solutions.long() - 1, -1).flatten()
    total = nn.functional.cross_entropy(logits.flatten(0, 1), targets, ignore_index=-1, reduction="sum")
    return total / (targets >= 0).sum().clamp_min(1)
