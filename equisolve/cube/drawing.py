"""A cube and its solution as unfolded nets, for the terminal and as an image."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from equisolve.cube.facelets import Stickers, permute
from equisolve.cube.notation import scramble_permutation
from equisolve.cube.picture import cube_picture, net_cells, palette_of
from equisolve.cube.text import read_stickers
from equisolve.drawing.figures import MAX_STEPS, save_figure, step_panels
from equisolve.errors import InputError
from equisolve.runtime.paths import PathLike

if TYPE_CHECKING:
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
        palette, grid = palette_of(stickers), [["  "] * 12 for _ in range(9)]
        for row, column, sticker in net_cells(stickers):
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
        palette = palette_of(stickers)
        net = cube_picture(3)._replace(palette=[palette[sticker][0] for sticker in stickers])
        net.draw(axes, [[at] for at in range(54)])
    save_figure(figure, Path(path))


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
