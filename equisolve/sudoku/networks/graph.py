"""Open candidates and the constraints that they lie in, as one sparse graph for a whole batch.

In a 9×9, candidate 81·row + 9·column + digit − 1 says "this digit goes here". It lies in four of the 324
constraints: its cell, and its digit in its row, its column and its box. A solution takes one candidate from
each constraint. A clue settles its four, and rules out their other candidates, which leaves about a third.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.cayley.engine import upload
from equisolve.sudoku.board.cover import Links
from equisolve.sudoku.board.shapes import CLASSIC

_CONSTRAINTS = torch.from_numpy(CLASSIC._links.items).long().view(729, 4)

Lists = tuple[Tensor, Tensor]
"""Lists joined end to end, and the offsets at which they start and the last one ends."""


class ConstraintGraph(NamedTuple):
    """A sparse graph.

    Attributes:
        constraints: Those of each candidate.
        members: The candidates of each constraint.
        places: Where each candidate lies in a flattened dense array.
        axes: That array's shape.
    """

    constraints: Lists
    members: Lists
    places: Tensor
    axes: tuple[int, ...]

    def pool(self, x: Tensor) -> Tensor:
        """For each constraint, the sum over its candidates."""
        return _Sums.apply(x, self.members, self.constraints)

    def spread(self, x: Tensor) -> Tensor:
        """For each candidate, the sum over its constraints."""
        return _Sums.apply(x, self.constraints, self.members)

    def gather(self, dense: Tensor) -> Tensor:
        """The candidates' rows of a tensor [*axes, channels]."""
        return dense.flatten(0, -2).index_select(0, self.places)

    def scatter(self, x: Tensor, fill: float = 0.0) -> Tensor:
        """Undo `gather`, with ``fill`` for the candidates that are not open."""
        dense = x.new_full((math.prod(self.axes), x.shape[1]), fill).index_copy_(0, self.places, x)
        return dense.unflatten(0, self.axes)


def grid_graph(clues: Tensor) -> ConstraintGraph:
    """The graph of 9×9 puzzles, from a 1 for each candidate [batch, 729] that is a clue."""
    constraints, settled = _CONSTRAINTS.to(clues.device), clues.new_zeros(len(clues), 324)
    settled.index_add_(1, constraints.flatten(), clues.repeat_interleave(4, 1))
    puzzle, candidate = (settled[:, constraints].sum(2) == 0).nonzero().T
    keys = (324 * puzzle[:, None] + constraints[candidate]).flatten()
    _, numbers, sizes = keys.unique(return_inverse=True, return_counts=True)
    starts = 4 * torch.arange(len(puzzle) + 1, device=clues.device)
    members = numbers.argsort(stable=True) // 4, nn.functional.pad(sizes.cumsum(0), (1, 0))
    return ConstraintGraph((numbers, starts), members, 729 * puzzle + candidate, (len(clues), 9, 9, 9))


def joined_graph(problems: Sequence[Links], device: torch.device) -> ConstraintGraph:
    """One graph that holds several exact-cover problems side by side."""
    arrays = []
    for starts, rows, others in ((0, 1, 2), (2, 3, 0)):
        sizes = np.concatenate([np.diff(links[starts]) for links in problems])
        offsets = np.cumsum([0, *(len(links[others]) - 1 for links in problems[:-1])])
        shifted = [links[rows] + offset for links, offset in zip(problems, offsets, strict=True)]
        arrays += [np.concatenate(shifted), np.append(0, sizes.cumsum())]
    items, firsts, members, member_firsts = (upload(array, device).long() for array in arrays)
    places = torch.arange(len(firsts) - 1, device=device)
    return ConstraintGraph((items, firsts), (members, member_firsts), places, (1, len(places)))


class _Sums(torch.autograd.Function):
    """The gradient of a linear map is its transpose. The backward pass of embedding_bag would sort first."""

    @staticmethod
    def forward(context: Any, x: Tensor, lists: Lists, transposed: Lists) -> Tensor:
        context.reverse = transposed, lists
        rows, starts = lists
        x = x.detach().contiguous()
        return nn.functional.embedding_bag(rows, x, starts, mode="sum", include_last_offset=True)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _Sums.apply(gradient, *context.reverse), None, None
