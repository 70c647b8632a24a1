"""Finite groups, their actions and their Fourier bases, as plain NumPy arrays."""

from equisolve.symmetry.fourier import FourierBasis, fourier_basis
from equisolve.symmetry.groups import Action, Group, octahedral_group, trivial_group
from equisolve.symmetry.irreps import irreps

__all__ = ["Action", "FourierBasis", "Group", "fourier_basis", "irreps", "octahedral_group", "trivial_group"]
