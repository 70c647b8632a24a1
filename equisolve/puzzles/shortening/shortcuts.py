"""Making a solution shorter: by merging moves, and by taking shortcuts between its states."""

import time
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.cayley.tables.breadth_first import Ball, ColouringGraph

_MAX_BALL, _MAX_KEYS = 2**23, 2**22  # elements × positions, and states × elements
_FIRST_BALL, _LEAST_STATES = 500, 96
_MAX_STATES = 2**23  # × positions


def shorten(puzzle: Puzzle, moves: Sequence[int]) -> list[int]:
    """The same effect, with moves merged where they cancel or add up, as they may where two stages meet."""
    from equisolve.puzzles.shortening.syllables import syllables_of  # numba is slow to import

    syllables = syllables_of(puzzle)
    return syllables.moves(syllables.word(moves))


class _Elements:
    """The group's elements near the identity, nearest first, with their distances and hashes' weights."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._ball = Ball(ColouringGraph(puzzle.moves), puzzle.no_move)
        self._most = 2 * min(_MAX_BALL // puzzle.size, _MAX_KEYS // _LEAST_STATES)
        # Sums of colours times these stay exact in float64, so that BLAS can hash.
        limit = 2**53 // (1 + int(puzzle.colours.sum()))
        self._hashes = np.random.default_rng(0).integers(limit, size=puzzle.size).astype(float)
        self.weights, self.depths = self._hashes[None], np.zeros(1, int)

    def size(self, depth: int) -> int | None:
        """The elements within a depth, or None if they are too many, or if that depth adds none."""
        if depth > self._ball.radius:
            if len(self.depths) + self._ball.next_children > self._most or not self._ball.grow():
                return None
            origins = self._ball.states(depth)  # the position that each position's sticker came from
            weights = np.empty(origins.shape)
            np.put_along_axis(weights, origins, self._hashes, axis=1)
            self.weights = np.vstack([self.weights, weights])
            self.depths = np.append(self.depths, np.full(len(origins), depth))
        return int(np.searchsorted(self.depths, depth, "right"))

    def word(self, element: int) -> list[int]:
        depth = int(self.depths[element])
        return self._ball.path(depth, element - int(np.searchsorted(self.depths, depth)))


_elements_of = lru_cache(maxsize=1)(_Elements)


def take_shortcuts(puzzle: Puzzle, state: np.ndarray, moves: Sequence[int], deadline: float) -> list[int]:
    """Look ever further around each state of a solution, and join any two that prove nearer than it thinks.

    States that look alike count as one, so identical pieces may end elsewhere than they did.
    """
    moves, ball, depth = shorten(puzzle, moves), _elements_of(puzzle), 1
    while moves and (size := ball.size(depth)) and (size <= _FIRST_BALL or time.perf_counter() < deadline):
        span, before = max(_LEAST_STATES, min(_MAX_KEYS // size, _MAX_STATES // puzzle.size)), len(moves)
        first, shown = 0, puzzle.colours[np.argsort(puzzle.permutation(state))].astype(np.int16)
        while first < len(moves) and (depth == 1 or time.perf_counter() < deadline):
            moves[first : first + span] = _shortcut(puzzle, ball, size, shown, moves[first : first + span])
            step = len(moves) if first + span >= len(moves) else span - _LEAST_STATES // 3
            shown, first = _colourings(puzzle, shown, moves[first : first + step])[-1], first + step
        moves = shorten(puzzle, moves)
        depth += len(moves) > 0.98 * before
    return moves


def _colourings(puzzle: Puzzle, shown: np.ndarray, moves: list[int]) -> np.ndarray:
    sources = puzzle.moves[puzzle.inverse_moves[moves]]
    return np.array(list(accumulate(sources, np.take, initial=shown)))


def _shortcut(puzzle: Puzzle, ball: _Elements, size: int, shown: np.ndarray, moves: list[int]) -> list[int]:
    """Take the shortcuts through a ball's first elements that save the most and do not overlap."""
    path = _colourings(puzzle, shown, moves)
    keys = (path @ ball.weights[:size].T).ravel()
    order = np.argsort(keys)
    repeated = np.diff(keys[order]) == 0
    order = order[np.r_[repeated, False] | np.r_[False, repeated]]
    if not len(order):
        return moves
    places, depths = order // size, ball.depths[order % size]
    runs = np.flatnonzero(np.r_[True, np.diff(keys[order]) != 0])
    # Of the entries with one key: the one that reaches it soonest, and the one that leads on the furthest.
    soonest = np.minimum.reduceat((places + depths) * len(keys) + order, runs)
    furthest = np.maximum.reduceat((places - depths) * len(keys) + order, runs)
    savings, taken, free = furthest // len(keys) - soonest // len(keys), [], np.ones(len(moves), bool)
    for run in np.argsort(-savings)[: min((savings > 0).sum(), 20 * len(moves))]:
        (first, there), (last, back) = (
            divmod(int(end[run]) % len(keys), size) for end in (soonest, furthest)
        )
        if free[first:last].all():
            word = ball.word(there) + puzzle.inverse_moves[ball.word(back)[::-1]].tolist()
            if np.array_equal(_colourings(puzzle, path[first], word)[-1], path[last]):
                taken.append((first, last, word))
                free[first:last] = False
    for first, last, word in sorted(taken, reverse=True):
        moves[first:last] = word
    return moves
