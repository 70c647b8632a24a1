"""Writing a list of operations on a workspace of cells. A cell is one unit's value for a vector of states."""

from functools import cache

import numpy as np

from equisolve.kernels import TARGET, aligned
from equisolve.kernels.operations import ACTIVATE, MULTIPLY, NORM, PAIR, UNPACK, Operation

ONE = 0  # the cell that always holds 1, and so carries biases


class Program:
    """A list of operations for the kernel to run, on cells that are identified by index.

    An operation on several columns advances its cell indices by a fixed step for each column.
    """

    def __init__(self) -> None:
        self.size = ONE + 1
        self._operations: list[Operation] = []
        self._cells, self._weights = _Pool(np.uint32), _Pool(np.float32)
        self._paired = self.allocate(0)

    def allocate(self, *shape: int) -> np.ndarray:
        """Reserve new cells, and return their indices in an array of the given shape."""
        cells = self.size + np.arange(np.prod(shape)).reshape(shape)
        self.size += cells.size
        return cells

    def unpack(self, start: int, scales: np.ndarray, biases: np.ndarray, cells: np.ndarray) -> None:
        """Read the first layer's sums, from ``start`` on, into neighbouring cells."""
        weights = self._weights.add(np.stack([scales, biases], 1))
        self._operations.append(Operation(UNPACK, 0, self._offsets(cells[:1]), weights, start))

    def multiply(
        self,
        matrix: np.ndarray,
        inputs: np.ndarray,
        outputs: np.ndarray,
        *,
        adding: bool = False,
        paired: bool = False,
    ) -> None:
        """outputs [row, column] = matrix @ inputs [k, column]. The columns of each are evenly spaced.

        If ``paired``, both factors are rounded to 16-bit integers, and each step takes two terms of a sum.
        """
        matrix = np.where(np.abs(matrix) < 1e-20, 0, matrix).astype(np.float32)  # subnormal numbers are slow
        if paired:
            matrix, inputs = self._pair_up(matrix, inputs)
        depth, steps = matrix.shape[1], (_step(inputs), _step(outputs))
        while total := inputs.shape[1]:
            tile = _tile(len(matrix), total)
            height, width = TARGET.product_tiles[tile]
            columns = total - total % width
            for first in range(0, len(matrix), height):
                rows = np.minimum(np.arange(first, first + height), len(matrix) - 1)  # the last may repeat
                cells = self._offsets(inputs[:depth, 0], outputs[rows, 0], inputs[depth:, 0])
                weights = self._weights.add(matrix[rows].T)
                self._operations.append(
                    Operation(MULTIPLY, tile, cells, weights, depth, columns, *steps, adding, paired)
                )
            inputs, outputs = inputs[:, columns:], outputs[:, columns:]

    def _pair_up(self, matrix: np.ndarray, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The matrix with two numbers in each entry, and cells that `kernels.layers.pair_up` will fill."""
        if len(inputs) % 2:
            matrix, inputs = np.pad(matrix, [(0, 0), (0, 1)]), np.vstack([inputs, inputs[-1]])
        pairs, columns = len(inputs) // 2, inputs.shape[1]
        if len(self._paired) < (pairs + 1) * columns:
            self._paired = self.allocate((pairs + 1) * columns)
        paired = self._paired[: (pairs + 1) * columns].reshape(pairs + 1, columns)
        unit = max(1e-20, np.linalg.norm(matrix, axis=1).max() / NORM)
        cells, weights = self._offsets(paired[0, :1], inputs[:, 0]), self._weights.add(np.array([unit]))
        self._operations.append(Operation(PAIR, 0, cells, weights, pairs, columns, _step(inputs)))
        return np.rint(matrix / unit).astype(np.int16, order="C").view(np.float32), paired

    def activate(self, inputs: np.ndarray, outputs: np.ndarray, *, mixed: bool, silu: bool) -> None:
        """As `kernels.layers.activate`, on cells [unit, column] whose columns are neighbours."""
        bits, cells = len(inputs).bit_length() - 1, self._offsets(inputs[:, 0], outputs[:, 0])
        self._operations.append(
            Operation(ACTIVATE, bits, cells, columns=inputs.shape[1], joined=mixed, special=silu)
        )

    def arrays(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The operations, their lists of cells, and their weights."""
        return np.array(self._operations, np.int64), self._cells.array(), self._weights.array()

    def _offsets(self, *cells: np.ndarray) -> int:
        return self._cells.add(np.concatenate(cells) * TARGET.lanes)


class _Pool:
    """Arrays laid end to end. Equal ones share their place."""

    def __init__(self, dtype: type) -> None:
        self._dtype, self._size, self._places = np.dtype(dtype), 0, dict[bytes, int]()

    def add(self, array: np.ndarray) -> int:
        place = self._places.setdefault(array.astype(self._dtype).tobytes(), self._size)
        self._size += array.size if place == self._size else 0
        return place

    def array(self) -> np.ndarray:
        whole = aligned(self._size, self._dtype)
        whole[:] = np.frombuffer(b"".join(self._places), self._dtype)
        return whole


def _step(cells: np.ndarray) -> int:
    """The offset from one column to the next."""
    return TARGET.lanes * int(cells[0, min(1, cells.shape[1] - 1)] - cells[0, 0])


@cache
def _tile(rows: int, columns: int) -> int:
    """Choose the fastest tile shape. Its cost is bound by multiply-adds, loads or one sum's latency."""
    costs = {
        number: -(-rows // height)
        * max(height * width, 1.2 * (height + width), 8)
        / width
        * (1 + (columns % width > 0))
        for number, (height, width) in enumerate(TARGET.product_tiles)
        if width <= columns
    }
    return min(costs, key=costs.__getitem__)
