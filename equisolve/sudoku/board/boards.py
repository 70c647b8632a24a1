"""A board: a shape, and the number in each of its cells."""

from __future__ import annotations

import re
from itertools import combinations
from typing import NamedTuple

import numpy as np

from equisolve.sudoku.board.classic import Digits, to_line
from equisolve.sudoku.board.shapes import Shape


class Board(NamedTuple):
    """A puzzle or a grid of any shape. ``numbers`` are in reading order, with 0 for a blank."""

    shape: Shape
    numbers: Digits

    @classmethod
    def of_options(cls, shape: Shape, options: np.ndarray) -> Board:
        """The board in which exactly these options of the shape's exact-cover problem are taken."""
        numbers = np.zeros(len(shape.cells), np.uint8)
        numbers[options // shape.size] = options % shape.size + 1
        return cls(shape, numbers)

    @classmethod
    def of_text(cls, shape: Shape, text: str) -> Board | None:
        """The board that `text` wrote, with any spacing. None if it is no such text."""
        words = text.split()
        symbols = words if len(words) == len(shape.cells) else list("".join(words))
        known = {str(number): number for number in range(shape.size + 1)} | {".": 0}
        if len(symbols) != len(shape.cells) or not known.keys() >= set(symbols):
            return None
        return cls(shape, np.array([known[symbol] for symbol in symbols], np.uint8))

    @property
    def options(self) -> np.ndarray:
        """The options that the filled cells take."""
        cells = np.flatnonzero(self.numbers)
        return cells * self.shape.size + self.numbers[cells] - 1

    def text(self) -> str:
        """The cells in reading order, with a dot for each blank."""
        if _is_compact(self.shape):
            return to_line(self.numbers)
        return " ".join(str(number or ".") for number in self.numbers.tolist())

    def puzzle_text(self) -> str:
        """The same, and then a jigsaw's regions, so that the text can be read again."""
        shape = self.shape
        if shape.name != "jigsaw" or len(shape.regions) != 3 * shape.size:
            return self.text()
        labels = shape._members[-shape.size :].argmax(0) + 1
        return f"{self.text()} {Board(shape, labels).text()}"

    def is_solved_by(self, grid: Board) -> bool:
        full = np.sort(grid.numbers[self.shape.regions]) == np.arange(1, self.shape.size + 1)
        return bool(full.all() and ((self.numbers == 0) | (self.numbers == grid.numbers)).all())

    def clash(self) -> str | None:
        """Name the first region that repeats a digit, its two cells, and others of its kind that do."""
        shape, numbers, pairs = self.shape, self.numbers.tolist(), {}
        for name, region in zip(shape.names, np.sort(shape.regions).tolist(), strict=True):
            equal = [(a, b) for a, b in combinations(region, 2) if numbers[a] == numbers[b] != 0]
            if equal:
                pairs[name] = equal[0]
        if not pairs:
            return None
        first, (a, b) = next(iter(pairs.items()))
        cells = f"{shape._cell_name(a)} and {shape._cell_name(b)} are both {numbers[a]}"
        kind = first.split()[0]
        alike = [name.split()[1] for name in pairs if re.fullmatch(rf"{re.escape(kind)} \d+", name)]
        if len(alike) < 2:
            return f"{first} repeats a digit: {cells}"
        kinds = "boxes" if kind == "box" else f"{kind}s"
        return f"{kinds} {', '.join(alike[:-1])} and {alike[-1]} repeat a digit: {cells}"


def symbols_of(shape: Shape, text: str) -> list[str]:
    """The symbol of each cell, in the text that a board wrote."""
    return (list(text) if _is_compact(shape) else text.split())[: len(shape.cells)]


def _is_compact(shape: Shape) -> bool:
    return shape.size <= 9 and len(shape.cells) <= 81
