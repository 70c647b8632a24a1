"""From integer states to the numbers of the one-hot inputs that are on."""

import numpy as np
import torch
from torch import Tensor, nn


def stored(array: np.ndarray) -> Tensor:
    """Convert an index table to int32 for a buffer. DDP cannot broadcast 16-bit integers."""
    return torch.tensor(array, dtype=torch.int32).contiguous()


def single_inputs(encoding: Tensor, states: Tensor) -> Tensor:
    """Return the indices [k, batch] of the one-hot inputs that states [batch, slots] turn on."""
    return encoding.flatten(0, 1).T.long()[:, _rows(states, encoding.shape[1])].flatten(0, 1)


class PairInputs(nn.Module):
    """[batch, slots] → [pairs of slots, batch]: the input that is on for each pair.

    Args:
        encoding: [slot, value, 1]: the slot's own input, or −1 for a value that it never holds.
        table: ``table[k, i, j]`` is on when the k-th pair of slots, in the order of `numpy.triu_indices`,
            have the i-th and the j-th smallest of their own inputs.
        slots: [2, pairs]: the pairs, in place of all.
    """

    table: Tensor
    ranks: Tensor
    slots: Tensor

    def __init__(self, encoding: np.ndarray, table: np.ndarray, slots: np.ndarray | None = None) -> None:
        super().__init__()
        ranks = [np.searchsorted(np.unique(row[row >= 0]), row) for row in encoding[..., 0]]
        self.register_buffer("table", stored(table))
        self.register_buffer("ranks", torch.tensor(np.array(ranks)).int(), persistent=False)
        listed = torch.triu_indices(len(ranks), len(ranks), 1) if slots is None else torch.tensor(slots)
        self.register_buffer("slots", listed.int().contiguous(), persistent=slots is not None)

    def forward(self, states: Tensor) -> Tensor:
        count, size, _ = self.table.shape
        ranks = self.ranks.flatten()[_rows(states, self.ranks.shape[1])]
        index = (ranks * size).index_select(0, self.slots[0]).add_(ranks.index_select(0, self.slots[1]))
        index += torch.arange(0, count * size**2, size**2, device=states.device, dtype=torch.int32)[:, None]
        return self.table.flatten().index_select(0, index.flatten()).view(index.shape).long()


def _rows(states: Tensor, values: int) -> Tensor:
    return states.T.long() + torch.arange(0, values * states.shape[1], values, device=states.device)[:, None]
