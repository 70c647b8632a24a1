"""Branch and bound over the clues that hit every unavoidable set. It finishes only for a few dozen clues."""

import numpy as np

from equisolve.runtime.jit import as_word, count_ones, kernel
from equisolve.sudoku.clues.pool import Pool, nth, refute, single
from equisolve.sudoku.exact.bitboards import Words


@kernel
def exhaust(pool: Pool, best: Words, fewest: int, budget: int) -> tuple[int, bool]:
    """Look for fewer clues, and write them to ``best``. Returns the fewest, and whether that is proven.

    Each level picks a clue from the smallest missed set. A cell that was tried is barred from then on.
    """
    clues, depth = np.zeros(82, np.int64), 0
    chosen, barred, untried = np.zeros((3, 83, 2), np.int64)
    while budget > 0:
        budget -= 20 + pool.size[0]
        low, high, needed = _branches(pool, chosen[depth], barred[depth])
        if needed == 0:
            budget -= 5000
            low, high = refute(pool, clues, depth, as_word(-1))
            if low | high == 0:
                best[:depth], fewest = clues[:depth], depth
            low, high, needed = low & ~barred[depth, 0], high & ~barred[depth, 1], 1
        if depth + needed >= fewest:
            low = high = 0
        untried[depth, 0], untried[depth, 1] = low, high
        while untried[depth, 0] | untried[depth, 1] == 0 or depth + 1 >= fewest:
            depth -= 1
            if depth < 0:
                return fewest, True
        clues[depth] = nth(untried[depth, 0], untried[depth, 1], as_word(0))
        for word, bit in enumerate(single(clues[depth])):
            untried[depth, word] ^= bit
            chosen[depth + 1, word], barred[depth + 1, word] = chosen[depth, word] | bit, barred[depth, word]
            barred[depth, word] |= bit
        depth += 1
    return fewest, False


@kernel
def _branches(pool: Pool, chosen: Words, barred: Words) -> tuple[int, int, int]:
    """The open cells of the missed set with the fewest, and a count of missed sets that share none."""
    smallest, fewest, disjoint, used_low, used_high = (0, 0), 82, 0, 0, 0
    for number in range(pool.size[0]):
        low, high = pool.sets[number, 0], pool.sets[number, 1]
        if low & chosen[0] | high & chosen[1] == 0:
            low, high = low & ~barred[0], high & ~barred[1]
            size = count_ones(low) + count_ones(high)
            if size < fewest:
                smallest, fewest = (low, high), size
            if low & used_low | high & used_high == 0:
                disjoint, used_low, used_high = disjoint + 1, used_low | low, used_high | high
    return smallest[0], smallest[1], disjoint
