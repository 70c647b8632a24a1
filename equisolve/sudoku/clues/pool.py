"""A growing pool of one grid's unavoidable sets, learned from the second solutions of failed puzzles.

A set of cells is two words, as `Cells`. The pool also keeps each cell's memberships as a row of bits, so
that 64 sets are tested at once.
"""

from typing import NamedTuple

import numpy as np
from numba import uint64 as at

from equisolve.runtime.jit import count_ones, kernel, trailing_zeros
from equisolve.sudoku.board.classic import Digits
from equisolve.sudoku.exact.bitboards import Words, ban, load, new_stack, search

Cells = tuple[int, int]
"""Cells 0 to 63, and cells 64 to 80."""

BLOCK, BLOCKS = 32, 32  # words in a block, and blocks in the pool
LARGEST = 36  # a set with more removable cells is almost always hit anyway


class Pool(NamedTuple):
    grid: Digits
    removable: Words  # the cells that may be clues, as two words
    size: Words  # one number
    sets: Words  # [sets, 2]
    members: Words  # [blocks, cells, words]
    stack: Words
    puzzle: Digits  # this and the next two are scratch
    rivals: Digits
    hit: Words


def new_pool(grid: Digits, puzzle: Digits) -> Pool:
    """An empty pool, for choosing among the puzzle's clues."""
    return Pool(
        grid,
        np.packbits(np.pad(puzzle != 0, (0, 47)), bitorder="little").view("<i8").astype(np.int64),
        np.zeros(1, np.int64),
        np.zeros((64 * BLOCK * BLOCKS, 2), np.int64),
        np.zeros((BLOCKS, 81, BLOCK), np.int64),
        new_stack(),
        np.zeros(81, np.uint8),
        np.zeros(2 * 81, np.uint8),
        np.zeros(2 * BLOCK, np.int64),
    )


@kernel
def single(cell: int) -> Cells:
    return (1 << cell, 0) if cell < 64 else (0, 1 << cell - 64)


@kernel
def nth(low: int, high: int, n: int) -> int:
    """Cell number n of a set, counted from 0."""
    word, first = low, 0
    if n >= count_ones(low):
        word, first, n = high, 64, n - count_ones(low)
    for _ in range(n):
        word &= word - 1
    return first + trailing_zeros(word)


@kernel
def narrow(pool: Pool, clues: Words, count: int, low: int, high: int) -> tuple[int, int, bool]:
    """Those of the given cells that lie in every set which the clues miss, and whether they miss any."""
    missed, size, hit, members, sets = False, pool.size[0], pool.hit, pool.members, pool.sets
    for block in range(-(-size // (64 * BLOCK))):
        for word in range(BLOCK):
            hit[word] = 0
        for i in range(count):
            cell = at(clues[at(i)])
            for word in range(BLOCK):
                hit[at(word)] |= members[at(block), cell, at(word)]
        for word in range(BLOCK):
            unhit = ~hit[at(word)]
            while unhit:
                number = 64 * (BLOCK * block + word) + trailing_zeros(unhit)
                if number >= size:
                    return low, high, missed
                unhit &= unhit - 1
                low, high, missed = low & sets[at(number), 0], high & sets[at(number), 1], True
                if low | high == 0:
                    return 0, 0, True
    return low, high, missed


@kernel
def fragile(pool: Pool, clues: Words, count: int) -> int:
    """Count the first block's sets that hold exactly one clue. With fewer, a clue is likelier to go."""
    once, twice, members, total = pool.hit[:BLOCK], pool.hit[BLOCK:], pool.members, 0
    pool.hit[:] = 0
    for i in range(count):
        cell = at(clues[at(i)])
        for word in range(BLOCK):
            twice[at(word)] |= once[at(word)] & members[0, cell, at(word)]
            once[at(word)] |= members[0, cell, at(word)]
    for word in range(BLOCK):
        total += count_ones(once[at(word)] & ~twice[at(word)])
    return total


@kernel
def refute(pool: Pool, clues: Words, count: int, dropped: int) -> Cells:
    """The removable cells of a small unavoidable set that the clues miss; none if they have one solution.

    If the clues are known to be unique together with one more cell, ``dropped`` is that cell, or else -1.
    The search guesses the grid's own digits first, which keeps the set small at no cost.
    """
    grid, puzzle, rivals, stack = pool.grid, pool.puzzle, pool.rivals, pool.stack
    puzzle[:] = 0
    for i in range(count):
        puzzle[at(clues[i])] = grid[at(clues[i])]
    load(stack, puzzle)
    if dropped >= 0:
        ban(stack, dropped, grid[dropped])
    found = search(stack, np.int64(1 if dropped >= 0 else 2), rivals, grid)[0]
    if found == (0 if dropped >= 0 else 1):
        return 0, 0
    low, high = _nearest(grid, rivals, found)
    low, high = low & pool.removable[0], high & pool.removable[1]
    _add(pool, low, high)
    return low, high


@kernel
def _nearest(grid: Digits, rivals: Digits, count: int) -> Cells:
    """The smallest difference between the grid and another solution."""
    best, fewest = (0, 0), 82
    for first in range(0, 81 * count, 81):
        low = high = 0
        for cell in range(64):
            low |= (grid[at(cell)] != rivals[at(first + cell)]) << cell
        for cell in range(17):
            high |= (grid[at(64 + cell)] != rivals[at(first + 64 + cell)]) << cell
        size = count_ones(low) + count_ones(high)
        if size and size < fewest:
            best, fewest = (low, high), size
    return best


def forget(pool: Pool) -> None:
    """When the pool is full, keep the smallest quarter, in order of size."""
    if pool.size[0] == len(pool.sets):
        sizes = np.unpackbits(pool.sets.view(np.uint8), axis=1).sum(1, dtype=np.uint8)
        _refill(pool, pool.sets[sizes.argsort(kind="stable")[: len(sizes) // 4]])
    elif pool.size[0] == 0:  # so that it compiles with the rest
        _refill(pool, pool.sets[:0])


@kernel
def _refill(pool: Pool, sets: Words) -> None:
    pool.size[0], pool.members[:] = 0, 0
    for number in range(len(sets)):
        _add(pool, sets[number, 0], sets[number, 1])


@kernel
def _add(pool: Pool, low: int, high: int) -> None:
    number, size = pool.size[0], count_ones(low) + count_ones(high)
    if size <= LARGEST and number < len(pool.sets):
        pool.sets[number, 0], pool.sets[number, 1], pool.size[0] = low, high, number + 1
        for first, word in ((0, low), (64, high)):
            while word:
                cell = first + trailing_zeros(word)
                pool.members[number // (64 * BLOCK), cell, number // 64 % BLOCK] |= 1 << number % 64
                word &= word - 1
