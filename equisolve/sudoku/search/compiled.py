"""The steps of `EquivariantSudoku` as machine code, for one problem on one core.

An option's row holds its vector, then what it hears from its items, then its shares. An item's row holds
the sum of its options' vectors, and then its totals. So each layer is one product with stacked weights.
"""

from typing import Any, NamedTuple

import numpy as np

from equisolve.kernels.vectors import FLOATS, LANES, WORD, Code, Value, floats, vectorised
from equisolve.runtime.jit import float_kernel
from equisolve.sudoku.board.cover import Links
from equisolve.sudoku.search.guesses import read_solution
from equisolve.sudoku.search.noise import draw_noise

_ROWS = 4  # of a tile, whose twelve sums fit the registers of any processor
_ONE, _TINY = np.float32(1), np.float32(1e-5)


class Matrices(NamedTuple):
    """Layers' weights [inputs + 1, outputs], with the bias last, and every width padded to whole vectors."""

    bid: np.ndarray
    hear: np.ndarray
    hidden: np.ndarray
    update: np.ndarray
    heads: np.ndarray
    from_noise: np.ndarray  # [channels]
    contests: int


def stacked(matrices: list[np.ndarray], bias: np.ndarray) -> np.ndarray:
    """Join the weights [outputs, inputs] of layers whose outputs are summed into one of the `Matrices`."""
    parts = [np.pad(part.T, [(0, -size % LANES) for size in part.T.shape]) for part in matrices]
    return np.ascontiguousarray(
        np.concatenate([*parts, np.pad(bias, (0, -len(bias) % LANES))[None]]), np.float32
    )


def _tile(vectors: int) -> Any:
    def write(
        code: Code,
        x: Value,
        x_step: Value,
        weights: Value,
        depth: Value,
        width: Value,
        out: Value,
        row: Value,
        column: Value,
        rectify: Value,
    ) -> None:
        rows = [code.ir.add(row, WORD(i)) for i in range(_ROWS)]
        columns = [code.ir.add(column, WORD(LANES * j)) for j in range(vectors)]
        biases = [code.load(FLOATS, weights, code.times(depth, width), at) for at in columns]
        sums = [[code.variable(bias) for bias in biases] for _ in rows]
        with code.loop(depth) as k:
            factors = [code.load(FLOATS, weights, code.times(k, width), at) for at in columns]
            for i, totals in zip(rows, sums, strict=True):
                number = code.spread(code.ir.load(code.at(x, code.times(i, x_step), k)))
                for factor, total in zip(factors, totals, strict=True):
                    code.ir.store(code.multiply_add(number, factor, code.ir.load(total)), total)
        least = code.ir.select(code.ir.icmp_signed("!=", rectify, WORD(0)), floats(0), floats(-3e38))
        for i, totals in zip(rows, sums, strict=True):
            for at, total in zip(columns, totals, strict=True):
                code.store(code.larger(code.ir.load(total), least), out, code.times(i, width), at)

    return vectorised(write)


_wide_tile, _narrow_tile = _tile(3), _tile(1)


@vectorised
def _sum_rows(
    code: Code,
    x: Value,
    x_step: Value,
    rows: Value,
    first: Value,
    last: Value,
    out: Value,
    at: Value,
    width: Value,
) -> None:
    """Write the sum of the first ``width`` columns of x's ``rows[first:last]`` to the flat ``out[at:]``."""
    with code.loop(code.ir.udiv(width, WORD(LANES))) as part:
        column, total = code.times(part, LANES), code.variable(floats(0))
        with code.loop(code.ir.sub(last, first)) as i:
            row = code.load(FLOATS, x, code.times(code.index(rows, first, i), x_step), column)
            code.ir.store(code.ir.fadd(code.ir.load(total), row), total)
        code.store(code.ir.load(total), out, at, column)


@float_kernel
def _layer(x: np.ndarray, weights: np.ndarray, out: np.ndarray, rectify: int | np.int64) -> None:
    depth, width = len(weights) - 1, weights.shape[1]
    wide = width - width % (3 * LANES)
    for row in range(0, len(x), _ROWS):
        for column in range(0, wide, 3 * LANES):
            _wide_tile(x, x.shape[1], weights, depth, width, out, row, column, rectify)
        for column in range(wide, width, LANES):
            _narrow_tile(x, x.shape[1], weights, depth, width, out, row, column, rectify)


