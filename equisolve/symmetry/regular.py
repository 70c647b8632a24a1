"""Every real irrep of any finite group, cut out of its regular representation.

The matrices that commute with a real irrep are a copy of the real numbers, the complex numbers or the
quaternions: its field, of dimension 1, 2 or 4. An irrep of dimension d occurs d / field times.
"""

import numpy as np

from equisolve.symmetry.groups import Group

# The products of 1, i, j and k.
_UNITS = np.array([[1, 2, 3, 4], [2, -1, 4, -3], [3, -4, -1, 2], [4, 3, -2, -1]])
PRODUCTS = np.sign(_UNITS)[..., None] * np.eye(4)[np.abs(_UNITS) - 1]
"""Structure constants of the quaternions. Entry [a, b, c] is the coefficient of unit c in the product ab."""


def field_of(rho: np.ndarray) -> int:
    """Return 1, 2 or 4 for a real irrep [order, d, d] of real, complex or quaternionic type."""
    return round(float(np.mean(np.trace(rho, axis1=1, axis2=2) ** 2)))


def regular_irreps(group: Group) -> list[np.ndarray]:
    """Return all real irreps, sorted by dimension and field, each in the basis of `_over_its_field`."""
    random, order = np.random.default_rng(0), group.order
    noise = random.normal(size=order)
    # A generic symmetric matrix that commutes with left multiplication has the irreps as its eigenspaces.
    values, vectors = np.linalg.eigh((noise + noise[group.inverse])[group.table[group.inverse]])
    found: dict[tuple[float, ...], np.ndarray] = {}
    for space in np.split(vectors, np.flatnonzero(np.diff(values) > 1e-9) + 1, axis=1):
        character = (space @ space.T)[group.table, np.arange(order)].sum(1)
        key = (space.shape[1], round(np.mean(character**2)), *-character.round(6))
        if key not in found:
            rho = np.stack([space[row].T @ space for row in group.table])
            found[key] = _over_its_field(rho, random)
    return [found[key] for key in sorted(found)]


def _over_its_field(rho: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Rewrite an irrep in a basis adapted to its field, whose vector (a, i) is unit a times a vector vᵢ.

    The rows (1, i) of each matrix then determine its other rows.
    """
    size, units = rho.shape[1], [np.eye(rho.shape[1])]
    while len(units) < min(3, field_of(rho)):
        unit = np.mean(rho @ random.normal(size=(size, size)) @ rho.swapaxes(1, 2), axis=0)
        unit -= sum(np.vdot(other, unit) / size * other for other in units)
        units.append(unit * size**0.5 / np.linalg.norm(unit))
    if len(units) == 3:
        units.append(units[1] @ units[2])
    basis = np.zeros((len(units), size // len(units), size))
    for i in range(basis.shape[1]):
        vector, known = random.normal(size=size), basis.reshape(size, size)
        vector -= known.T @ known @ vector
        basis[:, i] = np.array(units) @ vector / np.linalg.norm(vector)
    change = basis.reshape(size, size)
    return change @ rho @ change.T
