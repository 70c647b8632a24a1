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
    """Maps features [batch, inputs] to values [batch] that no symmetry changes.

    lift → a layer with ReLU for each width → a sum over the group

    Args:
        inputs: How the group permutes the features.
        widths: Channels of each layer. A channel has one unit for each group element.
        basis: The group's Fourier basis, derived when absent.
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
        """Rebuild a network around the basis and action that it was saved with."""
        basis, widths = stored_basis(state)
        with torch.random.fork_rng(devices=[]):
            inputs = Action(basis.group, state["input_action"].long().numpy())
            network = ValueNetwork(inputs, widths=widths, basis=basis)
        network.load_state_dict(state)
        return network

    def forward(self, features: Tensor) -> Tensor:
        return self.value(self.layers(self.lift(features)))[:, 0]

    @torch.no_grad()
    def expanded(self) -> list[tuple[Tensor, Tensor]]:
        """The same function as ordinary matrices and biases, with ReLU between them."""
        order = len(self.lift.index)
        layers = [layer for layer in self.layers if isinstance(layer, GroupLinear)]
        dense = [(layer.expanded(), layer.bias.repeat(order)) for layer in layers]
        first, bias = dense[0]
        dense[0] = (
            first.new_zeros(len(first), self.input_size).index_add(1, self.lift.index.flatten(), first),
            bias,
        )
        return [*dense, (self.value.weight.repeat(1, order) / order**0.5, self.value.bias.clone())]