@float_kernel
def _sums(
    x: np.ndarray, starts: np.ndarray, rows: np.ndarray, out: np.ndarray, column: int | np.int64, width: int
) -> None:
    for i in range(len(starts) - 1):
        _sum_rows(x, x.shape[1], rows, starts[i], starts[i + 1], out, i * out.shape[1] + column, width)


@float_kernel
def _rows(count: int, width: int) -> np.ndarray:
    return np.zeros((count + -count % _ROWS, width), np.float32)


@float_kernel
def _add_noise(x: np.ndarray, direction: np.ndarray, noise: np.ndarray) -> None:
    for i in range(len(noise)):
        for c in range(len(direction)):
            x[i, c] += noise[i] * direction[c]


@float_kernel
def _normalise(x: np.ndarray, change: np.ndarray, channels: int) -> None:
    """Add a change to the vectors in x, and give each the mean 0 and the variance 1."""
    for i in range(len(x)):
        total, squares, share = np.float32(0), np.float32(0), _ONE / np.float32(channels)
        for c in range(channels):
            number = x[i, c] + change[i, c]
            total, squares = total + number, squares + number * number
        mean = total * share
        scale = _ONE / np.sqrt(max(squares * share - mean * mean, np.float32(0)) + _TINY)
        for c in range(channels):
            x[i, c] = (x[i, c] + change[i, c] - mean) * scale


@float_kernel
def run(
    links: Links, weights: Matrices, vectors: np.ndarray, steps: int, chosen: np.ndarray, seed: int, age: int
) -> tuple[int, bool, np.ndarray]:
    """Advance the options' vectors in place, for so many steps or until `read_solution` fills ``chosen``.

    They get the seed's noise from its step ``age`` on, or none if the seed is negative.
    Returns the steps taken, whether there is a solution, and the heads' outputs [options, heads].
    """
    options, items, channels = len(vectors), len(links.item_starts) - 1, len(weights.from_noise)
    width, contests = weights.update.shape[1], weights.bid.shape[1]
    x, bids, change = _rows(options, 2 * width + contests), _rows(options, contests), _rows(options, width)
    hidden, outputs = _rows(options, weights.hidden.shape[1]), _rows(options, weights.heads.shape[1])
    pooled, heard, inverses = _rows(items, width + contests), _rows(items, width), _rows(items, contests)
    for i in range(options):
        for c in range(channels):
            x[i, c] = vectors[i, c]
    step, solved = 0, False
    while step < steps and not solved:
        if seed >= 0:
            _add_noise(x, weights.from_noise, draw_noise(seed, age + step, options))
        _layer(x, weights.bid, bids, np.int64(0))
        for i in range(options):
            for c in range(weights.contests):
                bids[i, c] = np.exp(min(max(bids[i, c], np.float32(-15)), np.float32(15)))
        _sums(x, links.item_starts, links.options, pooled, np.int64(0), width)
        _sums(bids, links.item_starts, links.options, pooled, width, contests)
        for i in range(items):
            for c in range(weights.contests):
                inverses[i, c] = _ONE / pooled[i, width + c]
                pooled[i, width + c] = np.log(pooled[i, width + c])
        _layer(pooled, weights.hear, heard, np.int64(1))
        _sums(heard, links.starts, links.items, x, width, width)
        _sums(inverses, links.starts, links.items, x, 2 * width, contests)
        for i in range(options):
            for c in range(contests):
                x[i, 2 * width + c] *= bids[i, c]
        _layer(x, weights.hidden, hidden, np.int64(1))
        _layer(hidden, weights.update, change, np.int64(0))
        _normalise(x, change, channels)
        _layer(x, weights.heads, outputs, np.int64(0))
        step, solved = step + 1, read_solution(links, outputs[:options, 0].copy(), chosen)
    for i in range(options):
        for c in range(channels):
            vectors[i, c] = x[i, c]
    return step, solved, outputs[:options]
