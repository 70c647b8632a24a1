"""The policy network. With the trivial group it is its own dense twin."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.errors import InputError
from equisolve.nn.convolution import compute_dtype
from equisolve.nn.layers import GroupLinear, Lift, Readout
from equisolve.symmetry import Action, FourierBasis, Group, fourier_basis

VALUE_SCALE = 4.0  # lets head weights of ordinary size express a distance of tens of moves


class Residual(nn.Module):
    def __init__(self, basis: FourierBasis, channels: int) -> None:
        super().__init__()
        self.inner = GroupLinear(basis, channels, channels, relu=True)
        self.outer = GroupLinear(basis, channels, channels)

    def forward(self, h: Tensor) -> Tensor:
        return (h + self.outer(self.inner(h))).relu_()


class PolicyNetwork(nn.Module):
    """Maps integer states [batch, slots] to move logits [batch, moves] and a distance estimate [batch].

    one-hot → lift → one layer for each width → residual blocks → a policy head and a value head

    Args:
        encoding: ``encoding[s, v]`` lists the inputs that are on when slot s holds the value v.
        inputs: How the group permutes the inputs.
        outputs: How it permutes the moves.
        widths: Channels of each layer. A channel has one unit for each group element.
        blocks: Residual blocks of two layers, at the last width.
        basis: The group's Fourier basis, derived when absent.
    """

    encoding: Tensor

    def __init__(
        self,
        encoding: np.ndarray,
        inputs: Action,
        outputs: Action,
        *,
        widths: Sequence[int] = (64, 32),
        blocks: int = 1,
        basis: FourierBasis | None = None,
    ) -> None:
        super().__init__()
        if not widths or blocks < 0:
            raise InputError(f"a network needs a width and blocks ≥ 0, not {list(widths)} and {blocks}")
        basis = basis or fourier_basis(inputs.group)
        if not all(np.array_equal(action.group.table, basis.group.table) for action in (inputs, outputs)):
            raise InputError("the inputs, the outputs and the basis must share one group")
        self.input_size = inputs.size
        self.input_scale = (inputs.size / (len(encoding) * encoding.shape[2])) ** 0.5  # mean square near 1
        stored = {
            "encoding": encoding,
            "group_table": basis.group.table,
            "irrep_dims": np.array(basis.dims),
            "input_action": inputs.permutations,
            "output_action": outputs.permutations,
        }
        for name, array in stored.items():
            self.register_buffer(name, torch.tensor(array, dtype=torch.int32).contiguous())
        self.lift = Lift(inputs)
        sizes = pairwise([self.lift.channels, *widths])
        self.layers = nn.Sequential(*(GroupLinear(basis, a, b, relu=True) for a, b in sizes))
        self.blocks = nn.Sequential(*(Residual(basis, widths[-1]) for _ in range(blocks)))
        self.policy = Readout(outputs, widths[-1])
        self.value = Readout(Action.trivial(basis.group), widths[-1])

    @staticmethod
    def from_state_dict(state: Mapping[str, Tensor]) -> PolicyNetwork:
        """Rebuild a network around the basis and actions that it was saved with. Nothing is derived anew."""
        group = Group(state["group_table"].long().numpy())
        matrix = state["layers.0.fourier"].double() + state["layers.0.fourier_residual"].double()
        layers = sum(name.startswith("layers.") and name.endswith(".bias") for name in state)
        with torch.random.fork_rng(devices=[]):
            network = PolicyNetwork(
                state["encoding"].numpy(),
                Action(group, state["input_action"].long().numpy()),
                Action(group, state["output_action"].long().numpy()),
                widths=[len(state[f"layers.{i}.bias"]) for i in range(layers)],
                blocks=sum(name.endswith(".inner.bias") for name in state),
                basis=FourierBasis(group, tuple(state["irrep_dims"].tolist()), matrix.numpy()),
            )
        network.load_state_dict(state)
        return network

    def encode(self, states: Tensor) -> Tensor:
        """The scaled one-hot inputs, [batch, inputs]."""
        slots, values, _ = self.encoding.shape
        rows = states.T.long() + values * torch.arange(slots, device=states.device)[:, None]
        active = self.encoding.flatten(0, 1).T.long()[:, rows].flatten(0, 1)  # [inputs that are on, batch]
        x = states.new_zeros(self.input_size, len(states), dtype=compute_dtype(self.policy.bias))
        return x.scatter_(0, active, self.input_scale).T

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        h = self.blocks(self.layers(self.lift(self.encode(states))))  # [batch, group, channels]
        return self.policy(h), VALUE_SCALE * self.value(h)[:, 0]
