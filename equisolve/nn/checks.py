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
    """The largest entry of |f(g·x) − g·f(x)| over every element g; NaN if any entry is NaN.

    Give a sequence of ``outputs`` for a function with several results, and ``group`` when no transform
    is an `Action`.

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
    """Raise AssertionError unless `equivariance_error` is within the tolerance. Float64 reaches 1e-10."""
    error = equivariance_error(function, x, inputs, outputs, group=group)
    if not error <= tolerance:
        raise AssertionError(f"not equivariant: the error {error:.3g} exceeds {tolerance:.3g}")


def _apply(transform: Transform, g: int, x: Tensor) -> Tensor:
    if isinstance(transform, Action):
        return x[:, torch.as_tensor(transform.sources(g), device=x.device)]
    return x if transform is None else transform(g, x)
