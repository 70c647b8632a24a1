"""Losses. A loss is any module called as ``loss(logits, values, batch)`` that returns one number."""

from torch import Tensor, nn

from equisolve.cayley import Batch


class PolicyLoss(nn.Module):
    """Cross-entropy on the move, plus the squared error of the value against the walk's depth.

    Args:
        value_weight: Weight of the squared error. It is left out for a network without a value.
    """

    def __init__(self, value_weight: float = 0.02) -> None:
        super().__init__()
        self.value_weight = value_weight

    def forward(self, logits: Tensor, values: Tensor | None, batch: Batch) -> Tensor:
        loss = nn.functional.cross_entropy(logits, batch.moves)
        if values is None:
            return loss
        return loss + self.value_weight * nn.functional.mse_loss(values, batch.depths.to(values.dtype))
