"""Counting an exact-cover problem's solutions, by backtracking on the item with the fewest options."""

import math
import time
from typing import NamedTuple

import numpy as np

from equisolve.runtime.jit import kernel
from equisolve.runtime.splitmix import State, below, new_state
from equisolve.sudoku.board.cover import Links
from equisolve.sudoku.exact.partial import OPEN, TRAIL, Partial, decide, scarcest, start, take_singles, undo

PATIENCE = 500_000  # guesses without a new solution, after which counting gives up
DEPTH, COUNT, GUESSES, STUCK = range(4)
_SLICE = 500  # guesses between looks at the clock, and chances for Ctrl-C


class CoverCount(NamedTuple):
    """The solutions met, whether that count is final or at the limit, the first one, and the guesses."""

    number: int
    decided: bool
    first: np.ndarray | None
    guesses: int


def count_covers(links: Links, given: np.ndarray, limit: int, deadline: float = math.inf) -> CoverCount:
    """Count the solutions that agree with the given decisions, up to a limit, the deadline or `PATIENCE`."""
    partial, agree = start(links, given)
    stack, first = np.empty((len(partial.counts), 2), np.int64), np.zeros_like(partial.status)
    progress, random, since = np.array([0, 0, 0, not agree]), new_state(0), 0
    while True:
        before = progress[COUNT]
        decided = backtrack(links, partial, stack, progress, first, limit, progress[GUESSES] + _SLICE, random)
        since = since + _SLICE if progress[COUNT] == before else 0
        if decided or since >= PATIENCE or time.perf_counter() >= deadline:
            number = int(progress[COUNT])
            return CoverCount(
                number, decided, np.flatnonzero(first) if number else None, int(progress[GUESSES])
            )


@kernel
def backtrack(
    links: Links,
    partial: Partial,
    stack: np.ndarray,
    progress: np.ndarray,
    first: np.ndarray,
    limit: int | np.int64,
    guesses: int | np.int64,
    random: State,
) -> bool:
    """Go on until the count is final or at the limit, and return True; or stop at so many guesses in all.

    ``stack`` [items, 2] and ``progress`` [4] let a later call continue. ``first`` gets a solution's status.
    """
    while True:
        if not progress[STUCK] and take_singles(links, partial):
            item = scarcest(partial)
            if item >= 0:
                if progress[GUESSES] >= guesses:
                    return False
                j, skipped = links.item_starts[item], below(random, np.int64(partial.counts[item]))
                while partial.status[links.options[j]] != OPEN or skipped:
                    j, skipped = j + 1, skipped - (partial.status[links.options[j]] == OPEN)
                stack[progress[DEPTH], 0], stack[progress[DEPTH], 1] = partial.sizes[TRAIL], links.options[j]
                progress[DEPTH], progress[GUESSES] = progress[DEPTH] + 1, progress[GUESSES] + 1
                decide(links, partial, np.int64(links.options[j]))
                continue
            if not progress[COUNT]:
                for option in range(len(first)):
                    first[option] = partial.status[option]
            progress[COUNT] += 1
        if progress[COUNT] >= limit or not progress[DEPTH]:
            return True
        progress[DEPTH], progress[STUCK] = progress[DEPTH] - 1, 0
        undo(links, partial, stack[progress[DEPTH], 0])
        decide(links, partial, ~stack[progress[DEPTH], 1])
