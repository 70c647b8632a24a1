"""A network with one invariant output."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from equisolve.errors import InputError
from equisolve.nn.inputs import stored
from equisolve.nn.layers import GroupLinear, Lift, Readout, basis_tables, stored_basis
from equisolve.symmetry import Action, FourierBasis, fourier_basis


class ValueNetwork(nn.Module):
    """An invariant network, which gives the same value to a feature vector and its symmetric images.

    The features are lifted to the group, pass through one `GroupLinear` layer with ReLU for each width, and
    are pooled over the group.

    Args:
        inputs: How the group permutes the features.
        widths: The number of channels in each layer. A channel has one unit for each group element.
        basis: The group's Fourier basis. By default it is computed from the group.

    Example:
        >>> network = ValueNetwork(Action.from_generators([[2, 1, 0]]))
        >>> values = network(torch.tensor([[1.0, 2.0, 3.0], [3.0, 2.0, 1.0]]))
        >>> torch.allclose(values[0], values[1], atol=1e-5)
        True
    """

    architecture = "value"

    def __init__(
        self, inputs: Action, *, widths: Sequence[int] = (32, 16), basis: FourierBasis | None = None
    ) -> None:
        super().__init__()
        if not widths:
            raise InputError("a network needs at least one width")
        basis = basis or fourier_basis(inputs.group)
        for name, array in (basis_tables(basis) | {"input_action": inputs.permutations}).items():
            self.register_buffer(name, stored(array))
        self.input_size, self.lift = inputs.size, Lift(inputs)
        sizes = pairwise([self.lift.channels, *widths])
        self.layers = nn.Sequential(*(GroupLinear(basis, a, b, activation="relu") for a, b in sizes))
        self.value = Readout(Action.trivial(basis.group), widths[-1])
        self.probe_points = [f"layers.{i}" for i in range(len(widths))]  # each is [batch, group, channels]

    @staticmethod
    def from_state_dict(state: Mapping[str, Tensor]) -> ValueNetwork:
        """Rebuild a network from its state dict alone, with the sizes, basis and action stored there."""
        basis, widths = stored_basis(state)
        with torch.random.fork_rng(devices=[]):
            inputs = Action(basis.group, state["input_action"].long().numpy())
            network = ValueNetwork(inputs, widths=widths, basis=basis)
        network.load_state_dict(state)
        return network

    def forward(self, features: Tensor) -> Tensor:
        """Map features [batch, inputs] to values [batch]."""
        return self.value(self.layers(self.lift(features)))[:, 0]

    @torch.no_grad()
    def expanded(self) -> list[tuple[Tensor, Tensor]]:
        """Export the network as an ordinary multilayer perceptron.

        Returns:
            The weight [out, in] and bias [out] of each linear layer. Apply ReLU after all but the last.
        """
        order = len(self.lift.index)
        layers = [layer for layer in self.layers if isinstance(layer, GroupLinear)]
        dense = [(layer.expanded(), layer.bias.repeat(order)) for layer in layers]
        first, bias = dense[0]
        dense[0] = (
            first.new_zeros(len(first), self.input_size).index_add(1, self.lift.index.flatten(), first),
            bias,
        )
        return [*dense, (self.value.weight.repeat(1, order) / order**0.5, self.value.bias.clone())]
