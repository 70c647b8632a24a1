"""Where a shape's borders run, and a board drawn with them as lines of text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from equisolve.sudoku.board.shapes import Shape


class Outline(NamedTuple):
    """A shape as it is drawn.

    Attributes:
        cells: The index of the cell at each [row, column], or −1 in a gap.
        uprights: Whether a border runs to the left of each [row, column + 1].
        flats: Whether one runs above each [row + 1, column].
        shaded: The cells of regions that no border shows, such as a diagonal.
    """

    cells: np.ndarray
    uprights: np.ndarray
    flats: np.ndarray
    shaded: np.ndarray


def outline(shape: Shape) -> Outline:
    """Borders go round regions that are no row or column, as long as they do not overlap an earlier one."""
    blocks, shaded = np.zeros(len(shape.cells), int), np.zeros(len(shape.cells), bool)
    for number, region in enumerate(shape.regions, start=1):
        spans = np.ptp(shape.cells[region], axis=0)
        if spans.min() and (blocks[region].any() or spans.sum() >= shape.size):  # overlapping or scattered
            shaded[region] = True
        elif spans.min():
            blocks[region] = number
    cells = np.full(shape._inside.shape, -1)
    cells[shape._inside] = np.arange(len(shape.cells))
    labels = np.pad(np.where(cells < 0, -1, blocks[cells]), 1, constant_values=-1)
    return Outline(cells, np.diff(labels[1:-1]) != 0, np.diff(labels[:, 1:-1], axis=0) != 0, shaded)


def ruled_lines(drawn: Outline, texts: Sequence[str], width: int) -> list[str]:
    """The lines of a board, from the text of each cell, which must take so many columns."""
    (rows, columns), gaps = drawn.cells.shape, np.asarray(drawn.uprights.any(0))
    uprights, flats = np.pad(drawn.uprights, [(1, 1), (0, 0)]), np.pad(drawn.flats, [(0, 0), (1, 1)])

    def line(joints: list[str], parts: list[str]) -> str:
        return "".join(
            joint * int(gap) + part for joint, gap, part in zip(joints, gaps, [*parts, ""], strict=True)
        )

    lines = []
    for row in range(rows + 1):
        if flats[row].any():
            meeting = zip(uprights[row] | uprights[row + 1], flats[row, :-1] | flats[row, 1:], strict=True)
            joints = [" -|+"[2 * int(upright) + int(flat)] for upright, flat in meeting]
            lines.append(line(joints, [" -"[int(flat)] * width for flat in drawn.flats[row]]))
        if row < rows:
            parts = [" " * width if cell < 0 else texts[cell] for cell in drawn.cells[row, :columns]]
            lines.append(line([" |"[int(upright)] for upright in drawn.uprights[row]], parts))
    return lines
