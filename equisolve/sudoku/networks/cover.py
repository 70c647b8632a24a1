"""The equivariant network for any exact-cover problem, with a head that spots dead ends."""

from torch import nn

from equisolve.sudoku.networks.equivariant import LOGIT_SCALE, EquivariantSudoku


class CoverNetwork(EquivariantSudoku):
    """An `EquivariantSudoku` that guides a backtracking search, on a Sudoku of any shape or any exact cover.

    Its second head gives each candidate a number. The log of the sum of their exponentials is the log-odds
    that the state has no solution, so one candidate that sees a contradiction is enough.

    Args:
        channels: The length of each candidate's vector.
        hidden: The number of units in the layer that updates it.
        contests: The number of channels in which a constraint's candidates compete through a softmax.
    """

    def __init__(self, *, channels: int = 48, hidden: int = 96, contests: int = 8) -> None:
        super().__init__(channels=channels, hidden=hidden, contests=contests)
        self.dead_end = nn.Linear(channels, 1)
        nn.init.zeros_(self.dead_end.weight)
        nn.init.constant_(self.dead_end.bias, -7 / LOGIT_SCALE)  # a few hundred candidates give low odds

    def _heads(self) -> list[nn.Linear]:
        return [self.head, self.dead_end]
