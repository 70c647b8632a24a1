"""The network that evaluates boards, and helpers that run any such network on bitboards."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.blocks.features import Floats, feature_action, features
from equisolve.blocks.rules import Words
from equisolve.cayley.networks import device_of
from equisolve.errors import InputError
from equisolve.models.catalogue import Rules
from equisolve.nn import ValueNetwork

BLOCKS = Rules("blocks", "9x9, 59 pieces, 460 features")
"""How a model file names the game."""


class BoardEvaluator(ValueNetwork):
    """A value network that estimates a board's risk, which is the chance that the game ends soon.

    It maps `board_features` [batch, 460] to log-odds [batch], and is invariant to the board's 8 rotations and
    reflections.

    Args:
        widths: The number of channels in each hidden layer. A channel has 8 units, one for each symmetry.
    """

    architecture = ValueNetwork.architecture

    def __init__(self, *, widths: Sequence[int] = (32, 16)) -> None:
        super().__init__(feature_action(), widths=widths)
        nn.init.constant_(self.value.bias, -2.5)  # a usual risk, which bootstrapping would take long to reach


def risks(network: nn.Module, lows: Words, highs: Words) -> Tensor:
    """A network's output for each board, through its own ``forward``."""
    output = network(torch.from_numpy(features(lows, highs)).to(device_of(network)).T)
    if not isinstance(output, Tensor) or output.shape not in ((len(lows),), (len(lows), 1)):
        found = list(output.shape) if isinstance(output, Tensor) else type(output).__name__
        raise InputError(f"the network must return one number for each of {len(lows)} boards, not {found}")
    return output.flatten().float()


def as_function(network: nn.Module) -> Callable[[Words, Words], Floats]:
    """Wrap a network as a function of bitboards. Ours are copied to NumPy, to avoid torch's overhead."""
    if type(network) not in (ValueNetwork, BoardEvaluator):
        return torch.no_grad()(lambda lows, highs: risks(network, lows, highs).cpu().numpy())
    assert isinstance(network, ValueNetwork)
    layers = [(w.float().cpu().numpy(), b.float().cpu().numpy()[:, None]) for w, b in network.expanded()]

    def evaluate(lows: Words, highs: Words) -> Floats:
        h = features(lows, highs)
        for matrix, bias in layers[:-1]:
            h = np.maximum(matrix @ h + bias, 0)
        return (layers[-1][0] @ h + layers[-1][1])[0]

    return evaluate
