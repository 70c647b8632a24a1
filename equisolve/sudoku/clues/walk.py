"""A local search over a grid's puzzles, which swaps one clue at a time and drops any that is redundant."""

import numpy as np

from equisolve.runtime.jit import count_ones, kernel
from equisolve.runtime.splitmix import State, below
from equisolve.sudoku.board.classic import Digits
from equisolve.sudoku.clues.pool import Pool, forget, fragile, narrow, new_pool, nth, refute, single
from equisolve.sudoku.clues.proof import exhaust
from equisolve.sudoku.exact.bitboards import Words
from equisolve.sudoku.generation.classic import thin

STEPS = 1000  # steps between checks of the time budget, which take a few milliseconds
CLIMB = 500  # one step in so many adds a clue, to escape a local minimum
TEMPERATURE = 20.0  # a swap that makes this many more sets fragile is tried e times less often
PROVABLE = 45  # given more clues, a proof is hopeless
WORK_A_SECOND = 5e8  # units of the proof's budget that a slow core spends in a second
_COUNT, _FEWEST = range(2)


class Walk:
    """The state of the search. ``best`` is always minimal, and ``proven`` says that it is also optimal."""

    def __init__(self, grid: Digits, puzzle: Digits, state: State) -> None:
        self.best, self.proven, self._state, self._rounds = puzzle.copy(), False, state, 0
        self._pool, self._provable = new_pool(grid, puzzle), np.count_nonzero(puzzle) <= PROVABLE
        count = thin(state, self._pool.stack, self.best, 0, False)
        self._clues = np.resize(np.flatnonzero(self.best), 82)
        self._fewest, self._counts = self._clues.copy(), np.array([count, count])
        self._seen = np.zeros(1 << 18, np.int64)

    def advance(self, seconds_left: float = 0.0) -> None:
        forget(self._pool)
        _walk(self._pool, self._state, self._clues, self._fewest, self._counts, self._seen)
        self._rounds += 1
        if self._provable and self._rounds.bit_count() == 1:  # try a proof at rounds 1, 2, 4, 8, ...
            budget = int(WORK_A_SECOND * max(0.004, min(0.004 * self._rounds, seconds_left, 1)))
            self._counts[_FEWEST], self.proven = exhaust(
                self._pool, self._fewest, self._counts[_FEWEST], budget
            )
        if self._counts[_FEWEST] < np.count_nonzero(self.best):
            best = self._pool.grid * np.isin(np.arange(81), self._fewest[: self._counts[_FEWEST]])
            thin(self._state, self._pool.stack, best, 0, False)
            self.best = best


@kernel
def _walk(pool: Pool, state: State, clues: Words, fewest: Words, counts: Words, seen: Words) -> None:
    count, low, high = counts[_COUNT], pool.removable[0], pool.removable[1]  # the cells that are not clues
    for cell in clues[:count]:
        low, high = _flip(low, high, cell)
    for _ in range(STEPS):
        if below(state, CLIMB) == 0 and low | high:
            clues[count] = _any(state, low, high)
            low, high = _flip(low, high, clues[count])
            count += 1
        place = below(state, count)
        dropped = clues[place]
        clues[place], clues[count - 1] = clues[count - 1], dropped
        swap_low, swap_high, missed = narrow(pool, clues, count - 1, low, high)
        if not missed:
            set_low, set_high = refute(pool, clues, count - 1, dropped)
            swap_low, swap_high = swap_low & set_low, swap_high & set_high
            if set_low | set_high == 0:
                low, high = _flip(low, high, dropped)
                count -= 1
                if count < counts[_FEWEST]:
                    fewest[:], counts[_FEWEST] = clues, count
        if swap_low | swap_high:
            low, high = _flip(low, high, dropped)
            _swap(pool, state, clues, count, swap_low, swap_high, low, high, seen)
            low, high = _flip(low, high, clues[count - 1])
    counts[_COUNT] = count


@kernel
def _swap(
    pool: Pool, state: State, clues: Words, count: int, low: int, high: int, rest: int, more: int, seen: Words
) -> None:
    """Replace the last clue by one of the cells ``low, high``, if any keeps the solution unique.

    ``rest, more`` are the cells that the other clues leave, and ``seen`` has hashes of unique puzzles.
    """
    dropped, before = clues[count - 1], fragile(pool, clues, count)
    while low | high:
        cell = clues[count - 1] = _any(state, low, high)
        low, high = _flip(low, high, cell)
        if fragile(pool, clues, count) - before > -TEMPERATURE * np.log((1 + below(state, 1000)) / 1000):
            continue
        key_low, key_high = _flip(rest, more, cell)
        key = key_low * 0x2545F4914F6CDD1D
        key = ((key ^ key >> 29 & 0x7FFFFFFFF) + key_high) * 0x2545F4914F6CDD1D
        slot = key >> 40 & len(seen) - 1
        if seen[slot] != key:
            set_low, set_high = refute(pool, clues, count, dropped)
            if set_low | set_high:
                low, high = low & set_low, high & set_high
                continue
        seen[slot] = key
        return
    clues[count - 1] = dropped


@kernel
def _any(state: State, low: int, high: int) -> int:
    return nth(low, high, below(state, count_ones(low) + count_ones(high)))


@kernel
def _flip(low: int, high: int, cell: int) -> tuple[int, int]:
    cell_low, cell_high = single(cell)
    return low ^ cell_low, high ^ cell_high
