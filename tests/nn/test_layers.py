import numpy as np
import pytest
import torch
from torch import nn

from equisolve import InputError
from equisolve.nn import GroupLinear, Lift, Readout, assert_equivariant, equivariance_error
from equisolve.symmetry import Action, fourier_basis, octahedral_group, trivial_group
from tests.helpers import OTHER_GROUPS, randomise, torus

GROUPS = [trivial_group(), octahedral_group(), octahedral_group(mirrors=True), *OTHER_GROUPS.values()]
each_group = pytest.mark.parametrize("group", GROUPS, ids=repr)


@each_group
@pytest.mark.parametrize("activation", [None, "relu", "silu"])
@pytest.mark.parametrize("batch", [1, 5])
def test_outputs_and_gradients_match_the_expanded_matrix(group, activation, batch):
    layer = randomise(GroupLinear(fourier_basis(group), 3, 4, activation=activation))
    h = torch.randn(batch, group.order, 3, dtype=torch.float64, requires_grad=True)
    probe = torch.randn(batch, group.order, 4, dtype=torch.float64)
    fast, slow = (
        (y := forward(h), *torch.autograd.grad((y * probe).sum(), [h, *layer.parameters()]))
        for forward in (layer, layer.reference)
    )
    torch.testing.assert_close(fast, slow, atol=1e-11, rtol=0)
    assert y.abs().max() > 0


@each_group
def test_the_layer_spans_exactly_the_group_convolutions(group):
    layer = randomise(GroupLinear(fourier_basis(group), 1, 1))
    matrix = layer.expanded()
    torch.testing.assert_close(matrix, matrix[0][group.table[group.inverse]])  # M[g, h] = K[g⁻¹h]
    rows = [torch.autograd.grad(k, list(layer.weights), retain_graph=True) for k in matrix[0]]
    jacobian = torch.stack([torch.cat([block.flatten() for block in row]) for row in rows])
    assert jacobian.shape == (group.order, group.order)
    assert torch.linalg.matrix_rank(jacobian) == group.order


@pytest.mark.parametrize("group", GROUPS[1:], ids=repr)
def test_the_layer_is_equivariant_and_a_dense_one_is_not(group):
    regular, h = Action.regular(group), torch.randn(2, group.order, 3, dtype=torch.float64)
    layer = randomise(GroupLinear(fourier_basis(group), 3, 2, activation="relu"))
    assert_equivariant(layer, h, regular, regular, tolerance=1e-11)
    dense = nn.Sequential(nn.Flatten(), nn.Linear(group.order * 3, group.order)).double()
    with pytest.raises(AssertionError, match="not equivariant"):
        assert_equivariant(dense, h, regular, regular)


def test_lift_and_readout_are_equivariant_where_points_have_stabilisers():
    points = torus().symmetries[8]
    regular, x = Action.regular(points.group), torch.randn(2, 9, dtype=torch.float64)
    assert equivariance_error(Lift(points), x, points, regular) == 0
    assert set(Lift(points)(x)[0].flatten().tolist()) == set(x[0].tolist())
    readout, h = randomise(Readout(points, 3)), torch.randn(2, 8, 3, dtype=torch.float64)
    assert equivariance_error(readout, h, regular, points) < 1e-12
    assert equivariance_error(readout, h, regular, None) > 0.01


def test_nan_fails_the_check():
    regular = Action.regular(octahedral_group())
    assert np.isnan(equivariance_error(lambda x: x * torch.nan, torch.ones(1, 24), regular, regular))
    with pytest.raises(AssertionError):
        assert_equivariant(lambda x: x * torch.nan, torch.ones(1, 24), regular, regular)


def test_autocast_computes_in_bfloat16_and_keeps_float32_gradients():
    layer, h = GroupLinear(fourier_basis(octahedral_group()), 3, 4), torch.randn(5, 24, 3)
    with torch.autocast("cpu", torch.bfloat16):
        y = layer(h)
    y.sum().backward()
    assert (y.dtype, layer.bias.grad.dtype) == (torch.bfloat16, torch.float32)
    torch.testing.assert_close(y.float(), layer(h), atol=0.1, rtol=0)


def test_a_wrong_shape_is_named():
    with pytest.raises(InputError, match=r"expected \[batch, 24, 3\], got \[5, 72\]"):
        GroupLinear(fourier_basis(octahedral_group()), 3, 4)(torch.zeros(5, 72))
