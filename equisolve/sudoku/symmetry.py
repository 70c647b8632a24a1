"""Sudoku's 1.2 × 10¹² symmetries: bands, stacks, the lines within them, transposing, and relabelling."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from equisolve.sudoku.grids import Grids, as_grids


@dataclass(frozen=True)
class Symmetries:
    """n symmetries. Under number k, cell i shows what cell ``cells[k, i]`` held, with d as ``digits[k, d]``.

    ``cells`` is [n, 81], and ``digits`` is [n, 10] with 0 first: a blank stays blank.
    """

    cells: NDArray[np.int64]
    digits: NDArray[np.uint8]

    def apply(self, grids: ArrayLike) -> Grids:
        """Each symmetry on its own grid, or all of them on a single one."""
        return np.take_along_axis(self.digits, np.take_along_axis(as_grids(grids), self.cells, 1), 1)


def random_symmetries(count: int, seed: int | np.random.Generator | None = None) -> Symmetries:
    """Drawn uniformly from the whole group.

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
