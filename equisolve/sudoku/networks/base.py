"""What the Sudoku networks share: their contract, the grid's three orders, and checks of their sizes."""

from typing import Any, ClassVar

import torch
from torch import nn

from equisolve.errors import InputError
from equisolve.models.catalogue import Rules

_CELLS = torch.arange(81).view(9, 9)
ORDERS = torch.stack(
    [_CELLS.flatten(), _CELLS.T.flatten(), _CELLS.view(3, 3, 3, 3).transpose(1, 2).flatten()]
)
"""The 81 cells row by row, column by column, and box by box."""

MAX_WIDTH, MAX_LAYERS = 2048, 64


class SudokuModule(nn.Module):
    """Maps puzzles [batch, 81], integers with 0 for a blank, to logits [batch, 81, 9] of the digits 1 to 9.

    A model file names one of these by its ``architecture``, and rebuilds it from its ``settings``.
    """

    architecture: ClassVar[str]

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings = settings


def check_sizes(limit: int, **sizes: int) -> None:
    for name, size in sizes.items():
        if not 1 <= size <= limit:
            raise InputError(f"{name} must be from 1 to {limit:,}, not {size}")


SUDOKU = Rules("sudoku", "9x9")
"""How a model file names the game."""
