"""Losses. A loss is any module called as ``loss(logits, values, batch)`` that returns one number."""

from torch import Tensor, nn

from equisolve.cayley import Batch


class PolicyLoss(nn.Module):
    """The policy's cross-entropy, plus the mean squared error of the value against the walk's depth.

    Args:
        value_weight: The weight of the squared error. That term is left out for a network without a value.

    Example:
        >>> import torch
        >>> batch = Batch(torch.zeros(1, 20), torch.tensor([0]), torch.tensor([3]))
        >>> PolicyLoss()(torch.zeros(1, 12), None, batch)  # a uniform policy scores log 12
        tensor(2.4849)
    """

    def __init__(self, value_weight: float = 0.02) -> None:
        super().__init__()
        self.value_weight = value_weight

    def forward(self, logits: Tensor, values: Tensor | None, batch: Batch) -> Tensor:
        """Return the mean loss over a batch, as a scalar.

        Args:
            logits: The move logits [batch, moves].
            values: The estimated distances to the goal [batch], or None.
            batch: The labelled states, whose ``moves`` and ``depths`` are the targets.
        """
        loss = nn.functional.cross_entropy(logits, batch.moves)
        if values is None:
            return loss
        return loss + self.value_weight * nn.functional.mse_loss(values, batch.depths.to(values.dtype))
