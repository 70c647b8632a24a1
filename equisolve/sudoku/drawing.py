"""Grids, and a network's confidence in them, for the terminal and as images."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from equisolve.drawing.boards import RULE, ruled, side_by_side
from equisolve.drawing.figures import check_image_path, new_figure, save_figure
from equisolve.errors import InputError
from equisolve.runtime.paths import PathLike
from equisolve.sudoku.domain import Puzzle
from equisolve.sudoku.files import parse_grid
from equisolve.sudoku.grids import Frame, as_grids, to_line
from equisolve.sudoku.solver import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# From the surest: the least confidence, the mark after the digit, and the terminal's colour.
_LEVELS = ((0.99, " ", "32"), (0.6, "~", "33"), (0.0, "?", "31"))
_KEY = "no mark: a clue, or at least 99% sure;  ~ at least 60%;  ? less"
_ACROSS = 4

Panel = tuple[str, str, Sequence[float] | None]
"""A title, 81 characters, and the confidence in each."""


def draw_text(subject: Puzzle | Result, *, colour: bool = False, width: int = 100) -> str:
    """Draw a grid, or the course of a solve, as text for a terminal.

    Args:
        subject: A grid as text or an array, or a `Result`. A result is drawn as its puzzle, any recorded
            frames and its answer, with a mark on each digit that the network is unsure of.
        colour: Colour the digits by confidence, with ANSI escape codes.
        width: The width in characters that grids may fill side by side.

    Example:
        >>> print(*draw_text("12" + "." * 79).splitlines()[:2], sep="\\n")
        +---------+---------+---------+
        | 1  2  . | .  .  . | .  .  . |
    """
    panels = _panels(subject)
    lines = side_by_side([_text_block(panel, panels[0][1], colour) for panel in panels], width)
    return "\n".join(filter(None, lines + [_KEY] * any(panel[2] for panel in panels)))


def draw_image(path: PathLike, subject: Puzzle | Result) -> None:
    """Draw a grid, or the course of a solve, to an image file.

    Clues are bold. In recorded frames, a cell is darker where the network is less confident.

    Args:
        path: The file to write, ending in .png, .svg, .pdf or .jpg.
        subject: A grid as text or an array, or a `Result`, as for `draw_text`.
    """
    check_image_path(Path(path))
    panels = _panels(subject)
    columns, rows = min(_ACROSS, len(panels)), -(-len(panels) // _ACROSS)
    figure = new_figure(2.6 * columns + 0.8, 2.8 * rows)
    for number, (title, cells, confidence) in enumerate(panels, start=1):
        axes = board_axes(figure, (rows, columns, number), title)
        sureness = np.reshape(confidence or [1.0] * 81, (9, 9))
        shades = axes.imshow(sureness, cmap="YlOrBr_r", vmin=-0.4, vmax=1, extent=(0, 9, 9, 0))
        for cell, digit in enumerate(cells.replace(".", " ")):
            weight, ink = ("normal", "navy") if panels[0][1][cell] == "." else ("bold", "black")
            axes.text(cell % 9 + 0.5, cell // 9 + 0.55, digit, ha="center", va="center", weight=weight, c=ink)
    if any(panel[2] for panel in panels):
        figure.colorbar(shades, ax=figure.axes, label="confidence", shrink=0.8 / rows).ax.set_ylim(0, 1)
    save_figure(figure, Path(path))


def board_axes(figure: "Figure", place: tuple[int, int, int], title: str) -> "Axes":
    """A subplot with a grid's lines, in which a cell is a unit square."""
    axes = figure.add_subplot(*place, xticks=[], yticks=[])
    axes.set_title(title, fontsize=10)
    for line in range(1, 9):
        for draw in (axes.axhline, axes.axvline):
            draw(line, color="black", linewidth=0.3 if line % 3 else 1.2)
    return axes


def _panels(subject: Puzzle | Result) -> list[Panel]:
    if not isinstance(subject, Result):
        grids = as_grids(parse_grid(subject) if isinstance(subject, str) else subject)
        if len(grids) != 1:
            raise InputError(f"expected one grid to draw, and found {len(grids)}")
        return [("", to_line(grids[0]), None)]
    if subject.puzzle is None:
        raise InputError(f"there is no grid to draw: {subject.error}")
    panels: list[Panel] = [(_title(frame), frame.grid, frame.confidence) for frame in subject.frames]
    if panels:
        panels[-1] = (f"{panels[-1][0]}: {subject.status}", *panels[-1][1:])
    elif answer := subject.solution or subject.guess:
        panels.append((subject.status, answer, None))
    return [("puzzle", subject.puzzle, None), *panels]


def _title(frame: Frame) -> str:
    return f"step {frame.step}" + (f", try {frame.attempt}" if frame.attempt > 1 else "")


def _text_block(panel: Panel, puzzle: str, colour: bool) -> list[str]:
    title, digits, confidence = panel
    cells = []
    for digit, clue, sureness in zip(digits, puzzle, confidence or [1.0] * 81, strict=True):
        _, mark, code = next((level for level in _LEVELS if sureness >= level[0]), _LEVELS[-1])
        shown = f" {digit}{mark}"
        cells.append(
            f"\x1b[{code if clue == '.' else 1}m{shown}\x1b[0m" if colour and digit != "." else shown
        )
    return [title.ljust(len(RULE)), *ruled(cells)]
