"""The three bidirectional LSTMs of Akin-David and Mantey's poster."""

import torch
from torch import Tensor, nn

from equisolve.sudoku.board.shapes import CLASSIC
from equisolve.sudoku.networks.base import MAX_LAYERS, MAX_WIDTH, SudokuModule, check_sizes

ORDERS = torch.tensor(CLASSIC.regions).view(3, 81)
"""The 81 cells row by row, column by column, and box by box."""


class SudokuLSTM(SudokuModule):
    """Three bidirectional LSTMs that read the cells in row, column and box order.

    Each also sees a cell's position in its row, column or box. Their outputs are pooled by summing them cell
    by cell, and one hidden layer then gives the digit. It follows Akin-David and Mantey's poster.

    Args:
        layers: The number of layers in each LSTM. The poster has 1 to 3.
        units: The number of hidden units in each direction. The poster has 200.
        head: The number of units in the hidden layer after the pooling.
        exchange: Pool after every layer, so that each LSTM sees the others' outputs. The poster pools once,
            at the end.
        restart: Reset the LSTM's state at each row, column and box. The poster reads on through all 81 cells.
    """

    orders: Tensor
    places: Tensor

    def __init__(
        self,
        *,
        layers: int = 3,
        units: int = 48,
        head: int = 200,
        exchange: bool = True,
        restart: bool = True,
    ) -> None:
        super().__init__(layers=layers, units=units, head=head, exchange=exchange, restart=restart)
        check_sizes(MAX_LAYERS, layers=layers)
        check_sizes(MAX_WIDTH, units=units, head=head)
        self.exchange, self.length = exchange, 9 if restart else 81
        self.register_buffer("orders", ORDERS, persistent=False)
        self.register_buffer("places", ORDERS.argsort(1), persistent=False)
        width = units if exchange else 2 * units
        self.lstms = nn.ModuleList(
            nn.ModuleList(
                nn.LSTM(width if layer else 19, units, batch_first=True, bidirectional=True) for _ in ORDERS
            )
            for layer in range(layers)
        )
        self.mixers = nn.ModuleList(
            nn.Sequential(nn.Linear(2 * units, 2 * units), nn.ReLU(), nn.Linear(2 * units, units))
            for _ in range(layers - 1 if exchange else 0)
        )
        self.embedding = nn.Embedding(10, units) if exchange else None
        self.norm = nn.LayerNorm(units, elementwise_affine=False)
        self.hidden = nn.ModuleList(nn.Identity() for _ in range(layers if exchange else 1))
        self.probe_points = [f"hidden.{i}" for i in range(len(self.hidden))]  # each is [batch, 81, 2·units]
        self.head = nn.Sequential(nn.Linear(2 * units, head), nn.ReLU(), nn.Linear(head, 9))

    def forward(self, puzzles: Tensor) -> Tensor:
        """Predict the digit in every cell.

        Args:
            puzzles: Integers [batch, 81], with 0 for a blank.

        Returns:
            Logits [batch, 81, 9] of the digits 1 to 9.
        """
        dtype = next(self.parameters()).dtype
        digits = nn.functional.one_hot(puzzles.long(), 10).to(dtype)
        place = torch.eye(9, dtype=dtype, device=puzzles.device).repeat(9, 1).expand(len(puzzles), -1, -1)
        views = [torch.cat([digits.index_select(1, order), place], 2) for order in self.orders]
        if self.embedding is None:
            for lstms in self.lstms:
                views = self._read(lstms, views)
            return self.head(self.hidden[0](self._pool(views)))
        cells, pooled = self.embedding(puzzles.long()), digits.new_zeros(())
        for layer, (lstms, point) in enumerate(zip(self.lstms, self.hidden, strict=True)):
            if layer:
                cells = cells + self.mixers[layer - 1](pooled)
                normed = self.norm(cells)
                views = [normed.index_select(1, order) for order in self.orders]
            pooled = point(pooled + self._pool(self._read(lstms, views)))
        return self.head(pooled)

    def _read(self, lstms: nn.Module, views: list[Tensor]) -> list[Tensor]:
        return [
            lstm(view.view(-1, self.length, view.shape[2]))[0].reshape(len(view), 81, -1)
            for lstm, view in zip(lstms.children(), views, strict=True)
        ]

    def _pool(self, views: list[Tensor]) -> Tensor:
        """Put each view back in reading order, and sum them."""
        rows, columns, boxes = views
        return rows + columns.index_select(1, self.places[1]) + boxes.index_select(1, self.places[2])
