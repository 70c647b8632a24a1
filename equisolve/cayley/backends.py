"""Back ends: the ways to run a network."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import lru_cache, partial
from typing import Any

import torch
from torch import Tensor, nn

from equisolve.cayley.networks import Prediction, evaluate, evaluating
from equisolve.errors import InputError
from equisolve.nn.compiled import compiled_form, obstacle
from equisolve.nn.policy import PolicyNetwork
from equisolve.runtime.machine import has_fast_bfloat16
from equisolve.storage.tensors import weights_checksum

Backend = str
"""A key of `BACKENDS`, or a function of your own as module.function."""

Convert = Callable[[Any], Callable[[Tensor], Any]]
Runner = Callable[[Tensor], tuple[Tensor | None, Tensor | None]]

BACKENDS: dict[str, Convert | None] = {"auto": None, "compiled": None, "torch": None}
"""Back ends by name. Each converts a network to a function of states; None marks the built-in ones."""


def backend_named(backend: Backend) -> Convert | None:
    """Return the converter that a back end's name refers to, or None for a built-in back end."""
    if backend in BACKENDS:
        return BACKENDS[backend]
    if "." not in str(backend):
        raise InputError(f"unknown backend {backend!r}; choose {', '.join(BACKENDS)} or module.function")
    from equisolve.storage.classes import import_callable  # only this needs the config reader

    return import_callable(backend)


def runner(source: Any, device: torch.device, backend: Backend) -> tuple[Runner, str]:
    """Return a function from states to shape-checked logits and values, and the name of its back end."""
    is_module = isinstance(source, nn.Module)
    if convert := backend_named(backend):
        converted = _converted(convert, source, weights_checksum(source)) if is_module else convert(source)
        return partial(_in_torch, converted, None), backend
    if backend != "torch" and isinstance(source, PolicyNetwork) and obstacle(source) is None:
        return compiled_form(source), "compiled"
    if backend == "auto" and _suits_bfloat16(source, device):
        return partial(_in_torch, source, torch.bfloat16), "torch, bfloat16"
    return partial(_in_torch, source, None), "torch" if is_module else "callable"


@lru_cache(maxsize=8)
def _converted(convert: Convert, network: nn.Module, checksum: str) -> Callable[[Tensor], Any]:
    """A network is converted again only when it has changed."""
    return convert(network)


def _in_torch(source: Any, dtype: torch.dtype | None, states: Tensor) -> Prediction:
    with (
        evaluating(source) if isinstance(source, nn.Module) else torch.no_grad(),
        torch.autocast(states.device.type, dtype) if dtype else nullcontext(),
    ):
        return evaluate(source, states)


def _suits_bfloat16(source: object, device: torch.device) -> bool:
    """Whether to run in bfloat16. Only `PolicyNetwork` is known to keep its output heads in float32."""
    ours = isinstance(source, PolicyNetwork) and source.value.bias.dtype == torch.float32
    return ours and device.type == "cuda" and has_fast_bfloat16(device)
