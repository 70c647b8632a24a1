"""The contract with a network: byte states [batch, pieces] in; move logits, and optionally a value, out."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

import torch
from torch import Tensor, nn

from equisolve.errors import InputError

CPU_CHUNK = 528  # keeps activations near the cache; a power of two would make their rows collide in it
GPU_CHUNK = 32_768


def predict(
    network: nn.Module, states: Tensor, move_count: int, chunk: int | None = None
) -> tuple[Tensor, Tensor | None]:
    """Float32 logits [batch, moves] and values [batch], the latter None for a network without them."""
    # Allocated once: small results kept between the chunks' large activations would fragment the heap.
    logits = states.new_empty(len(states), move_count, dtype=torch.float32)
    values, value = logits.new_empty(len(states)), None
    size = chunk or (CPU_CHUNK if states.device.type == "cpu" else GPU_CHUNK)
    for first in range(0, max(1, len(states)), size):
        part = states[first : first + size]
        output = network(part)
        policy, value = output if isinstance(output, tuple) and len(output) == 2 else (output, None)
        if not isinstance(policy, Tensor) or policy.shape != (len(part), move_count):
            found = list(policy.shape) if isinstance(policy, Tensor) else type(policy).__name__
            raise InputError(f"the network must return logits [{len(part)}, {move_count}], not {found}")
        logits[first : first + size] = policy
        if value is not None:
            if value.shape not in ((len(part),), (len(part), 1)):
                raise InputError(
                    f"the network's value must have shape [{len(part)}], not {list(value.shape)}"
                )
            values[first : first + size] = value.flatten()
    return logits, None if value is None else values


def device_of(network: nn.Module) -> torch.device:
    return next((t.device for t in chain(network.parameters(), network.buffers())), torch.device("cpu"))


@contextmanager
def evaluating(network: nn.Module) -> Iterator[None]:
    """No gradients and no dropout. Each module's mode is put back afterwards."""
    modes = {module: module.training for module in network.modules()}
    network.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for module, training in modes.items():
            module.training = training
