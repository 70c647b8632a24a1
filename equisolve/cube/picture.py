"""The colours and the unfolded net of a cube of any size."""

import numpy as np

from equisolve.cube.geometry import FACES, NET
from equisolve.puzzles.pictures import Picture

COLOURS = {  # the usual scheme in the order URFDLB: for images, and among the terminal's 256
    "W": ("#ffffff", 231),
    "R": ("#d7263d", 160),
    "G": ("#1b9e4b", 34),
    "Y": ("#ffd500", 226),
    "O": ("#ff8c1a", 208),
    "B": ("#2166d1", 27),
}
FACE_COLOURS = {face: colour for face, (colour, _) in zip(FACES, COLOURS.values(), strict=True)}


def cube_picture(size: int) -> Picture:
    """Return the net of a cube with so many layers."""
    square, cells = np.array([[0, 0], [1, 0], [1, -1], [0, -1]]), list(np.ndindex(size, size))
    corners = ((size * NET[face][1] + x, -size * NET[face][0] - y) for face in FACES for y, x in cells)
    return Picture([square + corner for corner in corners], list(FACE_COLOURS.values()))
