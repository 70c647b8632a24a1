"""The convolutional network of Akin-David and Mantey's poster."""

import torch
from torch import Tensor, nn

from equisolve.sudoku.networks.base import MAX_LAYERS, MAX_WIDTH, SudokuModule, check_sizes


class SudokuCNN(SudokuModule):
    """A stack of 3×3 convolutions with batch normalisation, and a 1×1 output layer.

    It follows the network of Akin-David and Mantey's poster.

    Args:
        layers: The number of 3×3 convolutions. The poster has 10 or 15.
        filters: The number of channels in each. The poster has 512.
        residual: Add a skip connection around each two layers after the first.
        position_bias: Learn a bias for each cell in the first layer, which tells it where the boxes are.
    """

    def __init__(
        self, *, layers: int = 15, filters: int = 48, residual: bool = True, position_bias: bool = True
    ) -> None:
        super().__init__(layers=layers, filters=filters, residual=residual, position_bias=position_bias)
        check_sizes(MAX_LAYERS, layers=layers)
        check_sizes(MAX_WIDTH, filters=filters)
        self.residual = residual
        self.convolutions = nn.ModuleList(
            nn.Conv2d(filters if layer else 10, filters, 3, padding=1, bias=False) for layer in range(layers)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(filters) for _ in range(layers))
        self.position = nn.Parameter(0.5 * torch.randn(1, 9, 9, filters)) if position_bias else None
        self.hidden = nn.ModuleList(nn.Identity() for _ in range(layers))
        self.probe_points = [f"hidden.{layer}" for layer in range(layers)]  # each is [batch, 9, 9, filters]
        self.head = nn.Linear(filters, 9)  # the 1×1 convolution

    def forward(self, puzzles: Tensor) -> Tensor:
        """Predict the digit in every cell.

        Args:
            puzzles: Integers [batch, 81], with 0 for a blank.

        Returns:
            Logits [batch, 81, 9] of the digits 1 to 9.
        """
        x = nn.functional.one_hot(puzzles.long(), 10).to(self.head.weight.dtype)
        x = skip = x.view(-1, 9, 9, 10).permute(0, 3, 1, 2)  # channels last in memory, which is faster
        for layer, (convolve, norm, point) in enumerate(
            zip(self.convolutions, self.norms, self.hidden, strict=True)
        ):
            x = norm(convolve(x))
            if layer == 0 and self.position is not None:
                x = x + self.position.permute(0, 3, 1, 2)
            if self.residual and layer and layer % 2 == 0:
                x = x + skip
            x = point(x.relu().permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
            if layer % 2 == 0:
                skip = x
        return self.head(x.permute(0, 2, 3, 1).flatten(1, 2))
