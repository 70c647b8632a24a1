"""A cube and its solution as unfolded nets, for the terminal and as an image."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from equisolve.cube.facelets import Stickers, permute
from equisolve.cube.geometry import CENTRES, FACES, NET
from equisolve.cube.notation import scramble_permutation
from equisolve.cube.picture import COLOURS, FACE_COLOURS as FACE_COLOURS
from equisolve.cube.text import read_stickers
from equisolve.drawing.figures import MAX_STEPS, save_figure, step_panels
from equisolve.drawing.notebook import squares_svg
from equisolve.errors import InputError
from equisolve.runtime.paths import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from equisolve.cube.domain import Result


def draw_text(cube: str | Result, solution: str = "", *, colour: bool = False, width: int = 80) -> str:
    """Draw a cube as an unfolded net in text, followed by the net after each move of a solution.

    Args:
        cube: The cube, as facelets or a scramble, or a solver's `Result`, which brings its own solution.
        solution: Up to 200 moves, separated by spaces.
        colour: Colour the stickers with ANSI escape codes.
        width: The number of columns at which to wrap the row of nets.

    Raises:
        InputError: If the cube or a move is invalid, or there are too many moves.

    Example:
        >>> print(draw_text("R"))
              U U F
              U U F
              U U F
        L L L F F D R R R U B B
        L L L F F D R R R U B B
        L L L F F D R R R U B B
              D D B
              D D B
              D D B
    """
    (cube, solution), panels = _unpacked(cube, solution), []
    for title, stickers in _steps(cube, solution):
        palette, grid = _palette(stickers), [["  "] * 12 for _ in range(9)]
        for row, column, sticker in _cells(stickers):
            cell = f"{sticker[0]} "
            grid[row][column] = f"\x1b[38;5;16;48;5;{palette[sticker][1]}m{cell}\x1b[0m" if colour else cell
        panels.append([title.ljust(24)] * bool(solution) + ["".join(row) for row in grid])
    across = max(1, (width + 3) // 27)
    bands = (zip(*panels[first : first + across], strict=True) for first in range(0, len(panels), across))
    return "\n\n".join("\n".join("   ".join(parts).rstrip() for parts in band) for band in bands)


def draw_image(path: PathLike, cube: str | Result, solution: str = "") -> None:
    """Save an image of a cube's unfolded net, followed by the net after each move of a solution.

    Args:
        path: The file to write. Its suffix selects the format, which is .png, .svg, .pdf or .jpg.
        cube: The cube, as facelets or a scramble, or a solver's `Result`, which brings its own solution.
        solution: Up to 200 moves, separated by spaces.

    Example::

        draw_image("solution.png", "R U", "U' R'")
    """
    cube, solution = _unpacked(cube, solution)
    steps = list(_steps(cube, solution))
    figure, panels = step_panels([title if solution else "" for title, _ in steps])
    for axes, (_, stickers) in zip(panels, steps, strict=True):
        draw_net(axes, stickers)
    save_figure(figure, Path(path))


def draw_net(axes: Axes, stickers: Stickers, lit: Collection[int] = range(54)) -> None:
    """Draw a cube's net on the axes, fading the facelets whose indices are not in ``lit``."""
    from matplotlib.collections import PolyCollection

    palette, cells = _palette(stickers), list(_cells(stickers))
    squares = [[(x, y), (x + 1, y), (x + 1, y + 1), (x, y + 1)] for y, x, _ in cells]
    fills = [palette[sticker][0] for _, _, sticker in cells]
    alphas = [1.0 if at in lit else 0.16 for at in range(54)]
    axes.add_collection(
        PolyCollection(squares, facecolors=fills, edgecolors="#222222", linewidths=0.7, alpha=alphas)
    )
    axes.set(aspect="equal", xlim=(-0.2, 12.2), ylim=(9.2, -0.2))
    axes.set_axis_off()


def net_svg(facelets: str) -> str:
    """A cube's net, for a page."""
    palette = _palette(stickers := tuple(facelets))
    return squares_svg(((row, column, palette[face][0], "") for row, column, face in _cells(stickers)), 16)


def _unpacked(cube: str | Result, solution: str) -> tuple[str, str]:
    if isinstance(cube, str):
        return cube, solution
    if (facelets := getattr(cube, "facelets", None)) is None:
        raise InputError(f"there is no cube to draw in {cube!r:.100}")
    return facelets, solution or cube.solution or ""


def _steps(cube: str, solution: str) -> Iterator[tuple[str, Stickers]]:
    stickers, moves = read_stickers(cube), solution.split()
    if len(moves) > MAX_STEPS:
        raise InputError(f"cannot draw {len(moves)} moves; the limit is {MAX_STEPS}")
    yield "start", stickers
    for number, move in enumerate(moves, start=1):
        stickers = permute(stickers, scramble_permutation(move))
        yield f"{number}. {move}", stickers


def _cells(stickers: Stickers) -> Iterator[tuple[int, int, str]]:
    for index, sticker in enumerate(stickers):
        row, column = NET[FACES[index // 9]]
        yield 3 * row + index % 9 // 3, 3 * column + index % 3, sticker


def _palette(stickers: Stickers) -> dict[str, tuple[str, int]]:
    """Colours by their initials, or by the faces' letters, or else by the order of the symbols."""
    centres = sorted(stickers[CENTRES])
    initials = [centre[0].upper() for centre in centres]
    names = next(("".join(n) for n in (COLOURS, FACES) if sorted(n) == sorted(initials)), None)
    colours = list(COLOURS.values())
    return {centre: colours[names.index(initials[i]) if names else i] for i, centre in enumerate(centres)}
