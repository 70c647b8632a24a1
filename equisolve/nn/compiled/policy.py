"""The compiled network, and when a module has one."""

import threading
from functools import partial
from weakref import WeakKeyDictionary

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor, nn

from equisolve.errors import InputError
from equisolve.kernels import TARGET, Kernel, aligned, available
from equisolve.kernels.threads import on_threads
from equisolve.nn.compiled.embedding import embed
from equisolve.nn.compiled.program import ONE
from equisolve.nn.compiled.translator import Translator
from equisolve.nn.inputs import PairInputs
from equisolve.nn.layers import GroupLinear, Lift, Readout
from equisolve.nn.policy import PolicyNetwork, Residual
from equisolve.storage.tensors import weights_checksum

BATCH = 64  # states that share one pass over the first layer's table
_CALL = 2**15  # states between chances for Ctrl-C
_PARTS = (GroupLinear, Lift, Readout, Residual, PairInputs, nn.Sequential, nn.ModuleList, nn.ParameterList)
_METHODS = ("forward", "encode", "_features", "__call__")
_forward = Kernel("network.forward")


class CompiledPolicy:
    """A snapshot of a `PolicyNetwork` that runs as compiled code on the CPU.

    The first layer uses 16-bit integers and the rest float32, so outputs differ slightly from torch's. A
    state's outputs depend neither on the other states in its batch nor on the number of threads.

    Args:
        network: A network for which `obstacle` returns None. Later changes to it have no effect here.

    Attributes:
        fingerprint: The checksum of the weights that were compiled.
    """

    def __init__(self, network: PolicyNetwork) -> None:
        self.fingerprint = weights_checksum(network)
        with threadpool_limits(1, "blas"):  # idle BLAS threads would spin on the cores that the search needs
            self._embedding = embed(network)
            translator = Translator(network, self._embedding)
        self._program = (*translator.program.arrays(), translator.outputs * TARGET.lanes)
        self._cells, self._local = translator.program.size, threading.local()
        self.multiply_adds = translator.program.multiply_adds
        """The number of multiply-adds that one state costs after the first layer."""
        self.additions = (
            self._embedding.most_on * len(network.lift.index) * len(network.get_parameter("layers.0.bias"))
        )
        """The number of integer additions that one state costs in the first layer."""
        self(torch.zeros(0, len(network.encoding), dtype=torch.uint8))  # loads the kernel

    def __call__(self, states: Tensor) -> tuple[Tensor, Tensor]:
        """Map integer states [batch, slots] to move logits [batch, moves] and values [batch].

        Raises:
            InputError: If the states have the wrong shape or type, or hold a position that is out of range.
        """
        array, (slots, values, _) = np.asarray(states), self._embedding.singles.shape
        if array.shape[1:] != (slots,) or array.dtype.kind not in "iu":
            raise InputError(
                f"the network takes integers [batch, {slots}], not {array.dtype} {list(array.shape)}"
            )
        if array.size and not 0 <= array.min() <= array.max() < values:
            raise InputError(f"the network takes positions from 0 to {values - 1}")
        array = np.ascontiguousarray(array, np.uint8 if values <= 256 else np.int16)
        outputs = np.empty((len(array), len(self._program[-1])), np.float32)
        vectors = -(-len(array) // (TARGET.lanes * torch.get_num_threads()))
        batch = min(BATCH, max(1, vectors) * TARGET.lanes)
        for first in range(0, max(1, len(array)), _CALL):
            part = slice(first, first + _CALL)
            on_threads(partial(self._work, array[part], outputs[part], batch), -(-len(array) // batch))
        return torch.from_numpy(outputs[:, :-1]), torch.from_numpy(outputs[:, -1])

    def _work(self, states: np.ndarray, outputs: np.ndarray, batch: int, counter: np.ndarray) -> None:
        if not hasattr(self._local, "scratch"):
            self._local.scratch = self._scratch()
        _forward(counter, states, outputs, batch, *self._embedding[:7], *self._program, *self._local.scratch)

    def _scratch(self) -> tuple[np.ndarray, ...]:
        embedding, work = self._embedding, aligned(self._cells * TARGET.lanes, np.float32)
        work.reshape(-1, TARGET.lanes)[ONE] = 1
        blocks = int(embedding.inputs[:, 2].max()) + 1
        width = embedding.sums + 32  # a cache line more, so that the states' sums fall in different sets
        return (
            np.zeros((BATCH, blocks, embedding.most_on, 2), np.uint32),
            np.zeros((BATCH, blocks), np.uint32),
            np.zeros(len(embedding.singles), np.uint32),
            aligned(BATCH * width, np.int16).reshape(BATCH, width),
            work,
        )


def obstacle(network: object) -> str | None:
    """Return the reason why a network cannot be compiled faithfully, or None if it can.

    Only an unmodified `PolicyNetwork` can be, with finite float32 weights on the CPU and no forward hooks.

    Example:
        >>> obstacle(nn.Linear(2, 2))
        'Linear is not a PolicyNetwork'
    """
    if not isinstance(network, PolicyNetwork):
        return f"{type(network).__name__} is not a PolicyNetwork"
    modules = list(network.modules())
    if (
        any(getattr(type(network), name) is not getattr(PolicyNetwork, name) for name in _METHODS)
        or any(name in vars(module) for module in modules for name in _METHODS)
        or any(type(module) not in _PARTS for module in modules[1:])
        or len(
            {
                layer.activation
                for layer in (*network.layers, *(b.get_submodule("inner") for b in network.blocks))
            }
        )
        > 1
        or network.layers[0].activation is None
    ):
        return "its layers or methods have been changed"
    everywhere = nn.modules.module._global_forward_hooks or nn.modules.module._global_forward_pre_hooks
    if everywhere or any(module._forward_hooks or module._forward_pre_hooks for module in modules):
        return "it has forward hooks"
    if any(p.device.type != "cpu" or p.dtype != torch.float32 for p in network.parameters()):
        return "its weights are not float32 on the CPU"
    if not all(np.isfinite(p.detach().numpy()).all() for p in network.parameters()):
        return "some of its weights are not finite"
    return None if available() else "numba cannot compile here"


_compiled: WeakKeyDictionary[nn.Module, tuple[list[np.ndarray], CompiledPolicy]] = WeakKeyDictionary()


def compiled_form(network: PolicyNetwork) -> CompiledPolicy:
    """Return the `CompiledPolicy` of a network's current weights, recompiling only if they have changed.

    Args:
        network: A network for which `obstacle` returns None.

    Example::

        network = load_model("cube-48").network
        logits, values = compiled_form(network)(torch.from_numpy(random_states(100)))
    """
    now = [tensor.detach().numpy() for tensor in (*network.parameters(), *network.buffers())]
    then, form = _compiled.get(network, ([], None))
    if form is None or len(now) != len(then) or not all(map(np.array_equal, now, then)):
        form = CompiledPolicy(network)
        _compiled[network] = [array.copy() for array in now], form
    return form
