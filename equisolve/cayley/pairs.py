"""Inputs that say how two pieces lie relative to each other.

Two pairs of placed pieces share an input when recolouring by a symmetry makes one look like the other. On the
cube an input is then two slots and the rotation between the pieces in them. A walk's early moves change
which pieces are where, but its last moves show in these relations, which a network is slow to find by itself.
"""

import numpy as np

from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.symmetry import Symmetry
from equisolve.errors import InputError
from equisolve.symmetry import Action

MAX_ENTRIES = 4_000_000  # pairs of pieces × placements²; the cube has 109,440


def pair_encoding(symmetry: Symmetry) -> tuple[np.ndarray, np.ndarray, Action]:
    """The "pieces" encoding, the input for each [pair, placement, placement], and the action on all inputs.

    Pairs are in the order of `numpy.triu_indices`, and a piece's placements in the order of their inputs.
    """
    puzzle = symmetry.puzzle
    singles, action = symmetry.encoding("pieces")  # its inputs are numbered as ``puzzle.looks``
    placements = [np.unique(row[row >= 0]) for row in puzzle.looks]
    first, second = np.triu_indices(len(placements), 1)
    most = max(map(len, placements))
    if not 0 < len(first) * most**2 <= MAX_ENTRIES:
        raise InputError(
            f"{puzzle.name} has {len(first) * most**2:,} pairs of placements; "
            f"the pairs encoding takes from 1 to {MAX_ENTRIES:,}"
        )
    looks = np.array([np.resize(row, most) for row in placements])
    a, b = np.broadcast_arrays(looks[first, :, None], looks[second, None, :])
    every_look = _every_look(puzzle)
    covers = np.zeros((action.size, puzzle.size), dtype=np.float32)
    for look, number in every_look.items():
        covers[number, [position for position, _ in look]] = 1
    possible = (covers @ covers.T == 0)[a, b]
    recolourings = _recolourings(puzzle, every_look)

    def codes(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        images = recolourings[:, a], recolourings[:, b]
        return np.asarray((np.minimum(*images) * action.size + np.maximum(*images)).min(axis=0))

    distinct, numbers = np.unique(codes(a[possible], b[possible]), return_inverse=True)
    table = np.zeros(a.shape, dtype=int)
    table[possible] = action.size + numbers
    one, other = np.divmod(distinct, action.size)
    images = [np.searchsorted(distinct, codes(g[one], g[other])) for g in action.permutations]
    both = np.concatenate([action.permutations, action.size + np.array(images)], axis=1)
    return np.where(puzzle.looks[..., None] < 0, -1, singles), table, Action(action.group, both)


def _every_look(puzzle: Puzzle) -> dict[frozenset[tuple[int, int]], int]:
    return {puzzle.look(*at): puzzle.looks[tuple(at)] for at in np.argwhere(puzzle.looks >= 0)}


def _recolourings(puzzle: Puzzle, numbers: dict[frozenset[tuple[int, int]], int]) -> np.ndarray:
    """[recolouring, look] → look, for the symmetries that make no impossible piece, as the cube's mirrors do.

    They come from the puzzle's largest group, so that a dense twin gets the same inputs.
    """
    rows = []
    for colours in Symmetry(puzzle, max(puzzle.symmetries)).recolourings.tolist():
        row = [numbers.get(frozenset((at, colours[colour]) for at, colour in look)) for look in numbers]
        if None not in row:
            rows.append(row)
    return np.array(rows)
