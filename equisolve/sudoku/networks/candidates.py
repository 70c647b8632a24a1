"""A batch of puzzles as one sparse graph of candidates and constraints.

Candidate 81·row + 9·column + digit − 1 says "this digit goes here". It lies in four of the 324 constraints:
its cell, and its digit in its row, its column and its box. A solution takes one candidate from each
constraint. A clue settles its four, and rules out their other candidates, which leaves about a third.
"""

import torch
from torch import Tensor, nn

from equisolve.sudoku.networks.graph import ConstraintGraph

_ROW, _COLUMN, _DIGIT = torch.cartesian_prod(*[torch.arange(9)] * 3).T
_BOX = _ROW // 3 * 3 + _COLUMN // 3
CONSTRAINTS = torch.stack(
    [9 * _ROW + _COLUMN, 81 + 9 * _ROW + _DIGIT, 162 + 9 * _COLUMN + _DIGIT, 243 + 9 * _BOX + _DIGIT], 1
)


class Candidates(ConstraintGraph):
    """The open candidates of all the puzzles in one list, and their open constraints in another."""

    def __init__(self, puzzles: Tensor) -> None:
        constraints, self.batch = CONSTRAINTS.to(puzzles.device), len(puzzles)
        self.clues = nn.functional.one_hot(puzzles.long(), 10)[..., 1:].flatten(1)  # [batch, 729]
        settled = self.clues.new_zeros(self.batch, 324)
        settled.index_add_(1, constraints.flatten(), self.clues.repeat_interleave(4, 1))
        puzzle, candidate = (settled[:, constraints].sum(2) == 0).nonzero().T
        self.places = 729 * puzzle + candidate
        keys = (324 * puzzle[:, None] + constraints[candidate]).flatten()
        _, numbers, sizes = keys.unique(return_inverse=True, return_counts=True)
        starts = 4 * torch.arange(len(puzzle) + 1, device=puzzles.device)
        super().__init__(
            starts, numbers, nn.functional.pad(sizes.cumsum(0), (1, 0)), numbers.argsort(stable=True) // 4
        )

    def gather(self, dense: Tensor) -> Tensor:
        """The open candidates' rows of a tensor [batch, 9, 9, 9, channels]."""
        return dense.flatten(0, 3).index_select(0, self.places)

    def scatter(self, x: Tensor, fill: float = 0.0) -> Tensor:
        """Undo `gather`, with ``fill`` for the candidates that are not open."""
        dense = x.new_full((729 * self.batch, x.shape[1]), fill).index_copy_(0, self.places, x)
        return dense.view(self.batch, 9, 9, 9, x.shape[1])
