import numpy as np
import pytest

from equisolve import InputError
from equisolve.symmetry import Action, Group, fourier_basis, irreps, octahedral_group, trivial_group
from tests.helpers import OTHER_GROUPS, torus

GROUPS = {
    "trivial": (trivial_group(), [1]),
    "square": (torus().symmetries[8].group, [1, 1, 1, 1, 2]),
    "rotations": (octahedral_group(), [1, 1, 2, 3, 3]),
    "mirrors": (octahedral_group(mirrors=True), [1, 1, 1, 1, 2, 2, 3, 3, 3, 3]),
}
each_group = pytest.mark.parametrize(("group", "dims"), GROUPS.values(), ids=GROUPS)


@each_group
def test_the_table_is_the_product_of_the_matrices(group, dims):
    assert group.order == sum(d * d for d in dims)
    np.testing.assert_allclose(group.matrices[group.table], group.matrices[:, None] @ group.matrices)
    np.testing.assert_allclose(group.matrices[group.inverse], np.linalg.inv(group.matrices))


@each_group
def test_irreps_are_homomorphisms_with_orthonormal_characters(group, dims):
    found = irreps(group)
    assert [rho.shape[1] for rho in found] == dims
    for rho in found:
        np.testing.assert_allclose(rho[group.table], rho[:, None] @ rho, atol=1e-12)
    characters = np.array([np.trace(rho, axis1=1, axis2=2) for rho in found])
    np.testing.assert_allclose(characters @ characters.T / group.order, np.eye(len(dims)), atol=1e-12)


@each_group
def test_the_fourier_basis_is_orthogonal_and_starts_with_the_constant(group, dims):
    matrix = fourier_basis(group).matrix
    np.testing.assert_allclose(matrix @ matrix.T, np.eye(group.order), atol=1e-12)
    np.testing.assert_allclose(matrix[0], group.order**-0.5)


def test_groups_act_on_the_left():
    action, x = Action.regular(octahedral_group()), np.arange(24) * 10
    for g in range(24):
        assert (x[action.sources(g)][action.permutations[g]] == x).all()
    with pytest.raises(InputError, match="not a left action"):
        Action(action.group, action.group.table.T)


def test_orbits_of_the_square():
    action = torus().symmetries[8]
    assert action.representatives.tolist() == [0, 1, 4]
    assert action.orbits.tolist() == [0, 1, 0, 1, 2, 1, 0, 1, 0]


def test_an_infinite_group_is_refused():
    with pytest.raises(InputError, match="limit"):
        Group.from_generators([[[1, 1], [0, 1]]])


@pytest.mark.parametrize(
    ("name", "kinds"),
    [
        ("C3 in space", [(1, 1), (2, 2)]),
        ("A4", [(1, 1), (2, 2), (3, 1)]),
        ("C7:C3", [(1, 1), (2, 2), (6, 2)]),
        ("Q8 x S3", [(1, 1)] * 8 + [(2, 1)] * 4 + [(4, 4)] * 2 + [(8, 4)]),
    ],
)
def test_complex_and_quaternionic_irreps(name, kinds):
    group = OTHER_GROUPS[name]
    for rho in irreps(group):
        np.testing.assert_allclose(rho[:, None] @ rho, rho[group.table], atol=1e-11)
    basis = fourier_basis(group)
    assert basis.kinds == kinds
    np.testing.assert_allclose(basis.matrix @ basis.matrix.T, np.eye(group.order), atol=1e-11)
