"""The equivariant network for any exact-cover problem, which reads noise and spots dead ends."""

import torch
from torch import nn

from equisolve.sudoku.networks.equivariant import LOGIT_SCALE, EquivariantSudoku


class CoverNetwork(EquivariantSudoku):
    """An `EquivariantSudoku` that guides a backtracking search, on a Sudoku of any shape or any exact cover.

    Its second head gives each candidate a number. The log of the sum of their exponentials is the log-odds
    that the state has no solution, so one candidate that sees a contradiction is enough.

    A noisy network has one more input for each candidate. In training that is noise plus a faint hint of the
    solution, and in `equisolve.sudoku.Solver` it is noise alone, which makes the network try one solution
    after another. Called as a module, and in the search, it gets no noise, and so is exactly equivariant.

    Args:
        channels: The length of each candidate's vector.
        hidden: The number of units in the layer that updates it.
        contests: The number of channels in which a constraint's candidates compete through a softmax.
        noisy: Whether it has the input for noise.
    """

    def __init__(
        self, *, channels: int = 48, hidden: int = 96, contests: int = 8, noisy: bool = False
    ) -> None:
        super().__init__(channels=channels, hidden=hidden, contests=contests)
        self.dead_end = nn.Linear(channels, 1)
        nn.init.zeros_(self.dead_end.weight)
        nn.init.constant_(self.dead_end.bias, -7 / LOGIT_SCALE)  # a few hundred candidates give low odds
        self.settings["noisy"] = self.noisy = noisy
        if noisy:
            self.from_noise = nn.Parameter(0.03 * torch.randn(channels))

    def _heads(self) -> list[nn.Linear]:
        return [self.head, self.dead_end]
