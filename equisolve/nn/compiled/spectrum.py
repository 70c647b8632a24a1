"""The group's Fourier transform in two cheap steps, and a layer's weights in its basis.

Take a subgroup H whose elements commute and square to the identity. A Walsh–Hadamard transform on each coset
Hg needs only additions. In a basis that suits H, what remains is one small matrix for each character of H.
With the cube's 48 symmetries that is 3 additions and 6 multiplications a unit, in place of 48.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from torch import Tensor

from equisolve.nn.layers import GroupLinear

MAX_SUBGROUP = 8  # its transform must fit in the registers


class Irrep(NamedTuple):
    """``matrix`` [d, out, d, in] acts along (j, channel) on the spectrum's ``rows`` [i, j], for each i."""

    rows: np.ndarray
    matrix: np.ndarray


class Factorisation(NamedTuple):
    """``cosets`` [coset, h] lists the elements. Character χ has the spectrum's ``rows[χ]``, which are
    ``matrices[χ]`` [row, coset] times the cosets' χ-th Walsh–Hadamard coefficients. Its transpose inverts it.
    """

    cosets: np.ndarray
    rows: np.ndarray
    matrices: np.ndarray

    def matrix(self) -> np.ndarray:
        """Both steps as one orthogonal matrix [row, g]."""
        whole = np.zeros((self.rows.size, self.rows.size))
        for rows, matrix, signs in zip(self.rows, self.matrices, _hadamard(len(self.rows)), strict=True):
            whole[rows[:, None, None], self.cosets] = matrix[..., None] * signs
        return whole


def as_array(tensor: Tensor) -> np.ndarray:
    return tensor.detach().numpy().astype(np.float64)


def fourier_matrix(layer: GroupLinear) -> np.ndarray:
    return as_array(layer.fourier) + as_array(layer.fourier_residual)


def irreps_of(layer: GroupLinear) -> Iterator[Irrep]:
    first = 0
    for stack, copies in zip(layer.blocks(), layer.copies, strict=True):
        d = stack.shape[1] // layer.out_channels
        for matrix in as_array(stack):
            rows = np.arange(first, first := first + copies * d).reshape(copies, d)
            yield Irrep(rows, matrix.reshape(d, layer.out_channels, d, layer.in_channels))


def factorise(layer: GroupLinear, table: np.ndarray) -> Factorisation:
    """For the group with this multiplication table. The basis changes only along i, which no weight sees."""
    fourier, irreps = fourier_matrix(layer), [irrep.rows for irrep in irreps_of(layer)]
    subgroup = _subgroup(table) if all(len(rows) == rows.shape[1] for rows in irreps) else [0]
    generators = [subgroup[1 << bit] for bit in range(len(subgroup).bit_length() - 1)]
    for rows in irreps if generators else []:
        copies = fourier[rows[:, 0]]  # how H acts on i; this sum of its generators tells its characters apart
        action = sum(2**bit * copies[:, table[h]] @ copies.T for bit, h in enumerate(generators))
        fourier[rows] = np.einsum("ik,ijg->kjg", np.linalg.eigh(action)[1], fourier[rows])
    cosets = table[subgroup][:, np.unique(table[subgroup].min(axis=0))].T
    parts = np.einsum("rkh,hx->xrk", fourier[:, cosets], _hadamard(len(subgroup))) / len(subgroup)
    rows = np.argsort(np.square(parts).sum(2).argmax(0), kind="stable").reshape(len(subgroup), -1)
    return Factorisation(cosets, rows, np.take_along_axis(parts, rows[..., None], axis=1))


def _subgroup(table: np.ndarray) -> list[int]:
    """A large H, listed so that multiplying elements is the exclusive or of their places."""
    involutions, best = np.flatnonzero(table.diagonal() == 0)[1:].tolist(), [0]
    for start in range(len(involutions)):
        found = [0]
        for h in involutions[start:] + involutions[:start]:
            if len(found) < MAX_SUBGROUP and h not in found and (table[h, found] == table[found, h]).all():
                found += table[h, found].tolist()
        best = max(best, found, key=len)
        if len(best) == MAX_SUBGROUP:
            break
    return best


def _hadamard(size: int) -> np.ndarray:
    return np.array([[(-1) ** (a & b).bit_count() for b in range(size)] for a in range(size)])
