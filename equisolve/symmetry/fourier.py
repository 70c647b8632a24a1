"""The basis in which a group convolution is block diagonal."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from equisolve.symmetry.groups import Group
from equisolve.symmetry.irreps import irreps
from equisolve.symmetry.regular import field_of


@dataclass(frozen=True, eq=False)
class FourierBasis:
    """An orthogonal matrix whose row (ρ, i, j) is √(d/|G|)·ρ(g)[i, j], with one column for each g.

    ``dims`` holds each irrep's dimension d, in the order of the rows. The group mixes only the index i,
    so any linear map along j is equivariant.

    ``fields`` is empty if all irreps are real. Otherwise it has 1 for each real one, 2 for each complex and 4
    for each quaternionic one. Those keep only the first d / field values of i, and their maps along j must
    be complex or quaternionic matrices.
    """

    group: Group
    dims: tuple[int, ...]
    matrix: np.ndarray = field(repr=False)
    fields: tuple[int, ...] = ()

    @property
    def kinds(self) -> list[tuple[int, int]]:
        """Each irrep's dimension and field."""
        return list(zip(self.dims, self.fields or [1] * len(self.dims), strict=True))


@lru_cache(maxsize=16)
def fourier_basis(group: Group) -> FourierBasis:
    """Derive a basis. Rounding noise may change the result entirely, so store it beside any weights."""
    blocks = irreps(group)
    dims, fields = tuple(rho.shape[1] for rho in blocks), tuple(map(field_of, blocks))
    rows = [
        np.sqrt(d / group.order) * rho[:, : d // k].reshape(group.order, -1).T
        for rho, d, k in zip(blocks, dims, fields, strict=True)
    ]
    return FourierBasis(group, dims, np.concatenate(rows), fields if max(fields) > 1 else ())
