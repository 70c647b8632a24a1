"""The basis in which a group convolution is block diagonal."""

from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from equisolve.symmetry.groups import Group
from equisolve.symmetry.irreps import irreps


@dataclass(frozen=True, eq=False)
class FourierBasis:
    """An orthogonal matrix whose row (ρ, i, j) is √(d/|G|)·ρ(g)[i, j], with one column for each g.

    ``dims`` holds each irrep's dimension d, in the order of the rows. The group mixes only the index i,
    so any linear map along j is equivariant.
    """

    group: Group
    dims: tuple[int, ...]
    matrix: np.ndarray = field(repr=False)


@lru_cache(maxsize=16)
def fourier_basis(group: Group) -> FourierBasis:
    """Derive a basis. Rounding noise may change the result entirely, so store it beside any weights."""
    blocks = irreps(group)
    rows = [np.sqrt(rho.shape[1] / group.order) * rho.reshape(group.order, -1).T for rho in blocks]
    return FourierBasis(group, tuple(rho.shape[1] for rho in blocks), np.concatenate(rows))
