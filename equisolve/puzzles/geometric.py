"""Larger and smaller twisty puzzles. Every move and symmetry is derived from where the stickers are."""

from collections.abc import Mapping

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.cube.geometry import FACES, NORMALS, face_points
from equisolve.errors import InputError
from equisolve.symmetry import Action, Group, octahedral_group

MAX_SIZE = 6  # a state is one byte for each piece, so a puzzle has at most 256 stickers
MEGAMINX_FACES = ("U", "F", "R", "BR", "BL", "L", "D", "B", "DL", "FL", "FR", "DR")


class NCube(Puzzle):
    """An n×n×n cube, with symmetry groups of order 24 and 48. Centre pieces of one colour are identical.

    A move is a quarter turn of one layer: R is the outer one, and 2R the next. Stickers are numbered as on
    the 3×3×3. The 2×2×2 is solved in any orientation, and the others only with U up and F in front.

    Args:
        size: From 2 to 6.
    """

    def __init__(self, size: int = 4) -> None:
        if size not in range(2, MAX_SIZE + 1):
            raise InputError(f"a cube's size is from 2 to {MAX_SIZE}, not {size}")
        points = np.concatenate([face_points(face, size) for face in FACES])
        cubies = points.clip(1 - size, size - 1)
        moves: dict[str, np.ndarray] = {}
        self.aliases: dict[str, tuple[str, ...]] = {}
        for number, face in enumerate(FACES):
            turn, layers = _permutation(points, _clockwise(NORMALS[face], 4)), []
            for depth in range(1, size + 1):
                if 2 * depth <= size + (number < 3):
                    layers.append(_layer(face, depth))
                    moves |= _both_ways(layers[-1], turn, cubies @ NORMALS[face] == size + 1 - 2 * depth)
                else:
                    layers.append(_layer(FACES[number - 3], size + 1 - depth) + "'")
                    self.aliases[_layer(face, depth)] = (layers[-1],)
                self.aliases[f"{depth}{face}w"] = tuple(layers)
            self.aliases[f"{face}w"] = tuple(layers[:2])
        self.aliases |= {
            axis: self.aliases[f"{size}{face}w"] for axis, face in zip("xyz", "RUF", strict=True)
        }
        symmetries = [_action(points, octahedral_group(mirrors=mirrors)) for mirrors in (False, True)]
        super().__init__(
            f"cube{size}",
            moves,
            pieces=_pieces(cubies),
            colours=[face for face in FACES for _ in range(size**2)],
            goals=list(symmetries[0].permutations[1:]) if size == 2 else (),
            symmetries=symmetries,
        )


class Megaminx(Puzzle):
    """20 corners and 30 edges, with symmetry groups of order 60 and 120. A move turns one face by a fifth.

    F, R, BR, BL and L lie round U, anticlockwise as seen from it. Opposite those six are D, B, DL, FL, FR
    and DR. Each face has ten stickers, clockwise from the edge that it shares with the first face named.
    """

    def __init__(self) -> None:
        up, front = np.array([0.0, 1, 0]), np.array([0, 1, 2]) / 5**0.5
        ring = [np.linalg.matrix_power(_clockwise(up, 5).T, k) @ front for k in range(5)]
        normals = np.array([up, *ring, -up, *-np.array(ring)])
        near = np.isclose(normals @ normals.T, 5**-0.5)
        cubies = []  # each sticker's piece, as the sum of its faces' normals
        for normal, neighbours in zip(normals, near, strict=True):
            sides = [
                np.linalg.matrix_power(_clockwise(normal, 5), k) @ normals[neighbours][0] for k in range(6)
            ]
            cubies += [normal + sides[k] + corner * sides[k + 1] for k in range(5) for corner in (0, 1)]
        points = np.array(cubies) + normals.repeat(10, axis=0)
        heights = np.array(cubies) @ normals.T
        moves: dict[str, np.ndarray] = {}
        for face, normal, height in zip(MEGAMINX_FACES, normals, heights.T, strict=True):
            moves |= _both_ways(face, _permutation(points, _clockwise(normal, 5)), height > 1.4)
        turns = [_clockwise(up, 5), _clockwise(front, 5)]
        super().__init__(
            "megaminx",
            moves,
            pieces=_pieces(np.array(cubies)),
            colours=[face for face in MEGAMINX_FACES for _ in range(10)],
            symmetries=[_action(points, Group.from_generators(g)) for g in (turns, [*turns, -np.eye(3)])],
        )


def _layer(face: str, depth: int) -> str:
    return face if depth == 1 else f"{depth}{face}"


def _clockwise(axis: np.ndarray, parts: int) -> np.ndarray:
    """The turn by one of so many parts of a circle, as seen from the tip of a unit vector."""
    along, angle = np.outer(axis, axis), 2 * np.pi / parts
    return np.asarray(along + np.cos(angle) * (np.eye(3) - along) + np.sin(angle) * np.cross(axis, np.eye(3)))


def _permutation(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.norm((points @ matrix.T)[:, None] - points, axis=2).argmin(axis=1))


def _both_ways(name: str, turn: np.ndarray, moving: np.ndarray) -> Mapping[str, np.ndarray]:
    move = np.where(moving, turn, np.arange(len(turn)))
    return {name: move, f"{name}'": np.argsort(move)}


def _action(points: np.ndarray, group: Group) -> Action:
    assert group.matrices is not None
    return Action(group, np.array([_permutation(points, matrix) for matrix in group.matrices]))


def _pieces(cubies: np.ndarray) -> list[tuple[int, ...]]:
    """The stickers that share a cubie: corners first, then edges, then centres."""
    same = np.linalg.norm(cubies[:, None] - cubies, axis=2) < 1e-6
    return sorted(
        {tuple(np.flatnonzero(row).tolist()) for row in same}, key=lambda piece: (-len(piece), piece)
    )
