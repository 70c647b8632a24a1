"""Sudoku's 1.2 × 10¹² symmetries, which turn a valid grid into another.

A band is a row of three boxes, and a stack is a column of them. A symmetry may permute the bands, the stacks,
the rows within a band and the columns within a stack, transpose the grid, and relabel the digits.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equisolve.sudoku.board.classic import Digits, as_grids


@dataclass(frozen=True)
class Symmetries:
    """A batch of n Sudoku symmetries, each a permutation of the cells and a relabelling of the digits.

    Attributes:
        cells: An array [n, 81]. Under symmetry k, cell i takes its digit from cell ``cells[k, i]``.
        digits: An array [n, 10]. Under symmetry k, digit d becomes ``digits[k, d]``. A blank, 0, stays 0.
    """

    cells: NDArray[np.int64]
    digits: NDArray[np.uint8]

    def apply(self, grids: ArrayLike) -> Digits:
        """Apply each symmetry to its own grid, or all of them to a single grid.

        Args:
            grids: An array [n, 81] or [n, 9, 9], or one grid.

        Returns:
            The transformed grids, as an array [n, 81].
        """
        return np.take_along_axis(self.digits, np.take_along_axis(as_grids(grids), self.cells, 1), 1)


def random_symmetries(count: int, seed: int | np.random.Generator | None = None) -> Symmetries:
    """Draw symmetries uniformly from Sudoku's whole symmetry group.

    Args:
        count: The number of symmetries.
        seed: A seed or a NumPy generator. By default, a random seed.

    Example:
        >>> copies = random_symmetries(3, seed=0).apply([5] + [0] * 80)
        >>> (copies != 0).sum(1).tolist()
        [1, 1, 1]
    """
    random = np.random.default_rng(seed)
    bands, within = random.random((2, count, 3, 1)).argsort(2), random.random((2, count, 3, 3)).argsort(3)
    rows, columns = (3 * bands + within).reshape(2, count, 9)
    cells = 9 * rows[:, :, None] + columns[:, None, :]
    cells = np.where(random.random((count, 1, 1)) < 0.5, cells, cells.swapaxes(1, 2))
    digits = np.pad(random.random((count, 9)).argsort(1) + 1, ((0, 0), (1, 0)))
    return Symmetries(cells.reshape(count, 81), digits.astype(np.uint8))
