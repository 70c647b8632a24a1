"""The megaminx. Every move and symmetry is derived from where the stickers are."""

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.puzzles.geometry import both_ways, clockwise, pieces_of, point_action, point_permutation
from equisolve.symmetry import Group

MEGAMINX_FACES = ("U", "F", "R", "BR", "BL", "L", "D", "B", "DL", "FL", "FR", "DR")


class Megaminx(Puzzle):
    """20 corners and 30 edges, with symmetry groups of order 60 and 120. A move turns one face by a fifth.

    F, R, BR, BL and L lie round U, anticlockwise as seen from it. Opposite those six are D, B, DL, FL, FR
    and DR. Each face has ten stickers, clockwise from the edge that it shares with the first face named.
    """

    def __init__(self) -> None:
        up, front = np.array([0.0, 1, 0]), np.array([0, 1, 2]) / 5**0.5
        ring = [np.linalg.matrix_power(clockwise(up, 5).T, k) @ front for k in range(5)]
        normals = np.array([up, *ring, -up, *-np.array(ring)])
        near = np.isclose(normals @ normals.T, 5**-0.5)
        cubies = []  # each sticker's piece, as the sum of its faces' normals
        for normal, neighbours in zip(normals, near, strict=True):
            sides = [
                np.linalg.matrix_power(clockwise(normal, 5), k) @ normals[neighbours][0] for k in range(6)
            ]
            cubies += [normal + sides[k] + corner * sides[k + 1] for k in range(5) for corner in (0, 1)]
        points = np.array(cubies) + normals.repeat(10, axis=0)
        heights = np.array(cubies) @ normals.T
        moves: dict[str, np.ndarray] = {}
        for face, normal, height in zip(MEGAMINX_FACES, normals, heights.T, strict=True):
            moves |= both_ways(face, point_permutation(points, clockwise(normal, 5)), height > 1.4)
        turns = [clockwise(up, 5), clockwise(front, 5)]
        super().__init__(
            "megaminx",
            moves,
            pieces=pieces_of(np.array(cubies)),
            colours=[face for face in MEGAMINX_FACES for _ in range(10)],
            symmetries=[
                point_action(points, Group.from_generators(g)) for g in (turns, [*turns, -np.eye(3)])
            ],
        )


def named(_: str) -> Megaminx:
    return Megaminx()
