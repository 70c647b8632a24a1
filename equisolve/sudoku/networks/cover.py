"""The equivariant network for any exact-cover problem, with a head that spots dead ends."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.sudoku.networks.equivariant import LOGIT_SCALE, EquivariantSudoku
from equisolve.sudoku.networks.graph import ConstraintGraph

if TYPE_CHECKING:
    from equisolve.sudoku.board.cover import Links


class CoverNetwork(EquivariantSudoku):
    """An `EquivariantSudoku` that guides a backtracking search, on a Sudoku of any shape or any exact cover.

    Its second head gives each candidate a number. The log of the sum of their exponentials is the log-odds
    that the state has no solution, so one candidate that sees a contradiction is enough.

    Args:
        channels: The length of each candidate's vector.
        hidden: The number of units in the layer that updates it.
        contests: The number of channels in which a constraint's candidates compete through a softmax.
    """

    architecture = "sudoku-cover"

    def __init__(self, *, channels: int = 48, hidden: int = 96, contests: int = 8) -> None:
        super().__init__(channels=channels, hidden=hidden, contests=contests)
        self.dead_end = nn.Linear(channels, 1)
        nn.init.zeros_(self.dead_end.weight)
        nn.init.constant_(self.dead_end.bias, -7 / LOGIT_SCALE)  # a few hundred candidates give low odds

    def _unrolled(self, graph: ConstraintGraph, h: Tensor, steps: int) -> tuple[Tensor, Tensor, Tensor]:
        """Both heads' outputs [candidates, steps], and the last vectors."""
        logits, doubts = [], []
        for _ in range(steps):
            h = self._step(graph, h)
            logits.append(self.head(h))
            doubts.append(self.dead_end(h))
        return LOGIT_SCALE * torch.cat(logits, 1).float(), LOGIT_SCALE * torch.cat(doubts, 1).float(), h


def joined_graph(problems: Sequence["Links"], device: torch.device) -> ConstraintGraph:
    """Return one graph that holds several problems side by side."""
    arrays = []
    for starts, rows, others in ((0, 1, 2), (2, 3, 0)):
        sizes = np.concatenate([np.diff(links[starts]) for links in problems])
        offsets = np.cumsum([0, *(len(links[others]) - 1 for links in problems[:-1])])
        shifted = [links[rows] + offset for links, offset in zip(problems, offsets, strict=True)]
        arrays += [np.append(0, sizes.cumsum()), np.concatenate(shifted)]
    return ConstraintGraph(*(torch.from_numpy(array).to(device, torch.long) for array in arrays))
