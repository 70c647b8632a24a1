"""Slow and plain solvers and checks, which share nothing with the package."""

from itertools import combinations

import numpy as np
from hypothesis import strategies as st

PEERS = [
    [
        b
        for b in range(81)
        if b != a and (a // 9 == b // 9 or a % 9 == b % 9 or (a // 27, a % 9 // 3) == (b // 27, b % 9 // 3))
    ]
    for a in range(81)
]
NOTHING = np.zeros(0, np.int64)
PROBLEMS = st.lists(st.sets(st.integers(0, 5), min_size=1, max_size=3), min_size=1, max_size=11)


def reference_count(grid, limit):
    """Plain backtracking, which shares nothing with the solver."""
    grid = list(map(int, grid))
    if any(grid[a] and grid[a] == grid[b] for a in range(81) for b in PEERS[a]):
        return 0

    def count(limit):
        free = {a: set(range(1, 10)) - {grid[b] for b in PEERS[a]} for a in range(81) if not grid[a]}
        if not free:
            return 1
        cell, found = min(free, key=lambda a: len(free[a])), 0
        for digit in free[cell]:
            if found < limit:
                grid[cell] = digit
                found += count(limit - found)
        grid[cell] = 0
        return found

    return count(limit)


def all_covers(options):
    items = sorted(set().union(*options))
    subsets = (s for size in range(1, 7) for s in combinations(range(len(options)), size))
    return [s for s in subsets if sorted(item for i in s for item in options[i]) == items]


def numbers(text):
    return list(map(int, text.split() if " " in text else text))


def obeys(shape, grid):
    return all(
        sorted(grid[cell] for cell in region) == list(range(1, shape.size + 1)) for region in shape.regions
    )
