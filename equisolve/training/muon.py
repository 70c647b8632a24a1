"""Muon for hidden matrices and AdamW for the rest, as one optimiser."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from equisolve.errors import InputError
from equisolve.nn.layers import IrrepBlocks

NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)  # Jordan et al. (2024)


class Muon(torch.optim.AdamW):
    """The Muon optimiser for hidden weight matrices, combined with AdamW for all other parameters.

    Muon steps each matrix along its orthogonalised momentum. The hidden matrices are each irrep's block of an
    `equisolve.nn.GroupLinear`, and any other matrix with at least 32 rows and 32 columns.

    Unlike `torch.optim.Muon`, it takes stacks of blocks and can compute in float32. On a processor without
    bfloat16 instructions, that is about a hundred times faster.

    Args:
        params: The network's ``named_parameters()``.
        lr: The learning rate of the hidden matrices. With 0 they are left to AdamW too.
        adam_lr: The learning rate of the other parameters.
        momentum: The Nesterov momentum of the hidden matrices.
        weight_decay: The decoupled weight decay of the hidden matrices.
        kernels: Also treat the kernel of a 2-D convolution as a matrix, with a row for each filter.
    """

    def __init__(
        self,
        params: Iterable[tuple[str, Tensor]],
        *,
        lr: float = 0.03,
        adam_lr: float = 0.003,
        momentum: float = 0.9,
        weight_decay: float = 0.0,
        kernels: bool = False,
    ) -> None:
        if min(lr, adam_lr, weight_decay) < 0 or not 0 <= momentum < 1:
            raise InputError("learning rates and weight decay cannot be negative, and momentum is in [0, 1)")
        hidden: list[Tensor] = []
        rest: list[Tensor] = []
        for _, parameter in params:
            matrix = _as_matrices(parameter) if kernels else parameter
            (hidden if lr and _is_hidden(matrix) else rest).append(parameter)
        groups: list[dict[str, Any]] = [
            {"params": hidden, "lr": lr, "momentum": momentum, "weight_decay": weight_decay},
            {"params": rest},
        ]
        super().__init__(groups, lr=adam_lr, betas=(0.9, 0.99), weight_decay=0.0)
        self.compute_dtype = torch.float32

    def step(self, closure: Callable[[], Any] | None = None) -> Any:
        """Update every parameter that has a gradient.

        Args:
            closure: A function that recomputes the loss and the gradients.

        Returns:
            The closure's loss, or None without one.
        """
        with torch.enable_grad():
            loss = closure() if closure else None
        groups = self.param_groups
        self._step_hidden(groups[0])
        self.param_groups = groups[1:]
        try:
            super().step()
        finally:
            self.param_groups = groups
        return loss

    @torch.no_grad()
    def _step_hidden(self, group: dict[str, Any]) -> None:
        """Step the weights of each shape together, since a GPU pays for every operation that it launches."""
        alike = defaultdict(list)
        for weight in group["params"]:
            if weight.grad is not None:
                alike[weight.shape, weight.dtype].append(weight)
                if not self.state[weight]:
                    self.state[weight].update(velocity=torch.zeros_like(weight), step=torch.zeros(()))
        if not alike:
            return
        weights = [weight for part in alike.values() for weight in part]
        gradients, velocities = [w.grad for w in weights], [self.state[w]["velocity"] for w in weights]
        torch._foreach_lerp_(velocities, gradients, 1 - group["momentum"])
        torch._foreach_mul_(weights, 1 - group["lr"] * group["weight_decay"])
        aheads, steps = iter(torch._foreach_lerp(gradients, velocities, group["momentum"])), list[Tensor]()
        for (shape, _), part in alike.items():
            ahead = torch.stack([_as_matrices(next(aheads)) for _ in part])
            rate = group["lr"] * max(1, ahead.shape[-2] / ahead.shape[-1]) ** 0.5
            steps += torch.mul(orthogonalise(ahead, self.compute_dtype), rate, out=ahead).reshape(-1, *shape)
        torch._foreach_sub_(weights, steps)


def orthogonalise(matrices: Tensor, dtype: torch.dtype = torch.float32) -> Tensor:
    """Bring the singular values of each matrix in [..., m, n] near 1, and keep the singular vectors."""
    if matrices.shape[-2] > matrices.shape[-1]:
        return orthogonalise(matrices.mT, dtype).mT
    a, b, c = NEWTON_SCHULZ
    x = matrices.reshape(-1, *matrices.shape[-2:])
    norms = x.norm(dim=(1, 2), keepdim=True).clamp_min(1e-12)
    x = torch.div(x, norms, out=torch.empty_like(x, dtype=dtype))
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.reshape(matrices.shape)


def _as_matrices(tensor: Tensor) -> Tensor:
    return tensor.flatten(1) if tensor.ndim == 4 else tensor


def _is_hidden(parameter: Tensor) -> bool:
    return isinstance(parameter, IrrepBlocks) or (parameter.ndim == 2 and min(parameter.shape) >= 32)
