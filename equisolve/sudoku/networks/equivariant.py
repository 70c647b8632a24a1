"""A recurrent network that is exactly equivariant to every symmetry of Sudoku."""

import torch
from torch import Tensor, nn

from equisolve.sudoku.networks.base import MAX_WIDTH, SudokuModule, check_sizes
from equisolve.sudoku.networks.graph import ConstraintGraph, grid_graph

RULED_OUT = -1e4  # a logit with no probability, and no infinity to spoil a loss
LOGIT_SCALE = 3.0


class EquivariantSudoku(SudokuModule):
    """A recurrent message-passing network that is exactly equivariant to every symmetry of Sudoku.

    A candidate is one digit in one cell. A constraint is a set of candidates of which a solution takes
    exactly one: those of a cell, or those of a digit in a row, column or box. The network keeps a vector for
    each candidate that the clues leave open, and passes messages between candidates and constraints.

    No weight depends on a cell, a digit or a kind of constraint, so a symmetry only reorders the vectors.

    Hooks at the probe point "state" get those vectors after each step, as [batch, row, column, digit,
    channels], with zeros where a candidate is not open. In `equisolve.sudoku.solve_cover` they get
    [1, option, channels].

    Args:
        channels: The length of each candidate's vector.
        hidden: The number of units in the layer that updates it.
        contests: The number of channels in which a constraint's candidates compete through a softmax, as in
            belief propagation.

    Example:
        >>> EquivariantSudoku()(torch.zeros(1, 81, dtype=torch.long), steps=2).shape
        torch.Size([1, 81, 9])
    """

    noisy = False
    from_noise: Tensor  # only in a noisy `CoverNetwork`

    def __init__(self, *, channels: int = 48, hidden: int = 96, contests: int = 8) -> None:
        super().__init__(channels=channels, hidden=hidden, contests=contests)
        check_sizes(MAX_WIDTH, channels=channels, hidden=hidden, contests=contests)
        self.channels = channels
        self.bid = nn.Linear(channels, contests)
        self.from_candidates = nn.Linear(channels, channels)
        self.from_totals = nn.Linear(contests, channels, bias=False)
        self.message = nn.Linear(channels, hidden, bias=False)
        self.from_self = nn.Linear(channels, hidden)
        self.from_shares = nn.Linear(contests, hidden, bias=False)
        self.update = nn.Linear(hidden, channels)
        self.state = nn.Identity()
        self.probe_points = ["state"]
        self.head = nn.Linear(channels, 1)
        with torch.no_grad():  # for sums of a few like vectors
            self.from_candidates.weight *= 0.5
            self.message.weight *= 0.5

    def forward(self, puzzles: Tensor, steps: int = 32) -> Tensor:
        """Predict the digit in every cell, starting from an empty memory.

        Args:
            puzzles: Integers [batch, 81], with 0 for a blank.
            steps: The number of message-passing steps.

        Returns:
            Logits [batch, 81, 9] of the digits 1 to 9, after the last step.
        """
        return self.advance(puzzles, None, steps)[0][-1]

    def advance(self, puzzles: Tensor, memory: Tensor | None, steps: int) -> tuple[Tensor, Tensor]:
        """Run further message-passing steps from a given memory.

        Args:
            puzzles: Integers [batch, 81], with 0 for a blank.
            memory: The candidates' vectors [batch, 9, 9, 9, channels], indexed by row, column and digit. Pass
                None or zeros to start afresh.
            steps: The number of steps.

        Returns:
            The logits [steps, batch, 81, 9] after each step, and the new memory.
        """
        clues = nn.functional.one_hot(puzzles.long(), 10)[..., 1:].flatten(1)  # [batch, 729]
        graph = grid_graph(clues)
        if memory is None:
            h = self.head.weight.new_zeros(len(graph.places), self.channels)
        else:
            h = graph.gather(memory)
        outputs, h = self._unrolled(graph, h, steps)
        logits = graph.scatter(outputs[..., 0], RULED_OUT).view(-1, 729, steps)
        logits = logits.masked_fill(clues[..., None] > 0, 0)
        return logits.permute(2, 0, 1).unflatten(2, (81, 9)), graph.scatter(h)

    def _heads(self) -> list[nn.Linear]:
        return [self.head]

    def _unrolled(
        self, graph: ConstraintGraph, h: Tensor, steps: int, noise: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        """The outputs [candidates, steps, heads] and the last vectors, given noise [steps, candidates]."""
        outputs = []
        for step in range(steps):
            h = self._step(graph, h if noise is None else h.addcmul(noise[step, :, None], self.from_noise))
            if self.state._forward_hooks or self.state._forward_pre_hooks:
                h = graph.gather(self.state(graph.scatter(h)))
            outputs.append(torch.cat([head(h) for head in self._heads()], 1))
        return LOGIT_SCALE * torch.stack(outputs, 1), h

    def _step(self, graph: ConstraintGraph, h: Tensor) -> Tensor:
        bids = (2 * self.bid(h)).clamp(-15, 15).exp()  # [candidates, contests]
        totals = graph.pool(bids)  # [constraints, contests]
        shares = bids * graph.spread(1 / totals)
        heard = _add_(self.from_candidates(graph.pool(h)), self.from_totals, 0.5 * totals.log()).relu_()
        hidden = _add_(self.from_self(h), self.message, graph.spread(heard))
        hidden = _add_(hidden, self.from_shares, shares).relu_()
        return nn.functional.layer_norm(h + self.update(hidden), (self.channels,))


def _add_(total: Tensor, layer: nn.Linear, x: Tensor) -> Tensor:
    """``total += layer(x)`` in one pass over memory."""
    return total.addmm_(x.to(total.dtype), layer.weight.T.to(total.dtype))
