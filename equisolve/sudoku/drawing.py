"""Grids, and a network's confidence in them, for the terminal and as images."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from equisolve.drawing.boards import side_by_side
from equisolve.drawing.figures import save_figure, titled_panels
from equisolve.errors import InputError
from equisolve.runtime.paths import PathLike
from equisolve.sudoku.board.boards import symbols_of
from equisolve.sudoku.board.outline import Outline, outline, ruled_lines
from equisolve.sudoku.board.shapes import CLASSIC, Shape
from equisolve.sudoku.reading.files import PuzzleInput, read_board
from equisolve.sudoku.reading.shapes import ShapeSource, choose_shape
from equisolve.sudoku.search.frames import Frame
from equisolve.sudoku.solver import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# From the surest: the least confidence, the mark after the digit, and the terminal's colour.
_LEVELS = ((0.99, " ", "32"), (0.6, "~", "33"), (0.0, "?", "31"))
_KEY = "no mark: a clue, or at least 99% sure;  ~ at least 60%;  ? less"

Panel = tuple[str, list[str], Sequence[float] | None]
"""A title, the symbol of each cell, and the confidence in each."""


def draw_text(
    subject: PuzzleInput | Result, *, colour: bool = False, width: int = 100, shape: ShapeSource = None
) -> str:
    """Draw a grid, or the course of a solve, as text for a terminal.

    Args:
        subject: A grid as text or an array, or a `Result`. A result is drawn as its puzzle, any recorded
            frames and its answer, with a mark on each digit that the network is unsure of.
        colour: Colour the digits by confidence, with ANSI escape codes.
        width: The width in characters that grids may fill side by side.
        shape: A grid's shape, as `Solver` takes it. A result knows its own.

    Example:
        >>> print(*draw_text("12" + "." * 79).splitlines()[:2], sep="\\n")
        +---------+---------+---------+
        | 1  2  . | .  .  . | .  .  . |
    """
    board, panels = _panels(subject, shape)
    drawn = outline(board)
    blocks = [_text_block(drawn, panel, panels[0][1], len(str(board.size)), colour) for panel in panels]
    lines = side_by_side(blocks, width)
    if any(confidence for _, _, confidence in panels):
        lines.append(_KEY)
    if drawn.shaded.any():
        lines.append("* in a further region, such as a diagonal")
    return "\n".join(filter(None, lines))


def draw_image(path: PathLike, subject: PuzzleInput | Result, *, shape: ShapeSource = None) -> None:
    """Draw a grid, or the course of a solve, to an image file.

    Clues are bold. In recorded frames, a cell is darker where the network is less confident.

    Args:
        path: The file to write, ending in .png, .svg, .pdf or .jpg.
        subject: A grid as text or an array, or a `Result`, as for `draw_text`.
        shape: A grid's shape, as `Solver` takes it. A result knows its own.
    """
    board, panels = _panels(subject, shape)
    drawn = outline(board)
    figure, boards = empty_boards([title for title, _, _ in panels], board)
    for axes, (_, cells, confidence) in zip(boards, panels, strict=True):
        sureness = np.ma.array(np.array(confidence or [1.0] * len(cells))[drawn.cells], mask=drawn.cells < 0)
        extent = (0, drawn.cells.shape[1], drawn.cells.shape[0], 0)
        shades = axes.imshow(sureness, cmap="YlOrBr_r", vmin=-0.4, vmax=1, extent=extent)
        for (row, column), digit, clue in zip(board.cells.tolist(), cells, panels[0][1], strict=True):
            weight, ink = ("normal", "navy") if clue == "." else ("bold", "black")
            axes.text(
                column + 0.5, row + 0.55, digit.strip("."), ha="center", va="center", weight=weight, c=ink
            )
    if any(panel[2] for panel in panels):
        figure.colorbar(shades, ax=figure.axes, label="confidence", shrink=0.6).ax.set_ylim(0, 1)
    save_figure(figure, Path(path))


def empty_boards(titles: Sequence[str], shape: Shape = CLASSIC) -> tuple["Figure", list["Axes"]]:
    """A figure with a shape's lines under each title. A cell is a unit square."""
    side = 2.8 * max(1, (shape.cells.max() + 1) / 10)
    figure, boards = titled_panels(titles, across=4 if side < 3.2 else 2, width=side, height=side)
    uprights, flats = (np.concatenate([shape.cells, shape.cells + step]) for step in ((0, 1), (1, 0)))
    drawn = outline(shape)
    borders = np.argwhere(drawn.uprights), np.argwhere(drawn.flats)
    style: dict[str, Any] = {"color": "black", "clip_on": False, "capstyle": "projecting"}
    for axes in boards:
        axes.set(xticks=[], yticks=[], frame_on=False)
        for tall, flat, width in ((uprights, flats, 0.3), (*borders, 1.2)):
            axes.vlines(tall[:, 1], tall[:, 0], tall[:, 0] + 1, linewidth=width, **style)
            axes.hlines(flat[:, 0], flat[:, 1], flat[:, 1] + 1, linewidth=width, **style)
        for row, column in shape.cells[drawn.shaded].tolist():
            axes.fill_between([column, column + 1], row, row + 1, color="steelblue", alpha=0.25, linewidth=0)
    return figure, boards


def _panels(subject: PuzzleInput | Result, shape: ShapeSource) -> tuple[Shape, list[Panel]]:
    if not isinstance(subject, Result):
        board = read_board(subject, choose_shape(shape))
        return board.shape, [("", symbols_of(board.shape, board.text()), None)]
    if subject.puzzle is None:
        raise InputError(f"there is no grid to draw: {subject.error}")
    texts = [(_title(frame), frame.grid, frame.confidence or None) for frame in subject.frames]
    if texts:
        texts[-1] = (f"{texts[-1][0]}: {subject.status}", *texts[-1][1:])
    elif answer := subject.solution or subject.guess:
        texts.append((subject.status, answer, None))
    own = subject.shape or CLASSIC
    return own, [
        (title, symbols_of(own, text), sure)
        for title, text, sure in [("puzzle", subject.puzzle, None), *texts]
    ]


def _title(frame: Frame) -> str:
    return f"step {frame.step}" + (f", try {frame.attempt}" if frame.attempt > 1 else "")


def _text_block(drawn: Outline, panel: Panel, puzzle: list[str], digits_wide: int, colour: bool) -> list[str]:
    title, digits, confidence = panel
    cells = []
    for digit, clue, shaded, sureness in zip(
        digits, puzzle, drawn.shaded, confidence or [1.0] * len(digits), strict=True
    ):
        _, mark, code = next((level for level in _LEVELS if sureness >= level[0]), _LEVELS[-1])
        shown = f"{'*' if shaded else ' '}{digit:>{digits_wide}}{mark}"
        cells.append(
            f"\x1b[{code if clue == '.' else 1}m{shown}\x1b[0m" if colour and digit != "." else shown
        )
    lines = ruled_lines(drawn, cells, digits_wide + 2)
    return [title.ljust(len(lines[0])), *lines]
