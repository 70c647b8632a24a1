"""The policy network. With the trivial group it is its own dense twin."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.errors import InputError
from equisolve.nn.convolution import compute_dtype
from equisolve.nn.inputs import PairInputs, single_inputs, stored
from equisolve.nn.layers import Activation, GroupLinear, Lift, Readout, basis_tables, stored_basis
from equisolve.symmetry import Action, FourierBasis, fourier_basis

VALUE_SCALE = 4.0  # lets head weights of ordinary size express a distance of tens of moves
PAIR_SCALE = 2.0  # with thousands of inputs, a mean square well under 1 leaves less initial noise to unlearn


class Residual(nn.Module):
    """Two layers and a shortcut. With ReLU the sum is rectified too; with SiLU it passes as it is."""

    def __init__(self, basis: FourierBasis, channels: int, activation: Activation) -> None:
        super().__init__()
        self.inner = GroupLinear(basis, channels, channels, activation=activation)
        self.outer = GroupLinear(basis, channels, channels)

    def forward(self, h: Tensor) -> Tensor:
        h = h + self.outer(self.inner(h))
        return h.relu_() if self.inner.activation == "relu" else h


class PolicyNetwork(nn.Module):
    """Maps integer states [batch, slots] to move logits [batch, moves] and a distance estimate [batch].

    one-hot → lift → one layer for each width → residual blocks → a policy head and a value head

    Args:
        encoding: ``encoding[s, v]`` lists the inputs that are on when slot s holds the value v.
        inputs: How the group permutes the inputs.
        outputs: How it permutes the moves.
        pairs: A table of further inputs, one for each pair of slots, as `nn.inputs.PairInputs` takes it.
        widths: Channels of each layer. A channel has one unit for each group element.
        blocks: Residual blocks of two layers, at the last width.
        activation: "relu" or "silu".
        lookahead: A further head predicts this many moves after the first. It only serves training.
        basis: The group's Fourier basis, derived when absent.
    """

    HEADS = ("policy.", "value.", "later.", "output_action")  # the state dict's keys that depend on the moves
    encoding: Tensor

    def __init__(
        self,
        encoding: np.ndarray,
        inputs: Action,
        outputs: Action,
        *,
        pairs: np.ndarray | None = None,
        widths: Sequence[int] = (64, 32),
        blocks: int = 1,
        activation: Activation = "relu",
        lookahead: int = 0,
        basis: FourierBasis | None = None,
    ) -> None:
        super().__init__()
        if not widths or blocks < 0:
            raise InputError(f"a network needs a width and blocks ≥ 0, not {list(widths)} and {blocks}")
        if lookahead < 0:
            raise InputError(f"lookahead cannot be negative: {lookahead}")
        basis = basis or fourier_basis(inputs.group)
        if not all(np.array_equal(action.group.table, basis.group.table) for action in (inputs, outputs)):
            raise InputError("the inputs, the outputs and the basis must share one group")
        self.input_size = inputs.size
        self.pairs = None if pairs is None else PairInputs(encoding, pairs)
        self.input_scale = (inputs.size / (len(encoding) * encoding.shape[2])) ** 0.5  # mean square near 1
        if pairs is not None:
            self.input_scale = PAIR_SCALE
        tables = {
            "encoding": encoding,
            **basis_tables(basis),
            "input_action": inputs.permutations,
            "output_action": outputs.permutations,
        }
        for name, array in tables.items():
            self.register_buffer(name, stored(array))
        if activation == "silu":
            self.register_buffer("silu", torch.tensor(True))  # so that a state dict says it
        self.lift = Lift(inputs)
        sizes = pairwise([self.lift.channels, *widths])
        self.layers = nn.Sequential(*(GroupLinear(basis, a, b, activation=activation) for a, b in sizes))
        self.blocks = nn.Sequential(*(Residual(basis, widths[-1], activation) for _ in range(blocks)))
        self.policy = Readout(outputs, widths[-1])
        self.value = Readout(Action.trivial(basis.group), widths[-1])
        self.later = nn.ModuleList(Readout(outputs, widths[-1]) for _ in range(lookahead))
        self.lookahead = lookahead
        self.probe_points = [f"layers.{i}" for i in range(len(widths))]  # each is [batch, group, channels]
        self.probe_points += [f"blocks.{i}{part}" for i in range(blocks) for part in (".inner", "")]

    @staticmethod
    def from_state_dict(state: Mapping[str, Tensor]) -> PolicyNetwork:
        """Rebuild a network around the basis and actions that it was saved with. Nothing is derived anew."""
        basis, widths = stored_basis(state)
        with torch.random.fork_rng(devices=[]):
            network = PolicyNetwork(
                state["encoding"].numpy(),
                Action(basis.group, state["input_action"].long().numpy()),
                Action(basis.group, state["output_action"].long().numpy()),
                pairs=state["pairs.table"].long().numpy() if "pairs.table" in state else None,
                widths=widths,
                blocks=sum(name.endswith(".inner.bias") for name in state),
                activation="silu" if "silu" in state else "relu",
                lookahead=sum(name.startswith("later.") and name.endswith(".bias") for name in state),
                basis=basis,
            )
        network.load_state_dict(state)
        return network

    def encode(self, states: Tensor) -> Tensor:
        """The scaled one-hot inputs, [batch, inputs]."""
        x = states.new_zeros(self.input_size, len(states), dtype=compute_dtype(self.policy.bias))
        if self.pairs is not None:
            x.scatter_(0, self.pairs(states), self.input_scale)
        return x.scatter_(0, single_inputs(self.encoding, states), self.input_scale).T

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        h = self._features(states)
        return self.policy(h), VALUE_SCALE * self.value(h)[:, 0]

    def look_ahead(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """As `forward`, with logits [batch, 1 + lookahead, moves] for the first move and those after it."""
        h = self._features(states)
        logits = torch.stack([head(h) for head in (self.policy, *self.later)], 1)
        return logits, VALUE_SCALE * self.value(h)[:, 0]

    def _features(self, states: Tensor) -> Tensor:
        return self.blocks(self.layers(self.lift(self.encode(states))))  # [batch, group, channels]
