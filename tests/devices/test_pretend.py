"""Controls: the pretend GPU refuses and counts what it claims to."""

import copy

import numpy as np
import pytest
import torch
from torch import nn

from tests.devices.pretend import Counts, PretendGPU

MIX_UPS = {
    "arithmetic": lambda x: x + torch.ones(3),
    "a forgotten device": lambda x: x * torch.arange(len(x)),
    "a view": lambda x: x[None].T @ torch.ones(1, 1),
    "a list": lambda x: torch.cat([torch.ones(1), x]),
    "an index into the host": lambda x: torch.ones(3)[x.long()],
    "an output": lambda x: torch.neg(x, out=torch.ones(3)),
    "a module": lambda x: nn.Linear(3, 1)(x),
    "a gradient": lambda x: torch.autograd.grad(x.requires_grad_().square().sum(), x)[0] + torch.ones(3),
    "a copy": lambda x: copy.deepcopy(x) + x.cpu(),
    "a host generator": lambda x: torch.rand(3, generator=torch.Generator(), device=x.device),
    "a device generator": lambda x: torch.rand(3, generator=torch.Generator(x.device)),
    "numpy": lambda x: x.numpy(),
    "an array": np.asarray,
}
WAITS = {
    "item": lambda x: x.sum().item(),
    "a condition": lambda x: bool(x.any()),
    "tolist": lambda x: x.tolist(),
    "cpu": lambda x: x.cpu(),
    "a copy to the host": lambda x: torch.ones(3).copy_(x),
    "nonzero": lambda x: x.nonzero(),
    "a mask": lambda x: x[x > 0],
    "unique": lambda x: x.unique(),
    "an upload": lambda x: torch.ones(3).to(x.device),
    "a new tensor": lambda x: x.new_tensor([1, 2]),
    "a host index": lambda x: x[[0, 2]],
}


@pytest.mark.parametrize("name", MIX_UPS)
def test_a_mix_up_raises(pretend, name):
    MIX_UPS[name](torch.ones(3))
    with pytest.raises((RuntimeError, TypeError), match=r"device|cuda"):
        MIX_UPS[name](torch.ones(3, device="cuda"))


@pytest.mark.parametrize("inferring", [False, True])
@pytest.mark.parametrize("name", WAITS)
def test_a_wait_is_counted(pretend, name, inferring):
    with torch.inference_mode(inferring):
        WAITS[name](torch.ones(3))
        assert pretend.counts == Counts()
        WAITS[name](torch.ones(3, device="cuda"))
    assert pretend.counts.waits.total() == 1


def test_operations_and_bytes_are_counted_and_views_are_free(pretend):
    x = torch.ones(10, 10).to("cuda", non_blocking=True)  # writes 400 bytes
    y = (x.T + x[0]) * torch.tensor(2.0)  # reads 440 and writes 400, and then 404 and 400
    torch._foreach_neg([x, x])  # one operation, which reads 800 and writes 800
    torch._foreach_neg([x, x.T])  # two
    counts = pretend.counts
    assert (counts.operations.total(), counts.bytes.total(), counts.waits.total()) == (6, 5244, 0)
    assert (y.device, y.sum().item()) == (torch.device("cuda:0"), 400)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without CUDA")
def test_it_leaves_torch_as_it_was():
    before = dict(vars(torch)), dict(vars(torch.cuda))
    with PretendGPU().installed():
        assert torch.cuda.is_available()
    assert (vars(torch), vars(torch.cuda)) == before
    with pytest.raises((AssertionError, RuntimeError)):
        torch.ones(1, device="cuda")
