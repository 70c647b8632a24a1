"""The group convolution in the Fourier basis, on activations laid out as [group, channel, batch].

In this layout every step is a product of contiguous matrices. The gradient is written by hand so that
the products land in one buffer: autograd's own would slice, pad and add a full copy for each irrep.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor


def compute_dtype(like: Tensor) -> torch.dtype:
    """The dtype that a matrix product with this tensor runs in, given autocast."""
    device = like.device.type
    if like.dtype != torch.float64 and torch.is_autocast_enabled(device):
        return torch.get_autocast_dtype(device)
    return like.dtype


def convolve(
    h: Tensor, fourier: Tensor, bias: Tensor, weights: Sequence[Tensor], copies: Sequence[int], *, relu: bool
) -> Tensor:
    """Apply a group convolution to activations [G, C_in, B], and return [G, C_out, B].

    Each of ``weights`` stacks the irreps of one kind, with shape [n, d·C_out, d·C_in]. ``copies`` says, for
    each stack, how often its irreps occur in the basis, which is d times for irreps of real type.
    """
    dtype = compute_dtype(bias)
    tensors = [tensor.to(dtype) for tensor in (h, fourier, bias, *weights)]
    with torch.autocast(h.device.type, enabled=False):
        return _Convolution.apply(relu, copies, *tensors)


def _transform(matrix: Tensor, h: Tensor) -> Tensor:
    if len(matrix) == 1:
        return h.contiguous()
    return (matrix @ h.flatten(1)).view(h.shape)


def _blocks(
    weights: Sequence[Tensor], copies: Sequence[int], inputs: Tensor, outputs: Tensor
) -> Iterator[tuple[Tensor, ...]]:
    """For each stack of irreps: its rows of the two spectra, as [(ρ, i), (j, channel), batch]."""
    row = 0
    for stack, times in zip(weights, copies, strict=True):
        count, d = len(stack), stack.shape[2] // inputs.shape[1]
        rows = slice(row, row + count * times * d)
        yield stack, *(h[rows].view(count * times, d * h.shape[1], h.shape[2]) for h in (inputs, outputs))
        row = rows.stop


def _for_each_i(stack: Tensor, total: int) -> Tensor:
    return stack[:, None].expand(-1, total // len(stack), -1, -1).flatten(0, 1)


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        relu: bool,
        copies: Sequence[int],
        h: Tensor,
        fourier: Tensor,
        bias: Tensor,
        *weights: Tensor,
    ) -> Tensor:
        spectrum = _transform(fourier, h)
        mixed = h.new_empty(len(h), len(bias), h.shape[2])
        for stack, source, target in _blocks(weights, copies, spectrum, mixed):
            torch.bmm(_for_each_i(stack, len(source)), source, out=target)
        mixed[0].add_(bias[:, None], alpha=len(h) ** 0.5)  # a constant lives in the trivial irrep alone
        out = _transform(fourier.T, mixed)
        ctx.copies = copies
        ctx.save_for_backward(out.relu_() if relu else None, spectrum, fourier, *weights)
        return out

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        out, spectrum, fourier, *weights = ctx.saved_tensors
        if out is not None:
            grad = torch.ops.aten.threshold_backward(grad, out, 0)
        grad = _transform(fourier, grad)
        grad_weights = [
            torch.bmm(target, source.mT).unflatten(0, (len(stack), -1)).sum(1)
            for stack, source, target in _blocks(weights, ctx.copies, spectrum, grad)
        ]
        grad_h = None
        if ctx.needs_input_grad[2]:
            grad_spectrum = torch.empty_like(spectrum)
            for stack, source, target in _blocks(weights, ctx.copies, grad_spectrum, grad):
                torch.bmm(_for_each_i(stack.mT, len(source)), target, out=source)
            grad_h = _transform(fourier.T, grad_spectrum)
        return None, None, grad_h, None, grad[0].sum(1) * len(grad) ** 0.5, *grad_weights
