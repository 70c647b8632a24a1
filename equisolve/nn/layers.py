"""Layers whose hidden units are copies of a group's regular representation.

Activations have shape [batch, group, channel], and u moves unit g to unit ug. In memory the batch index
runs fastest, which `convolution` needs; a tensor with other strides works too, at the cost of a copy.
Everything that gives the weights their meaning is a buffer, so it travels with a state dict.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Literal, get_args

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.errors import InputError
from equisolve.nn.actions import check_shape
from equisolve.nn.convolution import convolve
from equisolve.symmetry import Action, FourierBasis, Group
from equisolve.symmetry.regular import PRODUCTS

Activation = Literal["relu", "silu"]


class Lift(nn.Module):
    """Lifts inputs that a group permutes to hidden activations, with one channel for each orbit.

    It computes ``h[g, o] = x[g·r]``, where r is the representative of orbit o. It has no parameters.

    Args:
        action: How the group permutes the input's points.

    Attributes:
        channels: The number of output channels, which is the number of orbits.

    Example:
        >>> lift = Lift(Action.from_generators([[2, 1, 0]]))
        >>> lift(torch.tensor([[10, 20, 30]])).tolist()
        [[[10, 20], [30, 20]]]
    """

    index: Tensor

    def __init__(self, action: Action) -> None:
        super().__init__()
        self.channels = len(action.representatives)
        self.register_buffer("index", torch.tensor(action.permutations[:, action.representatives]))

    def forward(self, x: Tensor) -> Tensor:
        """Map inputs [batch, points] to activations [batch, group, orbits]."""
        return x.T.index_select(0, self.index.flatten()).unflatten(0, self.index.shape).permute(2, 0, 1)


class IrrepBlocks(nn.Parameter):
    """A stack of matrices [irreps, rows, columns]. Its type tells an optimiser to treat each as a layer."""

    def __reduce_ex__(self, protocol: Any) -> Any:
        return IrrepBlocks, (self.data, self.requires_grad)


class GroupLinear(nn.Module):
    """An equivariant linear layer: the group convolution ``y[g] = Σₖ K[k] h[gk] + b``.

    The parameters are the Fourier coefficients of the kernel K, one (d·out)×(d·in) matrix for each
    irreducible representation (irrep) of dimension d. For a group of order n, a sample costs Σd³
    multiplications for each pair of channels, where the expanded matrix would cost n². The backward pass
    cannot itself be differentiated, so use `reference` for second derivatives.

    Args:
        basis: The group's Fourier basis.
        in_channels: The number of input channels. A channel has one unit for each group element.
        out_channels: The number of output channels.
        activation: "relu" or "silu" to apply to the output, or None for a linear layer.

    Example:
        >>> from equisolve.symmetry import fourier_basis, octahedral_group
        >>> layer = GroupLinear(fourier_basis(octahedral_group()), 5, 7)
        >>> layer(torch.zeros(2, 24, 5)).shape
        torch.Size([2, 24, 7])
        >>> sum(p.numel() for p in layer.weights) == 24 * 5 * 7
        True
    """

    fourier: Tensor
    fourier_residual: Tensor

    def __init__(
        self,
        basis: FourierBasis,
        in_channels: int,
        out_channels: int,
        *,
        activation: Activation | None = None,
    ) -> None:
        super().__init__()
        if min(in_channels, out_channels) < 1:
            raise InputError(f"a layer needs at least one channel, not {in_channels} → {out_channels}")
        if activation not in (None, *get_args(Activation)):
            raise InputError(f"unknown activation {activation!r}; choose relu or silu")
        self.in_channels, self.out_channels, self.activation = in_channels, out_channels, activation
        kinds = Counter(basis.kinds)
        self.copies = [d // field for d, field in kinds]
        self.weights = nn.ParameterList(
            IrrepBlocks(torch.empty(count, d // field * out_channels, d * in_channels))
            for (d, field), count in kinds.items()
        )
        self.bias = nn.Parameter(torch.empty(out_channels))
        GroupLinear.reset_parameters(self)
        # Two float32 terms: every device can hold them, and after .double() their sum is exact to 1e-15.
        exact = torch.from_numpy(basis.matrix).contiguous()
        self.register_buffer("fourier", exact.float())
        self.register_buffer("fourier_residual", (exact - exact.float()).float())

    @torch.no_grad()
    def reset_parameters(self) -> None:
        """Draw the weights from a normal distribution with variance 1 / fan-in, and zero the bias."""
        for stack in self.weights:
            stack.normal_().div_(stack.shape[2] ** 0.5)
        self.bias.zero_()

    def forward(self, h: Tensor) -> Tensor:
        """Map activations [batch, group, in_channels] to [batch, group, out_channels]."""
        check_shape(h, len(self.fourier), self.in_channels)
        fourier = self.fourier + self.fourier_residual if self.bias.dtype == torch.float64 else self.fourier
        relu = self.activation == "relu"
        out = convolve(h.permute(1, 2, 0), fourier, self.bias, self.blocks(), self.copies, relu=relu)
        if self.activation == "silu":
            out = nn.functional.silu(out, inplace=not out.requires_grad)
        return out.permute(2, 0, 1)

    def blocks(self) -> list[Tensor]:
        """Return the weight matrices, as one stack [irreps, d·out, d·in] for each kind of irrep.

        For an irrep of complex or quaternionic type only the first rows are parameters, and the other rows
        are derived from them here.
        """
        blocks = []
        for stack, copies in zip(self.weights, self.copies, strict=True):
            if (field := stack.shape[2] // (copies * self.in_channels)) > 1:
                products, parts = _products(field, stack.dtype, stack.device), stack.unflatten(2, (field, -1))
                stack = torch.einsum("acb,nocj->naobj", products, parts).flatten(3).flatten(1, 2)
            blocks.append(stack)
        return blocks

    def expanded(self) -> Tensor:
        """Return the ordinary weight matrix that this layer applies, of shape [group·out, group·in]."""
        fourier = self.fourier + self.fourier_residual
        order, row, terms = len(fourier), 0, []
        for stack, copies in zip(self.blocks(), self.copies, strict=True):
            count, d = len(stack), stack.shape[1] // self.out_channels
            rho = fourier[row : row + count * copies * d].view(count, copies, d, order)
            pairs = torch.einsum("nijg,nikh->njkgh", rho, rho)
            blocks = stack.view(count, d, self.out_channels, d, self.in_channels)
            terms.append(torch.einsum("njkgh,njokc->gohc", pairs, blocks))
            row += count * copies * d
        return torch.stack(terms).sum(0).reshape(order * self.out_channels, order * self.in_channels)

    def reference(self, h: Tensor) -> Tensor:
        """Compute the same function as `forward` through `expanded`, slowly but with plain autograd."""
        out = (h.flatten(1) @ self.expanded().T).unflatten(1, (-1, self.out_channels)) + self.bias
        return getattr(nn.functional, self.activation)(out) if self.activation else out

    def extra_repr(self) -> str:
        """Describe the channels, the group's order and the activation when the module is printed."""
        return f"{self.in_channels} → {self.out_channels}, order={len(self.fourier)}, {self.activation}"


