"""The basis in which a group convolution is block diagonal."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from equisolve.symmetry.groups import Group
from equisolve.symmetry.irreps import irreps
from equisolve.symmetry.regular import field_of


@dataclass(frozen=True, eq=False)
class FourierBasis:
    """An orthogonal basis for functions on a group, in which a group convolution is block diagonal.

    Rows are indexed by (ρ, i, j), where ρ is an irreducible representation (irrep) of dimension d, and
    columns by the group elements g. For a real irrep the entry is ``sqrt(d / order) * ρ(g)[i, j]``. The group
    mixes only the index i, so any linear map along j is equivariant. Use `fourier_basis` to make one.

    Attributes:
        group: The group on which the functions are defined.
        dims: The dimension d of each irrep, in the order of the rows.
        matrix: The change of basis, of shape [order, order].
        fields: Empty if all irreps are of real type. Otherwise it holds 1 for each irrep of real type, 2 for
            complex type and 4 for quaternionic type. The last two keep only the first d / field values of i,
            and their maps along j must be complex or quaternionic matrices.
    """

    group: Group
    dims: tuple[int, ...]
    matrix: np.ndarray = field(repr=False)
    fields: tuple[int, ...] = ()

    @property
    def kinds(self) -> list[tuple[int, int]]:
        """The pair (dimension, field) of each irrep, where the field is 1, 2 or 4 as in `fields`."""
        return list(zip(self.dims, self.fields or [1] * len(self.dims), strict=True))


@lru_cache(maxsize=16)
def fourier_basis(group: Group) -> FourierBasis:
    """Compute a Fourier basis of a group.

    The basis is not unique, and rounding noise on another machine may select a different one. Store it beside
    any weights that are expressed in it.

    Args:
        group: Any finite group. The result is cached for each `Group` object.

    Example:
        >>> from equisolve.symmetry import Action
        >>> basis = fourier_basis(Action.from_generators([[1, 2, 0], [1, 0, 2]]).group)
        >>> basis.dims
        (1, 1, 2)
        >>> np.allclose(basis.matrix @ basis.matrix.T, np.eye(6))
        True
    """
    blocks = irreps(group)
    dims, fields = tuple(rho.shape[1] for rho in blocks), tuple(map(field_of, blocks))
    rows = [
        np.sqrt(d / group.order) * rho[:, : d // k].reshape(group.order, -1).T
        for rho, d, k in zip(blocks, dims, fields, strict=True)
    ]
    return FourierBasis(group, dims, np.concatenate(rows), fields if max(fields) > 1 else ())
