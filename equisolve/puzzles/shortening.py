"""Making a solution shorter: by merging moves, taking shortcuts, and solving stretches of it again."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from equisolve.cayley import Puzzle

_MAX_BALL, _MAX_KEYS = 2**23, 2**22  # elements × positions, and states × elements
_FIRST_BALL, _LEAST_STATES, _LEAST_STRETCH = 500, 96, 12
_MAX_STATES = 2**23  # × positions


def shorten(puzzle: Puzzle, moves: Sequence[int]) -> list[int]:
    """The same effect, with moves merged where they cancel or add up, as they may where two stages meet."""
    from equisolve.puzzles.syllables import syllables_of  # numba is slow to import

    syllables = syllables_of(puzzle)
    return syllables.moves(syllables.word(moves))


class _Ball:
    """The group's elements within some moves of the identity, by distance, each with a parent and a move."""

    def __init__(self, puzzle: Puzzle) -> None:
        self._puzzle, self._frontier, self._known = puzzle, puzzle.no_move, {puzzle.no_move.tobytes()}
        # Sums of colours times these stay exact in float64, so that BLAS can hash.
        limit = 2**53 // (1 + int(puzzle.colours.sum()))
        self._hashes = np.random.default_rng(0).integers(limit, size=puzzle.size).astype(float)
        self.weights, self.depths, self.links = self._hashes[None], np.zeros(1, int), [(0, 0)]

    def size(self, depth: int) -> int | None:
        """The elements within a depth, or None if they are too many, or if that depth adds none."""
        if depth > self.depths[-1]:
            moves, count = self._puzzle.moves, len(self.depths)
            if (
                count + len(self._frontier) * len(moves)
                > min(_MAX_BALL // moves.shape[1], _MAX_KEYS // _LEAST_STATES) * 2
            ):
                return None
            children, new = moves[:, self._frontier].reshape(-1, moves.shape[1]), []
            for index, child in enumerate(map(np.ndarray.tobytes, children)):
                if child not in self._known:
                    self._known.add(child)
                    new.append(index)
            if not new:
                return None
            width = len(self._frontier)
            self.links += [(count - width + index % width, index // width) for index in new]
            self._frontier, self.depths = children[new], np.append(self.depths, [depth] * len(new))
            self.weights = np.vstack([self.weights, self._hashes[self._frontier]])
        return int(np.searchsorted(self.depths, depth, "right"))

    def word(self, element: int) -> list[int]:
        moves = []
        while element:
            element, move = self.links[element]
            moves.append(move)
        return moves[::-1]


_ball_of = lru_cache(maxsize=1)(_Ball)


def take_shortcuts(puzzle: Puzzle, state: np.ndarray, moves: Sequence[int], deadline: float) -> list[int]:
    """Look ever further around each state of a solution, and join any two that prove nearer than it thinks.

    States that look alike count as one, so identical pieces may end elsewhere than they did.
    """
    moves, ball, depth = shorten(puzzle, moves), _ball_of(puzzle), 1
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


def _shortcut(puzzle: Puzzle, ball: _Ball, size: int, shown: np.ndarray, moves: list[int]) -> list[int]:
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


def solve_stretches(
    puzzle: Puzzle,
    state: np.ndarray,
    moves: list[int],
    solve: Callable[[np.ndarray, float], list[int] | None],
    deadline: float,
) -> list[int]:
    """Solve all of a solution again, then its halves, and so on. ``solve`` takes a state and seconds."""
    for parts, part in _stretches():
        length = len(moves) // parts
        if (left := deadline - time.perf_counter()) <= 0 or (length < _LEAST_STRETCH and parts > 1):
            break
        first = (len(moves) - length) * part // max(1, 2 * parts - 2)
        undone = puzzle.inverse_moves[moves[first : first + length][::-1]]
        found = solve(puzzle.play(puzzle.solved, undone), left / (4 * parts - 2 - part))
        if found is not None and len(found) < length:
            shorter = shorten(puzzle, moves[:first] + found + moves[first + length :])
            moves = shorter if puzzle.is_solved(puzzle.play(state, shorter)) else moves
    return moves


def _stretches() -> Iterator[tuple[int, int]]:
    """Into how many lengths a solution is cut, and which of the stretches that overlap by half is next."""
    return ((2**level, part) for level in range(20) for part in range(2 ** (level + 1) - 1))
