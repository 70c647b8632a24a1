"""Named probe points, and hooks that read or change the activations there."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any

import torch
from torch import Tensor, nn

from equisolve.errors import InputError

Edit = Callable[[Tensor], Tensor | None]
Channels = int | Sequence[int] | slice

_ACTIVATIONS = (nn.ReLU, nn.LeakyReLU, nn.GELU, nn.SiLU, nn.ELU, nn.Mish, nn.Tanh, nn.Sigmoid, nn.Softplus)


def probe_points(network: nn.Module) -> list[str]:
    """List a network's probe points, which are the names of the submodules that give its hidden layers.

    They are the network's attribute ``probe_points``, if it has one. Otherwise they are its activation
    modules, or failing that all of its linear layers but the last. Hooks also accept any other submodule.

    Example:
        >>> probe_points(nn.Sequential(nn.Linear(2, 3), nn.ReLU(), nn.Linear(3, 1)))
        ['1']
    """
    if (named := getattr(network, "probe_points", None)) is not None:
        return list(named)
    modules = dict(network.named_modules())
    points = [name for name, module in modules.items() if isinstance(module, _ACTIVATIONS)]
    return points or [name for name, module in modules.items() if isinstance(module, nn.Linear)][:-1]


@contextmanager
def hook(network: nn.Module, point: str, edit: Edit) -> Iterator[None]:
    """Read or change the activations at a probe point of any torch module, within a ``with`` block.

    ``edit`` is called with each output of that submodule. It returns a tensor of the same shape to replace
    the output, or None to keep it.

    Example:
        >>> network = nn.Sequential(nn.Identity())
        >>> with hook(network, "0", lambda activation: 2 * activation):
        ...     network(torch.ones(1, 2))
        tensor([[2., 2.]])
    """
    try:
        module = network.get_submodule(point)
    except AttributeError:
        known = ", ".join(probe_points(network)) or "none"
        raise InputError(f"the network has no probe point {point!r}; it has {known}") from None

    def call(_: nn.Module, __: Any, output: Any) -> Tensor | None:
        if not isinstance(output, Tensor):
            raise InputError(f"{point!r} gives a {type(output).__name__}, and a probe point gives a tensor")
        edited = edit(output)
        if edited is not None and edited.shape != output.shape:
            raise InputError(f"the hook at {point} turned {list(output.shape)} into {list(edited.shape)}")
        return edited

    with module.register_forward_hook(call):
        yield


def run_with_cache(
    network: nn.Module, *inputs: Any, points: str | Iterable[str] | None = None, **options: Any
) -> tuple[Any, dict[str, Tensor]]:
    """Call a network on ``inputs`` and ``options``, and record it at ``points``, or at all `probe_points`.

    Returns:
        The network's output, and a dict from each point to a copy of its activations after any active hooks.
        In the library's networks these are [batch, ..., channels]. A point that is reached several times, as
        in a recurrent network, gives [batch, calls, ..., channels].

    Example:
        >>> network = nn.Sequential(nn.Linear(2, 3), nn.ReLU(), nn.Linear(3, 1))
        >>> output, cache = run_with_cache(network, torch.ones(5, 2))
        >>> cache["1"].shape
        torch.Size([5, 3])
    """
    if points is None:
        points = probe_points(network)
    names = [points] if isinstance(points, str) else points
    seen: dict[str, list[Tensor]] = {name: [] for name in names}
    with ExitStack() as hooks:
        for name, calls in seen.items():
            hooks.enter_context(hook(network, name, _recorder(calls)))
        output = network(*inputs, **options)
    for name, calls in seen.items():
        if len({call.shape for call in calls}) != 1:
            problem = "gives tensors of several shapes" if calls else "is never called"
            raise InputError(f"{name!r} {problem}, so it cannot be a probe point")
    return output, {name: torch.stack(calls, 1) if calls[1:] else calls[0] for name, calls in seen.items()}


def patch(
    network: nn.Module, point: str, values: Tensor | float, channels: Channels = slice(None)
) -> AbstractContextManager[None]:
    """Replace some channels of the activations at a probe point, within a ``with`` block.

    Args:
        values: The replacement, which must broadcast to the whole activation [batch, ..., channels]. It may
            be another input's activations, a mean for each channel, or one number.
        channels: The channels to replace, as an index, a list or a slice of the last axis. By default, all.
    """

    def edit(activation: Tensor) -> Tensor:
        chosen = torch.zeros(activation.shape[-1], dtype=torch.bool, device=activation.device)
        try:
            chosen[channels if isinstance(channels, int | slice) else list(channels)] = True
            source = torch.as_tensor(values).to(activation).expand_as(activation)
        except (IndexError, RuntimeError):
            raise InputError(
                f"channels {channels} of values {list(torch.as_tensor(values).shape)} do not fit "
                f"{list(activation.shape)} at {point}"
            ) from None
        edited = activation.clone()  # keeps the memory layout, which the next layer may need
        edited[..., chosen] = source[..., chosen]
        return edited

    return hook(network, point, edit)


def ablate(network: nn.Module, point: str, channels: Channels = slice(None)) -> AbstractContextManager[None]:
    """`patch` some channels with zero.

    Example:
        >>> network = nn.Sequential(nn.Identity())
        >>> with ablate(network, "0", [1]):
        ...     network(torch.ones(1, 3))
        tensor([[1., 0., 1.]])
    """
    return patch(network, point, 0.0, channels)


def _recorder(calls: list[Tensor]) -> Edit:
    return lambda activation: calls.append(activation.clone())  # a later layer may work in place
