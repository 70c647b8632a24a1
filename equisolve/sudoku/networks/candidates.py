"""A batch of puzzles as one sparse graph of candidates and constraints.

Candidate 81·row + 9·column + digit − 1 says "this digit goes here". It lies in four of the 324 constraints:
its cell, and its digit in its row, its column and its box. A solution takes one candidate from each
constraint. A clue settles its four, and rules out their other candidates, which leaves about a third.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

_ROW, _COLUMN, _DIGIT = torch.cartesian_prod(*[torch.arange(9)] * 3).T
_BOX = _ROW // 3 * 3 + _COLUMN // 3
CONSTRAINTS = torch.stack(
    [9 * _ROW + _COLUMN, 81 + 9 * _ROW + _DIGIT, 162 + 9 * _COLUMN + _DIGIT, 243 + 9 * _BOX + _DIGIT], 1
)


WITHOUT_BAGS = ("mps",)  # devices that lack embedding_bag in a torch that we support


class Candidates:
    """The open candidates of all the puzzles in one list, and their open constraints in another."""

    def __init__(self, puzzles: Tensor) -> None:
        constraints, self.batch = CONSTRAINTS.to(puzzles.device), len(puzzles)
        self.clues = nn.functional.one_hot(puzzles.long(), 10)[..., 1:].flatten(1)  # [batch, 729]
        settled = self.clues.new_zeros(self.batch, 324)
        settled.index_add_(1, constraints.flatten(), self.clues.repeat_interleave(4, 1))
        puzzle, candidate = (settled[:, constraints].sum(2) == 0).nonzero().T
        self.places = 729 * puzzle + candidate
        keys = (324 * puzzle[:, None] + constraints[candidate]).flatten()
        _, self._constraints, sizes = keys.unique(return_inverse=True, return_counts=True)
        self._members, self._member_starts = (
            self._constraints.argsort(stable=True) // 4,
            sizes.cumsum(0) - sizes,
        )
        self._constraint_starts = 4 * torch.arange(len(puzzle), device=puzzles.device)

    def pool(self, x: Tensor) -> Tensor:
        """For each constraint, the sum over its candidates."""
        return _LinearMap.apply(x, self._pool, self._spread)

    def spread(self, x: Tensor) -> Tensor:
        """For each candidate, the sum over its four constraints."""
        return _LinearMap.apply(x, self._spread, self._pool)

    def gather(self, dense: Tensor) -> Tensor:
        """The open candidates' rows of a tensor [batch, 9, 9, 9, channels]."""
        return dense.flatten(0, 3).index_select(0, self.places)

    def scatter(self, x: Tensor, fill: float = 0.0) -> Tensor:
        """Undo `gather`, with ``fill`` for the candidates that are not open."""
        dense = x.new_full((729 * self.batch, x.shape[1]), fill).index_copy_(0, self.places, x)
        return dense.view(self.batch, 9, 9, 9, x.shape[1])

    def _pool(self, x: Tensor) -> Tensor:
        if x.device.type in WITHOUT_BAGS:
            sums = x.new_zeros(len(self._member_starts), x.shape[1])
            return sums.index_add_(0, self._constraints, x.repeat_interleave(4, 0))
        return nn.functional.embedding_bag(self._members, x, self._member_starts, mode="sum")

    def _spread(self, x: Tensor) -> Tensor:
        if x.device.type in WITHOUT_BAGS:
            return x.index_select(0, self._constraints).unflatten(0, (-1, 4)).sum(1)
        return nn.functional.embedding_bag(self._constraints, x, self._constraint_starts, mode="sum")


class _LinearMap(torch.autograd.Function):
    """The gradient of a linear map is its transpose. The backward pass of embedding_bag would sort first."""

    @staticmethod
    def forward(
        context: Any, x: Tensor, apply: Callable[[Tensor], Tensor], transpose: Callable[[Tensor], Tensor]
    ) -> Tensor:
        context.maps = transpose, apply
        return apply(x.detach().contiguous())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _LinearMap.apply(gradient, *context.maps), None, None
