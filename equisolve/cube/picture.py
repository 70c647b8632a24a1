"""The colours and the unfolded net of a cube of any size."""

from collections.abc import Iterator, Sequence

import numpy as np

from equisolve.cube.geometry import CENTRES, FACES, NET
from equisolve.drawing.notebook import squares_svg
from equisolve.puzzles.notation.pictures import Picture

COLOURS = {  # the usual scheme in the order URFDLB: for images, and among the terminal's 256
    "W": ("#ffffff", 231),
    "R": ("#d7263d", 160),
    "G": ("#1b9e4b", 34),
    "Y": ("#ffd500", 226),
    "O": ("#ff8c1a", 208),
    "B": ("#2166d1", 27),
}


def cube_picture(size: int) -> Picture:
    """Return the net of a cube with so many layers."""
    square, cells = np.array([[0, 0], [1, 0], [1, -1], [0, -1]]), list(np.ndindex(size, size))
    corners = ((size * NET[face][1] + x, -size * NET[face][0] - y) for face in FACES for y, x in cells)
    return Picture([square + corner for corner in corners], [colour for colour, _ in COLOURS.values()])


def net_svg(facelets: str) -> str:
    """A cube's net, for a page."""
    palette = palette_of(facelets)
    return squares_svg(((row, column, palette[face][0], "") for row, column, face in net_cells(facelets)), 16)


def net_cells(stickers: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The row and column of each of a 3×3×3's stickers."""
    for index, sticker in enumerate(stickers):
        row, column = NET[FACES[index // 9]]
        yield 3 * row + index % 9 // 3, 3 * column + index % 3, sticker


def palette_of(stickers: Sequence[str]) -> dict[str, tuple[str, int]]:
    """Colours by their initials, or by the faces' letters, or else by the order of the symbols."""
    centres = sorted(stickers[CENTRES])
    initials = [centre[0].upper() for centre in centres]
    names = next(("".join(n) for n in (COLOURS, FACES) if sorted(n) == sorted(initials)), None)
    colours = list(COLOURS.values())
    return {centre: colours[names.index(initials[i]) if names else i] for i, centre in enumerate(centres)}