@cache
def _products(field: int, dtype: torch.dtype, device: torch.device) -> Tensor:
    with torch.inference_mode(False):
        return torch.from_numpy(PRODUCTS[:field, :field, :field]).to(device, dtype, copy=True)


class Readout(nn.Module):
    """An equivariant linear map from hidden activations to outputs that the group permutes.

    For a group of order n it computes ``y[m] = Σ_g K[g⁻¹·m] · h[g] / √n + b[orbit of m]``. With the trivial
    action this pools over the group, and the output is invariant.

    Args:
        action: How the group permutes the output's points.
        channels: The number of input channels.

    Example:
        >>> readout = Readout(Action.from_generators([[2, 1, 0]]), channels=4)
        >>> readout(torch.zeros(5, 2, 4)).shape
        torch.Size([5, 3])
    """

    index: Tensor
    orbits: Tensor

    def __init__(self, action: Action, channels: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(action.size, channels) * 0.1 / channels**0.5)
        self.bias = nn.Parameter(torch.zeros(len(action.representatives)))
        self.register_buffer("index", torch.tensor(action.permutations[action.group.inverse].T.copy()))
        self.register_buffer("orbits", torch.tensor(action.orbits))

    def forward(self, h: Tensor) -> Tensor:
        """Map activations [batch, group, channels] to outputs [batch, points]."""
        return read_out([self], h)


def read_out(heads: Sequence[Readout], h: Tensor) -> Tensor:
    """Return the outputs of some heads side by side, from one product with the activations."""
    # Unlike indexing, an embedding sums its gradient in a fixed order, so that runs repeat exactly.
    matrix = torch.cat([nn.functional.embedding(head.index, head.weight) for head in heads])
    bias = torch.cat([head.bias.index_select(0, head.orbits) for head in heads])
    matrix, h = matrix.flatten(1) / h.shape[1] ** 0.5, h.permute(1, 2, 0).flatten(0, 1)
    if torch.is_grad_enabled() or h.dtype == matrix.dtype:
        return (matrix @ h).T + bias
    with torch.autocast(h.device.type, enabled=False):  # in bfloat16, values near 20 would be 0.125 apart
        return (matrix @ h.to(matrix.dtype)).T + bias


def stored_basis(state: Mapping[str, Tensor]) -> tuple[FourierBasis, list[int]]:
    """The basis in a network's state dict, and the widths of its ``layers``."""
    group = Group(state["group_table"].long().numpy())
    matrix = state["layers.0.fourier"].double() + state["layers.0.fourier_residual"].double()
    layers = sum(name.startswith("layers.") and name.endswith(".bias") for name in state)
    widths = [len(state[f"layers.{i}.bias"]) for i in range(layers)]
    fields = tuple(state["irrep_fields"].tolist()) if "irrep_fields" in state else ()
    return FourierBasis(group, tuple(state["irrep_dims"].tolist()), matrix.numpy(), fields), widths


def basis_tables(basis: FourierBasis) -> dict[str, np.ndarray]:
    """What a network keeps as buffers, beside its layers' own, so that `stored_basis` can read them."""
    tables = {"group_table": basis.group.table, "irrep_dims": np.array(basis.dims)}
    return tables | ({"irrep_fields": np.array(basis.fields)} if basis.fields else {})
