"""The contract with a network: states [batch, pieces] in; move logits, a value or both out."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.errors import InputError

CPU_CHUNK = 528  # keeps activations near the cache; a power of two would make their rows collide in it
GPU_CHUNK = 32_768


class Prediction(NamedTuple):
    """What a predictor returns for n states. At least one of the two fields is set.

    Args:
        logits: Unnormalised log-probabilities of the next move, of shape [n, moves], or None.
        values: Estimated distances to the goal, of shape [n], or None. Lower is better.
    """

    logits: Tensor | None = None
    values: Tensor | None = None


def evaluate(network: Callable[[Tensor], Any], states: Tensor, chunk: int | None = None) -> Prediction:
    """Run a module or a function on states in chunks, and return shape-checked float32 outputs."""
    # Allocated once: small results kept between the chunks' large activations would fragment the heap.
    whole: list[Tensor | None] = []
    size = chunk or (CPU_CHUNK if states.device.type == "cpu" else GPU_CHUNK)
    for first in range(0, max(1, len(states)), size):
        part = states[first : first + size]
        outputs = _checked(network(part), len(part))
        whole = whole or [
            None if output is None else states.new_empty(len(states), *output.shape[1:], dtype=torch.float32)
            for output in outputs
        ]
        for target, output in zip(whole, outputs, strict=True):
            if target is not None and output is not None:
                target[first : first + size] = output
    return Prediction(*whole)


def checked_logits(logits: Tensor | None, count: int, move_count: int) -> Tensor:
    if logits is None or logits.shape != (count, move_count):
        found = "values alone" if logits is None else list(logits.shape)
        raise InputError(f"the network must return logits [{count}, {move_count}], not {found}")
    return logits


def _checked(output: Any, count: int) -> Prediction:
    paired = isinstance(output, tuple) and len(output) == 2
    logits, values = map(_tensor, output if paired else (output, None))
    if logits is not None and not paired and logits.ndim == 1:
        logits, values = None, logits
    if logits is None and values is None:
        raise InputError("the network must return logits, values or both, not None")
    if logits is not None and (logits.ndim != 2 or len(logits) != count):
        raise InputError(f"the network must return logits [{count}, moves], not {list(logits.shape)}")
    if values is not None and values.shape not in ((count,), (count, 1)):
        raise InputError(f"the network's value must have shape [{count}], not {list(values.shape)}")
    return Prediction(logits, None if values is None else values.flatten())


def _tensor(output: Any) -> Tensor | None:
    if output is None or isinstance(output, Tensor):
        return output
    try:
        return torch.from_numpy(np.array(output, np.float32))
    except (TypeError, ValueError):
        raise InputError(f"the network must return tensors or arrays, not {type(output).__name__}") from None


def device_of(network: nn.Module) -> torch.device:
    return next((t.device for t in chain(network.parameters(), network.buffers())), torch.device("cpu"))


@contextmanager
def evaluating(network: nn.Module) -> Iterator[None]:
    """Put a network in eval mode without gradients, and restore each submodule's mode afterwards."""
    modes = {module: module.training for module in network.modules()}
    network.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for module, training in modes.items():
            module.training = training
