"""Checks of the law f(g·x) = g·f(x)."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from equisolve.errors import InputError
from equisolve.symmetry import Action, Group

Transform = Action | Callable[[int, Tensor], Tensor] | None
"""An action on axis 1, a function of (element, tensor), or None for a tensor that stays the same."""


def equivariance_error(
    function: Callable[[Tensor], Tensor | Sequence[Tensor]],
    x: Tensor,
    inputs: Transform,
    outputs: Transform | Sequence[Transform],
    *,
    group: Group | None = None,
) -> float:
    """Measure how far a function is from satisfying f(g·x) = g·f(x), over every group element g.

    Args:
        function: Maps a tensor to a tensor, or to a sequence of tensors.
        x: The input on which to test it.
        inputs: How the group acts on the input. This is an `Action`, which permutes axis 1, or a function of
            (element index, tensor), or None if the tensor does not change.
        outputs: How the group acts on the output, in the same form. Give a sequence for a function with
            several outputs.
        group: The group. It is needed only if neither `inputs` nor `outputs` includes an `Action`.

    Returns:
        The largest absolute difference between f(g·x) and g·f(x), or NaN if any difference is NaN.

    Example:
        >>> from equisolve.symmetry import Action, octahedral_group
        >>> regular = Action.regular(octahedral_group())
        >>> equivariance_error(torch.relu, torch.randn(2, 24), regular, regular)
        0.0
    """
    transforms = list(outputs) if isinstance(outputs, Sequence) else [outputs]
    group = group or next((t.group for t in (inputs, *transforms) if isinstance(t, Action)), None)
    if group is None:
        raise InputError("pass group= when neither the inputs nor the outputs are an Action")

    def results(argument: Tensor) -> Sequence[Tensor]:
        result = function(argument)
        result = [result] if isinstance(result, Tensor) else result
        if len(result) != len(transforms):
            raise InputError(f"the function has {len(result)} results, but outputs has {len(transforms)}")
        return result

    with torch.no_grad():
        original = results(x)
        errors = [
            (moved - _apply(transform, g, y)).abs().max().item()
            for g in range(group.order)
            for moved, y, transform in zip(results(_apply(inputs, g, x)), original, transforms, strict=True)
        ]
    return torch.tensor(errors, dtype=torch.float64).max().item()


def assert_equivariant(
    function: Callable[[Tensor], Tensor | Sequence[Tensor]],
    x: Tensor,
    inputs: Transform,
    outputs: Transform | Sequence[Transform],
    *,
    group: Group | None = None,
    tolerance: float = 1e-4,
) -> None:
    """Assert that a function satisfies f(g·x) = g·f(x) for every group element g.

    Args:
        function: Maps a tensor to a tensor, or to a sequence of tensors.
        x: The input on which to test it.
        inputs: How the group acts on the input, as in `equivariance_error`.
        outputs: How the group acts on the output or outputs, as in `equivariance_error`.
        group: The group, if no `Action` supplies it.
        tolerance: The largest absolute error allowed. The default suits float32; in float64, use 1e-10.

    Raises:
        AssertionError: If the error exceeds the tolerance, or is NaN.

    Example:
        >>> swap = Action.from_generators([[1, 0]])
        >>> x = torch.tensor([[1.0, 3.0]])
        >>> assert_equivariant(lambda x: x.sum(1), x, swap, None)
        >>> assert_equivariant(lambda x: x[:, 0], x, swap, None)
        Traceback (most recent call last):
        AssertionError: not equivariant: the error 2 exceeds 0.0001
    """
    error = equivariance_error(function, x, inputs, outputs, group=group)
    if not error <= tolerance:
        raise AssertionError(f"not equivariant: the error {error:.3g} exceeds {tolerance:.3g}")


def _apply(transform: Transform, g: int, x: Tensor) -> Tensor:
    if isinstance(transform, Action):
        return x[:, torch.as_tensor(transform.sources(g), device=x.device)]
    return x if transform is None else transform(g, x)
