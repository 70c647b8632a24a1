"""Real irreducible representations of a finite group.

For a subgroup of O(3) they are found by restricting the representations of O(3), if that gives them all.
Otherwise they come from the regular representation.
"""

from collections.abc import Iterator

import numpy as np

from equisolve.symmetry.groups import Group
from equisolve.symmetry.regular import field_of, regular_irreps

MAX_DEGREE = 8


def irreps(group: Group) -> list[np.ndarray]:
    """Compute the real irreducible representations (irreps) of a finite group.

    A complex irrep and its conjugate count as one real irrep of twice the dimension.

    Args:
        group: Any finite group.

    Returns:
        One array of orthogonal matrices for each irrep, of shape [order, d, d]. They are sorted by their
        dimension d, and the trivial irrep is first.

    Example:
        >>> from equisolve.symmetry import octahedral_group
        >>> [rho.shape[1] for rho in irreps(octahedral_group())]
        [1, 1, 2, 3, 3]
    """
    if group.order == 1:
        return [np.ones((1, 1, 1))]
    if (matrices := matrices_in_space(group)) is None:
        return regular_irreps(group)
    found: dict[tuple[float, ...], np.ndarray] = {}
    for _, _, restricted in restrictions(matrices):
        for rho in _split(restricted):
            if field_of(rho) > 1:
                return regular_irreps(group)
            found.setdefault((rho.shape[1], *-np.trace(rho, axis1=1, axis2=2).round(6)), rho)
        if sum(rho.shape[1] ** 2 for rho in found.values()) == group.order:
            return [found[key] for key in sorted(found)]
    return regular_irreps(group)


def matrices_in_space(group: Group) -> np.ndarray | None:
    """The group's matrices, if they make it a subgroup of O(3)."""
    matrices = group.matrices
    if matrices is None or matrices.shape[1] != 3:
        return None
    return matrices if np.allclose(matrices @ _t(matrices), np.eye(3)) else None


def restrictions(matrices: np.ndarray) -> Iterator[tuple[int, int, np.ndarray]]:
    """The degree and parity of each irrep of O(3), and its value at the matrices.

    Y(Rx) = D(R) Y(x) is solved for D by least squares. That is exact to float64, whereas e3nn's own
    ``D_from_matrix`` is so only after a process-wide change of the default dtype.
    """
    import torch
    from e3nn import o3

    points = np.random.default_rng(0).normal(size=(8 * MAX_DEGREE, 3))
    moved = torch.from_numpy(points @ _t(matrices))  # [order, points, 3], the identity first
    for degree in range(MAX_DEGREE + 1):
        harmonics = o3.spherical_harmonics(degree, moved, normalize=True).numpy()
        wigner = _t(np.linalg.pinv(harmonics[0]) @ harmonics)
        yield degree, (-1) ** degree, wigner
        yield degree, -((-1) ** degree), wigner * np.linalg.det(matrices).round()[:, None, None]


def _split(rho: np.ndarray) -> Iterator[np.ndarray]:
    """Irreducible blocks: the eigenspaces of a generic symmetric matrix that commutes with rho."""
    noise = np.random.default_rng(0).normal(size=rho.shape[1:])
    values, vectors = np.linalg.eigh(np.mean(rho @ (noise + noise.T) @ _t(rho), axis=0))
    for space in np.split(vectors, np.flatnonzero(np.diff(values) > 1e-8) + 1, axis=1):
        yield space.T @ rho @ space


def _t(matrices: np.ndarray) -> np.ndarray:
    return matrices.swapaxes(-1, -2)
