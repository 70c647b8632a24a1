"""The colours and the unfolded net of a cube of any size."""

from collections.abc import Sequence

import numpy as np

from equisolve.cube.geometry import CENTRES, FACES, net_places
from equisolve.drawing.notebook import squares_svg
from equisolve.puzzles.notation.pictures import Picture

INITIALS = "WRGYOB"  # of the usual scheme, in the order URFDLB
COLOURS = (  # for images, and among the terminal's 256
    ("#ffffff", 231),
    ("#d7263d", 160),
    ("#1b9e4b", 34),
    ("#ffd500", 226),
    ("#ff8c1a", 208),
    ("#2166d1", 27),
)


def cube_picture(size: int) -> Picture:
    """Return the net of a cube with so many layers."""
    square = np.array([[0, 0], [1, 0], [1, -1], [0, -1]])
    polygons = [square + np.array([column, -row]) for row, column in net_places(size)]
    return Picture(polygons, [colour for colour, _ in COLOURS])


def net_svg(facelets: str) -> str:
    """A cube's net, for a page."""
    colours = zip(net_places(), colour_numbers(facelets), strict=True)
    return squares_svg(((row, column, COLOURS[colour][0], "") for (row, column), colour in colours), 16)


def colour_numbers(stickers: Sequence[str]) -> list[int]:
    """Each sticker's place in `COLOURS`: by its initial, or its face's letter, or else the symbols' order."""
    centres = sorted(stickers[CENTRES])
    initials = [centre[0].upper() for centre in centres]
    for names in (INITIALS, FACES):
        if sorted(names) == sorted(initials):
            return [names.index(sticker[0].upper()) for sticker in stickers]
    return [centres.index(sticker) for sticker in stickers]
