"""Finite groups, their actions and their Fourier bases, as plain NumPy arrays.

Start with `Action.from_generators`, which builds a `Group` and its `Action` from a few permutations, or with
`octahedral_group` for the symmetries of a cube. `irreps` finds a group's irreducible representations, and
`fourier_basis` arranges them into the basis in which equivariant layers compute.

Elements are numbered from 0, which is the identity. Groups act on the left: ``gh`` means "h, then g", and g
moves the value at point i to point g·i.
"""

from equisolve.symmetry.fourier import FourierBasis, fourier_basis
from equisolve.symmetry.groups import Action, Group, octahedral_group, trivial_group
from equisolve.symmetry.irreps import irreps

__all__ = ["Action", "FourierBasis", "Group", "fourier_basis", "irreps", "octahedral_group", "trivial_group"]
