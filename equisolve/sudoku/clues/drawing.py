"""Unavoidable sets on their grid, each cell with the digit that it has in the other solution."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from equisolve.drawing.boards import RULE, ruled, side_by_side
from equisolve.drawing.figures import save_figure
from equisolve.errors import InputError
from equisolve.runtime.paths import PathLike
from equisolve.sudoku.clues.unavoidable import UnavoidableSet
from equisolve.sudoku.drawing import empty_boards

MAX_PANELS = 100


def draw_sets_text(sets: Sequence[UnavoidableSet], *, width: int = 100) -> str:
    """Draw unavoidable sets as text, each as its own digits beside those of the other solution.

    Args:
        sets: The sets, as `unavoidable_sets` returns them.
        width: The width in characters that grids may fill side by side.
    """
    blocks = [
        [title.ljust(len(RULE)), *ruled([f" {grid[i] if i in found.cells else '.'} " for i in range(81)])]
        for found in sets
        for title, grid in ((f"{len(found.cells)} cells", found.grid), ("can also be", found.other))
    ]
    pair = 2 * (len(RULE) + 2)
    return "\n".join(side_by_side(blocks, max(1, (width + 2) // pair) * pair))


def draw_sets_image(path: PathLike, sets: Sequence[UnavoidableSet]) -> None:
    """Draw unavoidable sets to an image file, with one panel for each.

    A set's cells are shaded, and show the other solution's digit in a corner.

    Args:
        path: The file to write, ending in .png, .svg, .pdf or .jpg.
        sets: From 1 to 100 sets, as `unavoidable_sets` returns them.
    """
    if not 1 <= len(sets) <= MAX_PANELS:
        raise InputError(f"an image holds 1 to {MAX_PANELS} sets, not {len(sets):,}")
    figure, boards = empty_boards([f"{len(found.cells)} cells" for found in sets])
    for axes, found in zip(boards, sets, strict=True):
        shaded = np.isin(np.arange(81), found.cells).reshape(9, 9)
        axes.imshow(shaded, cmap="YlOrBr", vmin=0, vmax=3.5, extent=(0, 9, 9, 0))
        for cell, (digit, other) in enumerate(zip(found.grid, found.other, strict=True)):
            x, y = cell % 9, cell // 9
            if digit == other:
                axes.text(x + 0.5, y + 0.55, digit, ha="center", va="center", c="0.55")
            else:
                axes.text(x + 0.36, y + 0.48, digit, ha="center", va="center", weight="bold")
                axes.text(x + 0.8, y + 0.78, other, ha="center", va="center", c="firebrick", size=7)
    save_figure(figure, Path(path))
