"""Between features over permuted points and e3nn's irreducible representations of O(3)."""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from equisolve.errors import InputError
from equisolve.nn.actions import check_shape
from equisolve.symmetry import Action
from equisolve.symmetry.irreps import MAX_DEGREE, matrices_in_space, restrictions


class IrrepsBridge(nn.Module):
    """Converts features [batch, points, channels] to e3nn's layout and back, for a group of motions in space.

    When g permutes the points, the converted features turn as ``irreps.D_from_matrix(group.matrices[g])``. So
    any e3nn layer between `to_irreps` and `from_irreps` is equivariant. `to_irreps` keeps lengths and loses
    nothing, and `from_irreps` is its transpose, which undoes it. The irreps may have more dimensions than the
    features, because an irrep of O(3) can hold several of the finite group's.

    Args:
        action: How the group permutes the points. Use ``Action.regular(group)`` for the activations of
            `GroupLinear`. The group must have orthogonal 3×3 ``matrices``, as a built-in cube's has.
        channels: The number of channels at each point.

    Attributes:
        irreps: The ``e3nn.o3.Irreps`` of the converted features, of the lowest degrees that hold them.

    Example:
        >>> from equisolve.symmetry import octahedral_group
        >>> bridge = IrrepsBridge(Action.regular(octahedral_group()), channels=2)
        >>> bridge.irreps
        2x0e+6x1o+6x2e+2x3o
        >>> h = torch.randn(5, 24, 2)
        >>> torch.allclose(bridge.from_irreps(bridge.to_irreps(h)), h, atol=1e-5)
        True
    """

    matrix: Tensor
    residual: Tensor

    def __init__(self, action: Action, channels: int) -> None:
        from e3nn import o3

        super().__init__()
        if channels < 1:
            raise InputError(f"features need at least one channel, not {channels}")
        blocks = _embedding(action)
        self.channels, self._shapes = channels, [rows.shape[:2] for rows in blocks.values()]
        self.irreps: Any = o3.Irreps([(len(rows) * channels, irrep) for irrep, rows in blocks.items()])
        exact = torch.from_numpy(np.concatenate([rows.reshape(-1, action.size) for rows in blocks.values()]))
        self.register_buffer("matrix", exact.float())  # two terms, as in GroupLinear
        self.register_buffer("residual", (exact - exact.float()).float())

    def to_irreps(self, x: Tensor) -> Tensor:
        """Map features [batch, points, channels] to e3nn's [batch, irreps.dim]."""
        check_shape(x, self.matrix.shape[1], self.channels)
        parts = ((self.matrix + self.residual) @ x).split([copies * d for copies, d in self._shapes], 1)
        pairs = zip(parts, self._shapes, strict=True)
        return torch.cat([part.unflatten(1, shape).mT.flatten(1) for part, shape in pairs], 1)

    def from_irreps(self, y: Tensor) -> Tensor:
        """Map e3nn's [batch, irreps.dim] to features [batch, points, channels]."""
        if y.shape[1:] != (self.irreps.dim,):
            raise InputError(f"expected [batch, {self.irreps.dim}], got {list(y.shape)}")
        pairs = zip(y.split([block.dim for block in self.irreps], 1), self._shapes, strict=True)
        rows = [part.unflatten(1, (copies, -1, d)).mT.flatten(1, 2) for part, (copies, d) in pairs]
        return (self.matrix + self.residual).T @ torch.cat(rows, 1)


def _embedding(action: Action) -> dict[tuple[int, int], np.ndarray]:
    """For each (degree, parity), maps [copies, 2·degree + 1, points] that together keep lengths.

    A random matrix, averaged over the group, is equivariant, and so is its polar factor. That takes as much
    of the space not yet covered as one copy of the irrep can hold.
    """
    if (matrices := matrices_in_space(action.group)) is None:
        raise InputError("e3nn's irreps need a group of orthogonal 3×3 matrices, and this one has none")
    rng, uncovered, blocks = np.random.default_rng(0), np.eye(action.size), {}
    for degree, parity, wigner in restrictions(matrices):
        copies = []
        while True:
            noise = rng.normal(size=(2 * degree + 1, action.size))
            averaged = np.einsum("gji,jgp->ip", wigner, noise[:, action.permutations]) / len(wigner)
            left, sizes, right = np.linalg.svd(averaged @ uncovered, full_matrices=False)
            if not (kept := sizes > 1e-8).any():
                break
            copies.append(left[:, kept] @ right[kept])
            uncovered -= right[kept].T @ right[kept]
        if copies:
            blocks[degree, parity] = np.array(copies)
        if np.trace(uncovered) < 0.5:
            return blocks
    raise InputError(f"these features need irreps of a degree above the limit of {MAX_DEGREE}")
