"""Wildcards: a solution may leave so many positions wrong.

Moves that solve a colouring leave wrong just the positions at which it differs from the given one. So a
problem with wildcards is solved by solving any colouring that is near enough to its own.
"""

from functools import lru_cache
from itertools import combinations, islice, permutations

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.cayley.tables.breadth_first import Ball, ColouringGraph
from equisolve.puzzles.problems.masks import families_of

_MAX_ENTRIES = 2**24  # colourings × positions in one level
_MAX_CHANGES = 1024  # of whole pieces
_MAX_SWAPPED = 128  # positions, among which every swap of two stickers is tried


def nearby(puzzle: Puzzle, shown: np.ndarray, wildcards: int, limit: int) -> tuple[np.ndarray, bool]:
    """Return rearrangements of a colouring that differ from it in at most ``wildcards`` positions.

    Returns:
        At most ``limit`` colourings [n, size], the nearest first, and whether those are all.
    """
    found, complete = [shown[None]], wildcards < 2
    for graph, exhaustive in _changes(puzzle) if wildcards > 1 else ():
        ball = Ball(graph, shown[None])
        while ball.radius < wildcards - 1 and 0 < ball.next_children * len(shown) <= _MAX_ENTRIES:
            ball.grow()
        found += map(ball.states, range(1, ball.radius + 1))
        complete |= exhaustive and (ball.complete or ball.radius == wildcards - 1)
    rows = np.concatenate(found)
    rows = rows[(rows != shown).sum(axis=1) <= wildcards]
    rows = rows[np.sort(np.unique(rows.view(f"V{rows[0].nbytes}"), return_index=True)[1])]
    nearest = np.argsort((rows != shown).sum(axis=1), kind="stable")
    return rows[nearest[:limit]], complete and len(rows) <= limit


@lru_cache(maxsize=4)
def _changes(puzzle: Puzzle) -> list[tuple[ColouringGraph, bool]]:
    """Exchanges and twists of whole pieces; and swaps of stickers, which reach every rearrangement."""
    families, identity = families_of(puzzle), puzzle.no_move[0]
    changes, swaps = [identity], [identity]
    for family in families:
        for first, second in islice(permutations(family, 2), max(4, _MAX_CHANGES // len(families))):
            changes.append(identity.copy())
            changes[-1][second] = first
            changes[-1][first] = second
    for pair in combinations(range(puzzle.size), 2) if puzzle.size <= _MAX_SWAPPED else ():
        swaps.append(identity.copy())
        swaps[-1][list(pair)] = pair[::-1]
    return [(ColouringGraph(np.array(changes)), False), (ColouringGraph(np.array(swaps)), len(swaps) > 1)]
