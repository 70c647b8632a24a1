"""A user's choice of a shape, which may leave its size or its regions to each puzzle."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from equisolve.errors import InputError
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.classic import Digits
from equisolve.sudoku.board.shapes import CLASSIC, Shape, jigsaw, samurai, square


class ShapeChoice(NamedTuple):
    """What is known of a puzzle's shape before it is read.

    Attributes:
        kind: "x", "jigsaw" or "latin", or empty.
        size: The number of digits, or None for any.
        height: The number of rows in a box, or None for the usual one.
        custom: A whole shape that has no such description, as a Samurai or a file of regions.
    """

    kind: str = ""
    size: int | None = None
    height: int | None = None
    custom: Shape | None = None

    @property
    def shape(self) -> Shape | None:
        """The shape, if the choice leaves nothing open."""
        return self.of_size(self.size) if self.size and self.kind != "jigsaw" else None

    @property
    def key(self) -> str:
        """Text that tells choices apart. It is empty for no choice."""
        return self.shape._identity if self.shape else f"{self.kind}{self.size or ''}"

    def of_size(self, size: int) -> Shape:
        """The shape of a square puzzle with so many rows. A jigsaw's is not known from that."""
        return self.custom or square(self.size or size, self.kind, self.height)

    def board(self, numbers: Digits, regions: Sequence[str] = ()) -> Board:
        """Give cells the shape that their number implies. ``regions`` has a jigsaw's label for each cell."""
        size = math.isqrt(len(numbers))
        if regions:
            shape = jigsaw(regions)
        elif self.kind == "jigsaw":
            raise InputError("a jigsaw needs its regions: give them after the clues, with --shape jigsaw")
        elif self == ANY and len(numbers) == len(samurai().cells):
            shape = samurai()
        else:
            shape = self.of_size(size)
        if len(numbers) != len(shape.cells):
            found = f"is {size}×{size}" if size * size == len(numbers) else f"has {len(numbers)} cells"
            if shape == CLASSIC:
                raise InputError(f"this puzzle {found}, but only 9×9 is taken here")
            raise InputError(f"this puzzle {found}, but the shape {shape.name} has {len(shape.cells)} cells")
        if numbers.max() > shape.size:
            raise InputError(f"the shape {shape.name} has {shape.size} digits, so {numbers.max()} is none")
        return Board(shape, numbers)


ANY, NINE = ShapeChoice(), ShapeChoice(size=9)
