"""Sums along the links between candidates and the constraints that they lie in."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

WITHOUT_BAGS = ("mps",)  # devices that lack embedding_bag in a torch that we support


class ConstraintGraph:
    """A sparse graph, given as each candidate's constraints and each constraint's candidates.

    Each list is flat, and comes with the offsets at which its parts start, and its length.
    """

    def __init__(self, starts: Tensor, constraints: Tensor, member_starts: Tensor, members: Tensor) -> None:
        self._constraints, self._members = (constraints, starts), (members, member_starts)

    def pool(self, x: Tensor) -> Tensor:
        """For each constraint, the sum over its candidates."""
        return _LinearMap.apply(x, self._pool, self._spread)

    def spread(self, x: Tensor) -> Tensor:
        """For each candidate, the sum over its constraints."""
        return _LinearMap.apply(x, self._spread, self._pool)

    def _pool(self, x: Tensor) -> Tensor:
        return _sums(x, *self._members)

    def _spread(self, x: Tensor) -> Tensor:
        return _sums(x, *self._constraints)


def _sums(x: Tensor, rows: Tensor, starts: Tensor) -> Tensor:
    if x.device.type in WITHOUT_BAGS:
        parts = torch.repeat_interleave(starts.diff())
        return x.new_zeros(len(starts) - 1, x.shape[1]).index_add_(0, parts, x.index_select(0, rows))
    return nn.functional.embedding_bag(rows, x, starts, mode="sum", include_last_offset=True)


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
