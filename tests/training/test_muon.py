import copy
import pickle

import pytest
import torch
from torch import nn

from equisolve.nn import GroupLinear
from equisolve.symmetry import fourier_basis, octahedral_group
from equisolve.training import Muon
from equisolve.training.muon import orthogonalise


@pytest.mark.parametrize("shape", [(3, 8, 20), (20, 8)])
def test_orthogonalising_keeps_the_singular_vectors(shape):
    matrices = torch.randn(shape) * 100
    u, _, vh = torch.linalg.svd(matrices, full_matrices=False)
    inner = u.mT @ orthogonalise(matrices) @ vh.mT
    values = inner.diagonal(dim1=-2, dim2=-1)
    torch.testing.assert_close(inner, values.diag_embed(), atol=1e-4, rtol=0)
    assert 0.6 < values.min() <= values.max() < 1.25


@pytest.mark.skipif(not hasattr(torch.optim, "Muon"), reason="this torch has no Muon to compare with")
def test_steps_match_torchs_muon_and_adam():
    ours = nn.Linear(32, 48)
    theirs, x = copy.deepcopy(ours), torch.randn(64, 32)
    optimisers = [
        Muon(ours.named_parameters(), lr=0.05, adam_lr=0.01, momentum=0.9, weight_decay=0.1),
        torch.optim.Muon([theirs.weight], lr=0.05, momentum=0.9, weight_decay=0.1),
        torch.optim.Adam([theirs.bias], lr=0.01, betas=(0.9, 0.99)),
    ]
    for _ in range(3):
        sum((layer(x) - 3).square().mean() for layer in (ours, theirs)).backward()
        for optimiser in optimisers:
            optimiser.step()
            optimiser.zero_grad()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), atol=3e-3, rtol=0)


def test_weights_of_one_shape_step_as_each_would_alone():
    together = nn.ModuleList(nn.Linear(*sizes, bias=False) for sizes in [(32, 48), (48, 32), (32, 48)] * 2)
    alone = copy.deepcopy(together)
    optimisers = [Muon(module.named_parameters(), weight_decay=0.1) for module in (together, *alone)]
    for _ in range(2):
        for scale, (first, second) in enumerate(zip(together[1:], alone[1:], strict=True), start=1):
            first.weight.grad = second.weight.grad = 10**scale * torch.randn_like(first.weight)
        for optimiser in optimisers:
            optimiser.step()
    torch.testing.assert_close(together.state_dict(), alone.state_dict())


@pytest.mark.parametrize("copied", [lambda n: n, copy.deepcopy, lambda n: pickle.loads(pickle.dumps(n))])
def test_blocks_are_known_by_their_type_and_not_by_their_name(copied):
    network = nn.ModuleDict({"layer": GroupLinear(fourier_basis(octahedral_group()), 2, 2)})
    network.weights = nn.ParameterList([torch.zeros(2, 3, 3)])
    network = copied(network)
    hidden = Muon(network.named_parameters()).param_groups[0]["params"]
    assert list(map(id, hidden)) == list(map(id, network["layer"].weights))
