"""A cube and its solution as unfolded nets, for the terminal and as an image."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

from equisolve.cube.facelets import Stickers, permute
from equisolve.cube.geometry import net_places
from equisolve.cube.notation import scramble_permutation
from equisolve.cube.picture import COLOURS, colour_numbers, cube_picture
from equisolve.cube.text import read_stickers
from equisolve.errors import InputError
from equisolve.puzzles.notation.pictures import step_titles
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
    moves, steps = _steps(cube, solution)
    panels = []
    for title, stickers in zip(step_titles(moves), steps, strict=True):
        grid = [["  "] * 12 for _ in range(9)]
        numbers = colour_numbers(stickers)
        for (row, column), sticker, number in zip(net_places(), stickers, numbers, strict=True):
            cell = f"{sticker[0]} "
            grid[row][column] = f"\x1b[38;5;16;48;5;{COLOURS[number][1]}m{cell}\x1b[0m" if colour else cell
        panels.append([title.ljust(24)] * bool(moves) + ["".join(row) for row in grid])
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
    moves, steps = _steps(cube, solution)
    cube_picture(3).save_steps(path, moves, map(colour_numbers, steps))


def _steps(cube: str | Result, solution: str) -> tuple[list[str], Iterator[Stickers]]:
    """The moves, and the stickers before them and after each."""
    if not isinstance(cube, str):
        if (facelets := getattr(cube, "facelets", None)) is None:
            raise InputError(f"there is no cube to draw in {cube!r:.100}")
        cube, solution = facelets, solution or cube.solution or ""
    moves = solution.split()
    return moves, accumulate(map(scramble_permutation, moves), permute, initial=read_stickers(cube))
