"""Shortest solutions without a network, by breadth-first search from the state and from the goal."""

import math
import time
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice, product

import numpy as np

from equisolve.cayley import Puzzle, SearchResult

MAX_ENTRIES = 2**27  # children × positions in one level, which takes about a second
MAX_CHILDREN = 2**22
_CHUNK = 2**20  # entries


class Ball:
    """The colourings within some distance of a few, as each level's sorted keys and the last level itself."""

    def __init__(self, puzzle: Puzzle, colourings: np.ndarray) -> None:
        self.puzzle, self._sources = puzzle, np.argsort(puzzle.moves)
        self._weights = np.random.default_rng(0).integers(-(2**63), 2**63, puzzle.size)
        keys, first = np.unique(self.keys(colourings), return_index=True)
        self.levels, self.frontier = [keys], colourings[first]

    def keys(self, colourings: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("...i,i", colourings, self._weights))

    def can_grow(self, most: int) -> bool:
        children = len(self.frontier) * len(self._sources)
        return 0 < children <= min(most, MAX_ENTRIES // len(self._weights))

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

    def ways_home(self, colouring: np.ndarray, depth: int) -> Iterator[list[int]]:
        """Every sequence of moves from a colouring of this level down to level 0."""
        stack = [(colouring, list[int]())]
        while stack:
            colouring, path = stack.pop()
            if len(path) == depth:
                yield path
                continue
            children = colouring[self._sources]
            downhill = np.flatnonzero(_among(self.keys(children), self.levels[depth - len(path) - 1]))
            stack += [(children[move], [*path, move]) for move in downhill[::-1].tolist()]


def meetings(
    goal: Ball, start: np.ndarray, deadline: float, *, each: int = 1, most: int = MAX_CHILDREN
) -> Iterator[list[list[int]]]:
    """For each length in turn from 0, yield up to ``each`` solutions, until the search can reach no further.

    No solution is shorter than the first. A later one is two shortest paths that meet. ``most`` limits the
    children of one level.
    """
    near = Ball(goal.puzzle, start[None])
    frontiers, solved = [near.frontier], False
    for length in count():
        # Past the shortest length, paths can differ from it only within the ball around the start.
        while (reach := len(goal.levels) + len(near.levels) - 2) < length or (
            solved and 2 * len(near.levels) <= length
        ):
            sides = [ball for ball in ((goal, near) if reach < length else (near,)) if ball.can_grow(most)]
            if not sides and reach >= length:
                break
            if not (sides and (solved or len(near.frontier))):
                return
            if not (ball := min(sides, key=lambda ball: len(ball.frontier))).grow(deadline):
                return
            frontiers += [near.frontier] * (ball is near)
        depths = range(max(0, length - len(goal.levels) + 1), min(length + 1, len(near.levels)))
        paths = (
            path
            for depth in depths[::-1]
            for path in _through(near, frontiers[depth], depth, goal, length - depth, each)
        )
        found = list(islice(paths, each))
        solved |= bool(found)
        yield found


def _through(
    near: Ball, frontier: np.ndarray, depth: int, goal: Ball, rest: int, each: int
) -> Iterator[list[int]]:
    """The solutions through a colouring ``depth`` moves from the start and ``rest`` from the goal."""
    for row in np.flatnonzero(_among(near.levels[depth], goal.levels[rest])):
        halves = (
            islice(ball.ways_home(frontier[row], far), each) for ball, far in ((near, depth), (goal, rest))
        )
        for back, onward in product(*halves):
            yield goal.puzzle.inverse_moves[back[::-1]].tolist() + onward


def meet_in_the_middle(puzzle: Puzzle, state: np.ndarray, seconds: float | None = None) -> SearchResult:
    """Return a shortest solution, or a failure if the state is too far away for `MAX_ENTRIES` or the time."""
    began = time.perf_counter()
    deadline = math.inf if seconds is None else began + seconds
    found = next(filter(None, meetings(_around_the_goal(puzzle), puzzle.colours_of(state), deadline)), None)
    solved = found is not None and puzzle.is_solved(puzzle.play(state, found[0]))
    names = tuple(puzzle.move_names[move] for move in found[0]) if found and solved else None
    return SearchResult(names, seconds=time.perf_counter() - began)


@lru_cache(maxsize=2)
def _around_the_goal(puzzle: Puzzle) -> Ball:
    return Ball(puzzle, puzzle.colours_of(puzzle.goals))


def _among(keys: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Whether each key is in a sorted level."""
    if not len(level):
        return np.zeros(len(keys), bool)
    return np.asarray(level[np.searchsorted(level, keys).clip(max=len(level) - 1)] == keys)
