"""Where the 54 facelets are in space. Every move and symmetry is derived from these points.

Facelets are numbered face by face in the order U R F D L B, and row by row within this net::

              0  1  2
              3  U  5
              6  7  8
    36 37 38  18 19 20   9 10 11  45 46 47
    39  L 41  21  F 23  12  R 14  48  B 50
    42 43 44  24 25 26  15 16 17  51 52 53
              27 28 29
              30  D 32
              33 34 35

x points to R, y to U and z to F. A permutation gives the facelet that each sticker goes to.
"""

from functools import cache

import numpy as np

from equisolve.puzzles.definitions.geometry import clockwise, cubie_pieces, point_action, point_permutation
from equisolve.symmetry import Action, octahedral_group

FACES = "URFDLB"
NET = {"U": (0, 1), "L": (1, 0), "F": (1, 1), "R": (1, 2), "B": (1, 3), "D": (2, 1)}  # (row, column)
SOLVED = "".join(face * 9 for face in FACES)
CENTRES = slice(4, None, 9)
SUFFIXES = {1: "", 3: "'", 2: "2"}  # of a turn's name, by clockwise quarter turns

_X, _Y, _Z = np.eye(3, dtype=int)
NORMALS = {"U": _Y, "R": _X, "F": _Z, "D": -_Y, "L": -_X, "B": -_Z}
_UPWARDS = {"U": -_Z, "D": _Z}  # the direction of a face's top row in the net; y for the side faces


@cache
def facelet_points(size: int = 3) -> np.ndarray:
    """The middle of each facelet, which is two units wide."""
    points, steps = [], range(1 - size, size, 2)
    for face, normal in NORMALS.items():
        up = _UPWARDS.get(face, _Y)
        right = np.cross(up, normal)
        points += [size * normal - row * up + column * right for row in steps for column in steps]
    return np.array(points)


def net_places(size: int = 3) -> list[tuple[int, int]]:
    """The row and column of each facelet in the net."""
    cells = list(np.ndindex(size, size))
    return [(size * NET[face][0] + y, size * NET[face][1] + x) for face in FACES for y, x in cells]


def facelet_action(size: int = 3, *, mirrors: bool = False) -> Action:
    """The action of the cube's 24 rotations, or with mirrors of all its 48 symmetries."""
    return point_action(facelet_points(size), octahedral_group(mirrors=mirrors))


ROTATIONS = facelet_action().permutations  # the 24 ways to hold a cube


def turn(face: str, depth: int = 1, amount: int = 1, size: int = 3) -> np.ndarray:
    """Clockwise quarter turns, as seen from a face, of the layer at a depth from that face (from 1)."""
    normal, points = NORMALS[face], facelet_points(size)
    rotation = point_permutation(points, np.linalg.matrix_power(clockwise(normal, 4), amount % 4))
    moving = points.clip(1 - size, size - 1) @ normal == size + 1 - 2 * depth
    return np.where(moving, rotation, np.arange(len(points)))


def _pieces(sticker_count: int) -> tuple[tuple[int, ...], ...]:
    """The facelets of each piece: the one on U or D first (else on F or B), then clockwise."""
    pieces = []
    for stickers in cubie_pieces(np.sign(facelet_points())):
        facelets = sorted(stickers, key=lambda i: "UDFBRL".index(SOLVED[i]))
        if len(facelets) == 3 and np.linalg.det([NORMALS[SOLVED[i]] for i in facelets]) > 0:
            facelets[1:] = facelets[:0:-1]
        if len(facelets) == sticker_count:
            pieces.append(tuple(facelets))
    return tuple(pieces)


CORNERS, EDGES = _pieces(3), _pieces(2)
PIECES = CORNERS + EDGES
_NEXT = {piece[i - 1]: at for piece in PIECES for i, at in enumerate(piece)}  # round each piece
_CLOCKWISE = np.array([_NEXT.get(at, at) for at in range(54)])


def facelet_permutation(states: np.ndarray) -> np.ndarray:
    """Where all stickers are [..., 54], from where each piece's first sticker is [..., 20]."""
    places = np.tile(np.arange(54), (*np.shape(states)[:-1], 1))
    for side in range(3):
        stickers = [piece[side] for piece in PIECES if side < len(piece)]
        places[..., stickers] = states[..., : len(stickers)]
        states = _CLOCKWISE[states]
    return places
