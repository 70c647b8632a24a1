"""Layers on features [batch, points, channels], where a group permutes the points in any way.

The points may be a puzzle's stickers, pieces or moves, or the group's own elements. Functions of each point's
channels alone, such as an activation, ``nn.LayerNorm`` or ``nn.Linear``, are equivariant as they are.
"""

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.errors import InputError
from equisolve.symmetry import Action

MAX_ENTRIES = 2**28  # of the matrix that a layer builds from its shared weights


def pair_orbits(rows: Action, columns: Action) -> Tensor:
    """Number the orbits of the pairs (row, column), in a table [rows, columns]."""
    if not np.array_equal(rows.group.table, columns.group.table):
        raise InputError("the inputs and the outputs must share one group")
    least = np.arange(rows.size * columns.size).reshape(rows.size, columns.size)
    for first, second in zip(rows.permutations, columns.permutations, strict=True):
        np.minimum(least, first[:, None].astype(int) * columns.size + second, out=least)
    return torch.from_numpy(np.unique(least, return_inverse=True)[1].reshape(least.shape))


class ActionLinear(nn.Module):
    """The general equivariant affine map between features over two sets of permuted points.

    It computes ``y[o] = Σᵢ W[orbit of (o, i)] x[i] + b[orbit of o]``, so there is one channel-mixing matrix
    for each orbit of pairs of points. Between two regular actions it can do what `GroupLinear` does, more
    slowly.

    Args:
        inputs: How the group permutes the input's points.
        outputs: How it permutes the output's points. With `Action.trivial`, the output is invariant.
        in_channels: The number of channels at each input point.
        out_channels: The number of channels at each output point.

    Example:
        >>> corners = Action.from_generators([[1, 2, 3, 0], [0, 3, 2, 1]])  # of a square
        >>> layer = ActionLinear(corners, corners, 5, 7)
        >>> layer(torch.zeros(2, 4, 5)).shape, len(layer.weight)  # same, neighbouring and opposite corners
        (torch.Size([2, 4, 7]), 3)
    """

    index: Tensor
    orbits: Tensor

    def __init__(self, inputs: Action, outputs: Action, in_channels: int, out_channels: int) -> None:
        super().__init__()
        if min(in_channels, out_channels) < 1:
            raise InputError(f"a layer needs at least one channel, not {in_channels} → {out_channels}")
        if (entries := inputs.size * outputs.size * in_channels * out_channels) > MAX_ENTRIES:
            raise InputError(
                f"the layer's matrix would have {entries:,} entries; the limit is {MAX_ENTRIES:,}"
            )
        self.in_channels, self.out_channels = in_channels, out_channels
        self.register_buffer("index", pair_orbits(outputs, inputs))
        self.register_buffer("orbits", torch.tensor(outputs.orbits))
        weight = torch.randn(int(self.index.max()) + 1, out_channels, in_channels)
        self.weight = nn.Parameter(weight / (inputs.size * in_channels) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(len(outputs.representatives), out_channels))

    def expanded(self) -> Tensor:
        """Return the ordinary weight matrix that this layer applies, of shape [outputs·out, inputs·in]."""
        blocks = nn.functional.embedding(self.index, self.weight.flatten(1)).unflatten(
            2, self.weight.shape[1:]
        )
        return blocks.transpose(1, 2).flatten(2).flatten(0, 1)

    def forward(self, x: Tensor) -> Tensor:
        """Map features [batch, input points, in_channels] to [batch, output points, out_channels]."""
        check_shape(x, self.index.shape[1], self.in_channels)
        bias = nn.functional.embedding(self.orbits, self.bias)
        return nn.functional.linear(x.flatten(1), self.expanded(), bias.flatten()).unflatten(1, bias.shape)


class ActionAttention(nn.Module):
    """Multi-head self-attention over permuted points, such as a puzzle's pieces or stickers.

    Plain attention is equivariant to every permutation, so it cannot tell a neighbour from a distant point.
    Each head here adds a learned score for each orbit of pairs of points, which keeps just the group's
    symmetry.

    Args:
        action: How the group permutes the points.
        channels: The number of channels at each point, in the input and the output.
        heads: The number of heads, which must divide ``channels``.

    Example:
        >>> corners = Action.from_generators([[1, 2, 3, 0]])
        >>> ActionAttention(corners, channels=8, heads=2)(torch.zeros(3, 4, 8)).shape
        torch.Size([3, 4, 8])
    """

    index: Tensor

    def __init__(self, action: Action, channels: int, heads: int = 4) -> None:
        super().__init__()
        if min(channels, heads) < 1 or channels % heads:
            raise InputError(f"{heads} heads cannot share {channels} channels equally")
        self.channels, self.heads = channels, heads
        self.register_buffer("index", pair_orbits(action, action))
        self.scores = nn.Parameter(torch.randn(int(self.index.max()) + 1, heads))
        self.project, self.merge = nn.Linear(channels, 3 * channels), nn.Linear(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        """Map features [batch, points, channels] to features of the same shape."""
        check_shape(x, len(self.index), self.channels)
        queries, keys, values = self.project(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        scores = nn.functional.embedding(self.index, self.scores).permute(2, 0, 1).to(queries.dtype)
        mixed = nn.functional.scaled_dot_product_attention(queries, keys, values, scores)
        return self.merge(mixed.transpose(1, 2).flatten(2))  # [batch, points, heads × channels of a head]


def check_shape(x: Tensor, points: int, channels: int) -> None:
    if x.shape[1:] != (points, channels):
        raise InputError(f"expected [batch, {points}, {channels}], got {list(x.shape)}")
