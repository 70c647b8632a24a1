"""The equivariant policy network. With the trivial group it is an ordinary dense network."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.errors import InputError
from equisolve.nn.convolution import compute_dtype
from equisolve.nn.inputs import PairInputs, single_inputs, stored
from equisolve.nn.layers import Activation, GroupLinear, Lift, Readout, basis_tables, read_out, stored_basis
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
    """An equivariant network that maps states to move logits and an estimate of the distance to the goal.

    A state is a row of integers, one for each slot. For a puzzle, a slot is a piece and its value is that
    piece's position. The state is one-hot encoded and lifted to the group, and then passes through one
    `GroupLinear` layer for each width, the residual blocks, and a policy head and a value head.
    `equisolve.models.PuzzlePolicy` derives the encoding and the actions from a puzzle.

    Args:
        encoding: An integer table of shape [slots, values, k]. Entry [s, v] lists the one-hot inputs that are
            on when slot s holds the value v.
        inputs: How the group permutes the one-hot inputs.
        outputs: How the group permutes the moves.
        pairs: A table that turns on one more input for each pair of slots. See
            `equisolve.nn.inputs.PairInputs`.
        pair_slots: Those pairs [2, pairs], if they are not all.
        widths: The number of channels in each layer. A channel has one unit for each group element.
        blocks: The number of two-layer residual blocks, which have the last width.
        activation: The activation function, "relu" or "silu".
        lookahead: The number of extra heads, which predict the moves after the first. They are used only as
            an auxiliary training target.
        basis: The group's Fourier basis. By default it is computed from the group.

    Example:
        >>> swap = Action.from_generators([[1, 0]])
        >>> network = PolicyNetwork(np.array([[[0], [1]]]), swap, swap, widths=[4])
        >>> logits, values = network(torch.tensor([[0], [1]]))
        >>> torch.allclose(logits[0], logits[1].flip(0), atol=1e-6), values.shape
        (True, torch.Size([2]))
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
        pair_slots: np.ndarray | None = None,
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
        self.pairs = None if pairs is None else PairInputs(encoding, pairs, pair_slots)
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
        """Rebuild a network from its state dict alone, with the sizes, basis and actions stored there."""
        basis, _ = stored_basis(state)
        with torch.random.fork_rng(devices=[]):
            network = PolicyNetwork(
                state["encoding"].numpy(),
                Action(basis.group, state["input_action"].long().numpy()),
                Action(basis.group, state["output_action"].long().numpy()),
                pairs=state["pairs.table"].long().numpy() if "pairs.table" in state else None,
                pair_slots=state["pairs.slots"].numpy() if "pairs.slots" in state else None,
                basis=basis,
                **stored_sizes(state),
            )
        network.load_state_dict(state)
        return network

    def encode(self, states: Tensor) -> Tensor:
        """Return the scaled one-hot encoding [batch, inputs] of integer states [batch, slots]."""
        x = states.new_zeros(self.input_size, len(states), dtype=compute_dtype(self.policy.bias))
        if self.pairs is not None:
            x.scatter_(0, self.pairs(states), self.input_scale)
        return x.scatter_(0, single_inputs(self.encoding, states), self.input_scale).T

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Map integer states [batch, slots] to move logits [batch, moves] and distances [batch]."""
        h = self._features(states)
        return self.policy(h), VALUE_SCALE * self.value(h)[:, 0]

    def look_ahead(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Predict the next move and the `lookahead` moves after it, for states [batch, slots].

        Returns:
            Logits of shape [batch, 1 + lookahead, moves], and estimated distances of shape [batch].
        """
        outputs = read_out([self.policy, *self.later, self.value], self._features(states))
        logits, values = outputs.split([outputs.shape[1] - 1, 1], 1)
        return logits.unflatten(1, (1 + self.lookahead, -1)), VALUE_SCALE * values.squeeze(1)

    def _features(self, states: Tensor) -> Tensor:
        return self.blocks(self.layers(self.lift(self.encode(states))))  # [batch, group, channels]


def stored_sizes(state: Mapping[str, Tensor]) -> dict[str, Any]:
    """The widths, blocks, activation and lookahead of the `PolicyNetwork` that has this state dict."""
    biases = [name for name in state if name.endswith(".bias")]
    layers = sum(name.startswith("layers.") for name in biases)
    return {
        "widths": [len(state[f"layers.{i}.bias"]) for i in range(layers)],
        "blocks": sum(name.endswith(".inner.bias") for name in biases),
        "activation": "silu" if "silu" in state else "relu",
        "lookahead": sum(name.startswith("later.") for name in biases),
    }
