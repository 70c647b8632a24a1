"""The pieces of a permutation puzzle, from its moves alone.

Two stickers are on one *piece* if the position of either tells where the other is, which is when the same
elements of the group fix them. A *family* is a set of pieces that can take each other's places.
"""

import numpy as np

from equisolve.symmetry.orbits import equivariant_maps
from equisolve.symmetry.refinement import Structure

MAX_PIECE = 64  # stickers; a larger block, such as a whole ring that only turns, stays single stickers
_MAX_TRIALS = 2**24  # positions × candidates in one orbit


def piece_families(moves: np.ndarray) -> list[np.ndarray]:
    """Return each family as all the ways that one of its pieces can lie, of shape [placements, stickers].

    The first column holds the positions of one orbit, each once. Stickers that never move are left out.

    Example:
        >>> [family.tolist() for family in piece_families(np.array([[1, 2, 0, 4, 5, 3], [1, 0, 2, 4, 3, 5]]))]
        [[[0, 3], [1, 4], [2, 5]]]
    """
    structure = Structure(moves, np.zeros(moves.shape[1], int))
    labels, taken, families = structure.start(named=True).positions, structure.orbit_sizes == 1, []
    for orbit in structure.orbits:
        if not taken[root := orbit.points[0]]:
            starts = np.flatnonzero((labels == labels[root]) & (structure.orbit_sizes == len(orbit.points)))
            family = orbit.points[:, None]
            if len(starts) * len(family) <= _MAX_TRIALS:
                family = equivariant_maps(orbit, moves, moves, starts).astype(int)
            taken[family] = True
            if family.shape[1] <= MAX_PIECE:
                families.append(family)
            else:
                _, apart = np.unique(structure.orbit_of[family[0]], return_index=True)
                families += [family[:, [column]] for column in apart]
    return families


def pieces_of(families: list[np.ndarray]) -> list[tuple[int, ...]]:
    """Return the stickers of every piece, the largest pieces first."""
    rows = (row for family in families for row in family[np.unique(family.min(axis=1), return_index=True)[1]])
    return sorted((tuple(row.tolist()) for row in rows), key=lambda piece: (-len(piece), piece))


def placement_colours(family: np.ndarray, colours: np.ndarray) -> np.ndarray:
    """Number a family's placements by the colours under their stickers, so that identical pieces agree."""
    return np.asarray(np.unique(colours[family], axis=0, return_inverse=True)[1]).ravel()


def place_colours(
    families: list[np.ndarray], goal: np.ndarray, shown: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Find permutations that keep pieces whole, and turn the goal into each of the colourings [n, positions].

    Returns:
        The permutations [n, positions], and whether each colouring has one [n].
    """
    permutations, rows = np.tile(np.arange(len(goal), dtype=np.int16), (len(shown), 1)), np.arange(len(shown))
    weights, both = np.random.default_rng(0).integers(2**62, size=len(goal)), np.vstack([goal, shown])
    for family in families:
        slots = family.min(axis=1)
        ways = family[np.argsort(slots, kind="stable")].reshape(len(np.unique(slots)), -1, family.shape[1])
        # A piece's least code, over the ways that it can lie, names it wherever it is.
        codes = both[:, ways] @ weights[: family.shape[1]]
        order = codes.min(axis=2).argsort(axis=1, kind="stable")
        placed = ways[order, np.take_along_axis(codes.argmin(axis=2), order, axis=1)]
        permutations[:, placed[0]] = placed[1:]
    return permutations, (shown[rows[:, None], permutations] == goal).all(axis=1)
