"""What the Sudoku networks share: their contract, checks of their sizes, and loading."""

from typing import Any

from torch import nn

from equisolve.errors import InputError
from equisolve.models import Model, default_model, load_model
from equisolve.models.catalogue import Rules
from equisolve.models.files import NetworkSource
from equisolve.runtime.paths import PathLike

MAX_WIDTH, MAX_LAYERS = 2048, 64


class SudokuModule(nn.Module):
    """Maps puzzles [batch, 81], integers with 0 for a blank, to logits [batch, 81, 9] of the digits 1 to 9.

    A model file rebuilds one of these from its ``settings``.
    """

    def __init__(self, **settings: Any) -> None:
        super().__init__()
        self.settings = settings


def check_sizes(limit: int, **sizes: int) -> None:
    for name, size in sizes.items():
        if not 1 <= size <= limit:
            raise InputError(f"{name} must be from 1 to {limit:,}, not {size}")


SUDOKU = Rules("sudoku", "9x9")
"""How a model file names the game."""


def load_network(model: PathLike | Model | nn.Module | None, kind: NetworkSource | None = None) -> nn.Module:
    """The network of any model that `equisolve.sudoku.Solver` takes."""
    if isinstance(model, nn.Module):
        return model
    if not isinstance(model, Model):
        model = load_model(
            default_model(SUDOKU).name if model is None else model, network=kind, puzzle=SUDOKU
        )
    model.check_puzzle(SUDOKU)
    return model.network
