"""How each layer's variance divides among the irreps of the network's group."""

import numpy as np
import torch

from equisolve.errors import InputError
from equisolve.probing.subject import Subject
from equisolve.symmetry import fourier_basis


def irrep_energy(subject: Subject, states: np.ndarray | int) -> dict[str, dict[str, float]]:
    """Split each layer's variance among the irreducible representations (irreps) of the network's group.

    The variance is that of the activations about their channel's mean, and its split does not depend on the
    basis. The irreps of an octahedral group have their Mulliken symbols, in which A1g is the invariant one.
    Those of other groups are numbered from 0, the invariant one.

    Returns:
        For each probe point, a dict from each irrep's name to its share of the variance. The extra key "white
        noise" has the shares that independent units would give, ``d² / |G|`` for dimension d.
    """
    if isinstance(states, int):
        if states < 1:
            raise InputError(f"need at least one state, not {states}")
        states = subject.walks(states).states.numpy()
    basis = fourier_basis(subject.symmetry.group)
    matrix, matrices = torch.from_numpy(basis.matrix).float(), basis.group.matrices
    ends = np.cumsum([d * d // field for d, field in basis.kinds])
    rows = [part.tolist() for part in np.split(np.arange(subject.order), ends[:-1])]  # of each irrep
    if matrices is not None and _is_octahedral(matrices):
        names = [_name(basis.matrix[part], matrices) for part in rows]
    else:
        names = [f"{number:0{len(str(len(rows)))}} (d={d})" for number, d in enumerate(basis.dims)]
    squares = {point: torch.zeros(subject.order, dtype=torch.float64) for point in subject.points}
    sums = {point: torch.zeros(subject.channels[point], dtype=torch.float64) for point in subject.points}
    for part in subject.stream(states):
        for point, h in part.items():
            squares[point] += (matrix @ h).square().sum((0, 2))
            sums[point] += h.sum((0, 1))
    energies = {"white noise": torch.ones(subject.order, dtype=torch.float64)}
    for point in subject.points:
        of_mean = matrix.sum(1).square() * sums[point].square().sum() / (len(states) * subject.order**2)
        energies[point] = (squares[point] - of_mean).clamp_min(1e-30)
    irreps = sorted(zip(names, rows, strict=True))
    return {
        point: {name: float(energy[part].sum() / energy.sum()) for name, part in irreps}
        for point, energy in energies.items()
    }


def _is_octahedral(elements: np.ndarray) -> bool:
    """Whether the group's rotations are the 24 that permute the axes."""
    return np.allclose(elements, elements.round()) and int((np.linalg.det(elements) > 0).sum()) == 24


def _name(rows: np.ndarray, elements: np.ndarray) -> str:
    """From the irrep's dimension, and the signs of its character on a quarter turn and on the inversion."""
    d = round(len(rows) ** 0.5)
    character, traces = rows[:: d + 1].sum(0), np.trace(elements, axis1=1, axis2=2).round()
    quarter_turn = character[(traces == 1) & (np.linalg.det(elements) > 0)][:1]
    number = "" if d == 2 else "".join("1" if value > 0 else "2" for value in quarter_turn)
    return "AET"[d - 1] + number + "".join("g" if value > 0 else "u" for value in character[traces == -3])
