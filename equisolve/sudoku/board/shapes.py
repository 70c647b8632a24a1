"""The shapes of Sudoku: which cells there are, and which sets of them hold each digit once."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property, lru_cache
from statistics import mode
from typing import Any

import numpy as np

from equisolve.errors import InputError
from equisolve.sudoku.board.cover import Links, linked

MIN_SIZE, MAX_SIZE = 4, 25
MAX_SIDE, MAX_CELLS, MAX_REGIONS = 100, 2500, 1000

Cell = tuple[int, int]
Regions = dict[str, list[Cell]]


class Shape:
    """A Sudoku's cells and regions. Each region holds every digit exactly once.

    A puzzle of this shape lists its cells in reading order, and leaves out any place that is in no region.
    `load_shape` makes the usual shapes from their names.

    Args:
        regions: The cells of each region, as (row, column) counted from 0. Rows and columns are regions only
            if they are listed. With a dict, messages use its keys as the regions' names.
        name: What results call the shape.

    Attributes:
        size: The number of digits, from 4 to 25.
        cells: The (row, column) of each cell, as an array [cells, 2].
        regions: The indices of each region's cells, as an array [regions, size].
        names: The name of each region.

    Raises:
        InputError: If a region has the wrong size, or two overlap so that no grid can exist.

    Example:
        >>> rows = [[(r, c) for c in range(4)] for r in range(4)]
        >>> Shape([*rows, *zip(*rows)], "Latin")
        Shape('Latin', size=4, cells=16, regions=8)
    """

    def __init__(
        self, regions: Iterable[Iterable[Cell]] | Mapping[str, Iterable[Cell]], name: str = "custom"
    ) -> None:
        named: Iterable[tuple[str, Any]] = ((f"region {i}", cells) for i, cells in enumerate(regions, 1))
        listed: Regions = {}
        for title, region in regions.items() if isinstance(regions, Mapping) else named:
            listed[title] = _checked_cells(title, region)
            if len(listed) > MAX_REGIONS:
                raise InputError(f"a shape may have {MAX_REGIONS:,} regions, and this has more")
        if not listed:
            raise InputError("a shape needs at least one region")
        self.name, self.names = name, list(listed)
        self.size = mode(map(len, listed.values()))
        wrong = [f"{title} has {len(cells)}" for title, cells in listed.items() if len(cells) != self.size]
        if wrong:
            raise InputError(f"each region needs {self.size} cells, but {' and '.join(wrong[:4])}")
        check_size(self.size)
        self.cells, numbers = np.unique(np.concatenate(list(listed.values())), axis=0, return_inverse=True)
        if len(self.cells) > MAX_CELLS:
            raise InputError(f"a shape may have {MAX_CELLS:,} cells, not {len(self.cells):,}")
        self.regions = numbers.reshape(-1, self.size)
        self._check_overlaps()

    @cached_property
    def _members(self) -> np.ndarray:
        """Whether each [region, cell] holds that cell."""
        members = np.zeros((len(self.regions), len(self.cells)), bool)
        np.put_along_axis(members, self.regions, True, 1)
        return members

    @cached_property
    def _inside(self) -> np.ndarray:
        """Whether each [row, column] is a cell, and not a gap."""
        inside = np.zeros(self.cells.max(0) + 1, bool)
        inside[tuple(self.cells.T)] = True
        return inside

    def _check_overlaps(self) -> None:
        """Two regions that differ in one cell each force those two cells to be equal."""
        members = self._members
        for a, b in np.argwhere(np.triu(members.astype(np.float32) @ members.T == self.size - 1)):
            pair = np.flatnonzero(members[a] ^ members[b])
            if (both := members[:, pair].all(1)).any():
                cells = " and ".join(self._cell_name(int(cell)) for cell in pair)
                raise InputError(
                    f"{self.names[a]} and {self.names[b]} share all cells but {cells}, "
                    f"which would then be equal, though both are in {self.names[both.argmax()]}"
                )

    @cached_property
    def _links(self) -> Links:
        """Option cell × size + digit − 1 covers its cell, and its digit in each region. Cells come first."""
        cells, digits = len(self.cells), np.arange(self.size)[:, None]
        regions = [np.flatnonzero(column) for column in self._members.T]
        items = [
            np.insert(cells + self.size * own + digits, 0, cell, 1).ravel()
            for cell, own in enumerate(regions)
        ]
        sizes = (1 + self._members.sum(0)).repeat(self.size)
        return linked(sizes, np.concatenate(items), cells + self.size * len(self.regions))

    @cached_property
    def _identity(self) -> str:
        parts = self.cells, np.unique(np.sort(self.regions), axis=0)
        return hashlib.sha256(repr([part.tolist() for part in parts]).encode()).hexdigest()[:12]

    def _cell_name(self, cell: int) -> str:
        return cell_name(self.cells[cell])

    def __eq__(self, other: object) -> bool:
        """Shapes are equal if their cells and regions are, whatever their names."""
        return self is other or (isinstance(other, Shape) and self._identity == other._identity)

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        return f"Shape({self.name!r}, size={self.size}, cells={len(self.cells)}, regions={len(self.regions)})"


def cell_name(cell: Cell | np.ndarray) -> str:
    return f"r{cell[0] + 1}c{cell[1] + 1}"


def check_size(size: int) -> None:
    if not MIN_SIZE <= size <= MAX_SIZE:
        raise InputError(f"a Sudoku has from {MIN_SIZE} to {MAX_SIZE} digits, not {size}")


def _checked_cells(title: str, region: Iterable[Cell]) -> list[Cell]:
    try:
        cells = [(row.__index__(), column.__index__()) for row, column in region]
    except (TypeError, ValueError, AttributeError):
        raise InputError(f"{title} must list its cells as pairs (row, column) of whole numbers") from None
    if outside := [cell for cell in cells if not 0 <= min(cell) <= max(cell) < MAX_SIDE]:
        raise InputError(
            f"{title} has the cell {cell_name(outside[0]):.30}, outside r1c1 to r{MAX_SIDE}c{MAX_SIDE}"
        )
    if twice := [cell for cell, times in Counter(cells).items() if times > 1]:
        raise InputError(f"{title} lists {cell_name(twice[0])} twice")
    return cells


def lines(size: int) -> Regions:
    rows = {f"row {r + 1}": [(r, c) for c in range(size)] for r in range(size)}
    return rows | {f"column {c + 1}": [(r, c) for r in range(size)] for c in range(size)}


def box_height(size: int) -> int:
    """The usual box is as square as it can be, and no higher than it is wide."""
    return max(height for height in range(1, math.isqrt(size) + 1) if size % height == 0)


def boxes(size: int, height: int | None = None) -> Regions:
    height = height or box_height(size)
    if height in (1, size):
        raise InputError(f"a {size}×{size} grid has no boxes: choose the shape latin or jigsaw")
    width = size // height
    return {
        f"box {b + 1}": [
            (b // height * height + i // width, b % height * width + i % width) for i in range(size)
        ]
        for b in range(size)
    }


def diagonals(size: int) -> Regions:
    return {
        "the main diagonal": [(i, i) for i in range(size)],
        "the other diagonal": [(i, size - 1 - i) for i in range(size)],
    }


@lru_cache(maxsize=128)
def square(size: int, kind: str, height: int | None) -> Shape:
    """A plain grid, or one of the kind "x" or "latin"."""
    check_size(size)
    regions, name = lines(size), f"{size}x{size}"
    if kind != "latin":
        regions |= boxes(size, height)
    if kind == "x":
        regions |= diagonals(size)
    if kind:
        name = f"{kind}-{name}"
    if height and height != box_height(size):
        name = f"{name}:{height}x{size // height}"
    return Shape(regions, name)


@lru_cache(maxsize=1)
def samurai() -> Shape:
    """Five 9×9 grids, of which the middle one shares a corner box with each of the others."""
    corners = {
        "top left": (0, 0),
        "top right": (0, 12),
        "middle": (6, 6),
        "bottom left": (12, 0),
        "bottom right": (12, 12),
    }
    regions = {
        tuple((top + r, left + c) for r, c in cells): f"{name} of the {place} grid"
        for place, (top, left) in corners.items()
        for name, cells in (lines(9) | boxes(9)).items()
    }
    return Shape({name: cells for cells, name in regions.items()}, "samurai")


def labelled(labels: Sequence[Hashable]) -> Regions:
    """The regions of a square in which the cells with one label, in reading order, form each region."""
    size, regions = math.isqrt(len(labels)), Regions()
    for index, label in enumerate(labels):
        regions.setdefault(f"region {label}", []).append(divmod(index, size))
    return regions


def jigsaw(labels: Sequence[Hashable]) -> Shape:
    return Shape(lines(math.isqrt(len(labels))) | labelled(labels), "jigsaw")


CLASSIC = square(9, "", None)
