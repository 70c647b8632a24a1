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
    with torch.autocast(h.device.type, enabled=False):
        return _Convolution.apply(relu, copies, h.to(dtype), fourier.to(dtype), bias, *weights)


def _transform(matrix: Tensor, h: Tensor) -> Tensor:
    if len(matrix) == 1:
        return h.contiguous()
    return (matrix @ h.flatten(1)).view(h.shape)


def _blocks(matrices: Sequence[Tensor], inputs: Tensor, outputs: Tensor) -> Iterator[tuple[Tensor, ...]]:
    """For each stack of matrices: its rows of the two spectra, as [(ρ, i), (j, channel), batch]."""
    row = 0
    for stack in matrices:
        d = stack.shape[2] // inputs.shape[1]
        rows = slice(row, row + len(stack) * d)
        yield stack, *(h[rows].view(len(stack), d * h.shape[1], h.shape[2]) for h in (inputs, outputs))
        row = rows.stop


def _for_each_i(stack: Tensor, times: int, dtype: torch.dtype) -> Tensor:
    """Each matrix so many times over. One copy both repeats and converts them."""
    return stack[:, None].expand(-1, times, -1, -1).to(dtype).flatten(0, 1)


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
        matrices = [_for_each_i(stack, times, h.dtype) for stack, times in zip(weights, copies, strict=True)]
        for stack, source, target in _blocks(matrices, spectrum, mixed):
            torch.bmm(stack, source, out=target)
        mixed[0].add_(bias[:, None], alpha=len(h) ** 0.5)  # a constant lives in the trivial irrep alone
        out = _transform(fourier.T, mixed)
        ctx.copies, ctx.dtype = copies, bias.dtype
        ctx.save_for_backward(out.relu_() if relu else None, spectrum, fourier, *matrices)
        return out

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        out, spectrum, fourier, *matrices = ctx.saved_tensors
        if out is not None:
            grad = torch.ops.aten.threshold_backward(grad, out, 0)
        grad = _transform(fourier, grad)
        grad_weights = [
            torch.bmm(target, source.mT).unflatten(0, (-1, times)).sum(1, dtype=ctx.dtype)
            for (_, source, target), times in zip(_blocks(matrices, spectrum, grad), ctx.copies, strict=True)
        ]
        grad_h = None
        if ctx.needs_input_grad[2]:
            grad_spectrum = torch.empty_like(spectrum)
            for stack, source, target in _blocks(matrices, grad_spectrum, grad):
                torch.bmm(stack.mT, target, out=source)
            grad_h = _transform(fourier.T, grad_spectrum)
        return None, None, grad_h, None, grad[0].sum(1, dtype=ctx.dtype) * len(grad) ** 0.5, *grad_weights
