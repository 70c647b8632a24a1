"""Shortest solutions without a network, by breadth-first search from the state and from the goal."""

import math
import time
from functools import lru_cache

import numpy as np

from equisolve.cayley import Puzzle, SearchResult

MAX_ENTRIES = 2**27  # children × positions in one level, which takes about a second
MAX_CHILDREN = 2**22
_CHUNK = 2**20  # entries


class _Ball:
    """The colourings within some distance of a few, as each level's sorted keys and the last level itself."""

    def __init__(self, puzzle: Puzzle, colourings: np.ndarray) -> None:
        self._sources = np.argsort(puzzle.moves)
        self._weights = np.random.default_rng(0).integers(-(2**63), 2**63, puzzle.size)
        keys, first = np.unique(self.keys(colourings), return_index=True)
        self.levels, self.frontier = [keys], colourings[first]

    def keys(self, colourings: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("...i,i", colourings, self._weights))

    @property
    def can_grow(self) -> bool:
        children = len(self.frontier) * len(self._sources)
        return 0 < children <= min(MAX_CHILDREN, MAX_ENTRIES // len(self._weights))

    def grow(self, deadline: float) -> bool:
        """Add a level, unless the time runs out first."""
        count, parts = max(1, _CHUNK // self._sources.size), []
        for first in range(0, len(self.frontier), count):
            if time.perf_counter() > deadline:
                return False
            parts.append(self.keys(self.frontier[first : first + count].take(self._sources, axis=1)))
        keys, index = np.unique(np.concatenate(parts), return_index=True)
        new = ~np.logical_or.reduce([_among(keys, level) for level in self.levels[-2:]])
        parents, moves = np.divmod(index[new], len(self._sources))
        frontier = np.empty((len(moves), len(self._weights)), self.frontier.dtype)
        for move, sources in enumerate(self._sources):
            frontier[moves == move] = self.frontier[parents[moves == move]].take(sources, axis=1)
        self.levels, self.frontier = [*self.levels, keys[new]], frontier
        return True

    def way_home(self, colouring: np.ndarray, depth: int) -> list[int]:
        """The moves from a colouring of this level down to level 0."""
        path = []
        for level in self.levels[:depth][::-1]:
            children = colouring[self._sources]
            path.append(int(_among(self.keys(children), level).argmax()))
            colouring = children[path[-1]]
        return path


def meet_in_the_middle(puzzle: Puzzle, state: np.ndarray, seconds: float | None = None) -> SearchResult:
    """Return a shortest solution, or a failure if the state is too far away for `MAX_ENTRIES` or the time."""
    began = time.perf_counter()
    deadline = math.inf if seconds is None else began + seconds
    goal, near, names = _around_the_goal(puzzle), _Ball(puzzle, puzzle.colours_of(state)[None]), None
    while True:
        meetings = ((depth, _among(level, near.levels[-1])) for depth, level in enumerate(goal.levels))
        if found := next(((depth, hits) for depth, hits in meetings if hits.any()), None):
            depth, hits = found
            middle = near.frontier[np.searchsorted(near.levels[-1], goal.levels[depth][hits.argmax()])]
            there = puzzle.inverse_moves[near.way_home(middle, len(near.levels) - 1)[::-1]].tolist()
            path = there + goal.way_home(middle, depth)
            if puzzle.is_solved(puzzle.play(state, path)):
                names = tuple(puzzle.move_names[move] for move in path)
            break
        sides = [ball for ball in (goal, near) if ball.can_grow]
        if not (
            sides and len(near.frontier) and min(sides, key=lambda ball: len(ball.frontier)).grow(deadline)
        ):
            break
    return SearchResult(names, seconds=time.perf_counter() - began)


@lru_cache(maxsize=2)
def _around_the_goal(puzzle: Puzzle) -> _Ball:
    return _Ball(puzzle, puzzle.colours_of(puzzle.goals))


def _among(keys: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Whether each key is in a sorted level."""
    if not len(level):
        return np.zeros(len(keys), bool)
    return np.asarray(level[np.searchsorted(level, keys).clip(max=len(level) - 1)] == keys)
