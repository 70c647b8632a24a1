"""Shortest solutions without a network, by breadth-first search from the state and from the goal."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import count, islice, product

import numpy as np

from equisolve.cayley.puzzle import Puzzle
from equisolve.cayley.tables.breadth_first import Ball, ColouringGraph, among

MAX_ENTRIES = 2**27  # children × positions in one level, which takes about a second
MAX_CHILDREN = 2**22


class Bidirectional:
    """Searches between any starts and some goal colourings. It keeps the ball around the goals.

    Args:
        moves: Permutations [moves, positions]. They need not include their inverses.
        goals: Colourings [n, positions].
    """

    def __init__(self, moves: np.ndarray, goals: np.ndarray) -> None:
        self._forward = ColouringGraph(moves)
        self._backward = ColouringGraph(np.argsort(moves).astype(moves.dtype))
        self._goal = Ball(self._backward, goals)

    def prepare(self, most: int) -> None:
        """Grow the goals' ball now, by every level of at most so many children."""
        while self._next_size(self._goal, self._goal.radius, most) < math.inf:
            self._goal.grow()

    def solutions(
        self, starts: np.ndarray, deadline: float = math.inf, *, each: int = 1, most: int = MAX_CHILDREN
    ) -> Iterator[list[list[int]]]:
        """For each length in turn from 0, yield up to ``each`` solutions, as far as the search can reach.

        No solution is shorter than the first. A later one is two shortest paths that meet. ``most`` limits
        the children of one level.
        """
        near, solved = Ball(self._forward, starts), False
        far = self._goal.radius if each == 1 else 0  # alternatives must not depend on earlier searches
        for length in count():
            while near.radius + far < length:
                radii = {self._goal: far, near: near.radius}
                sizes = {ball: self._next_size(ball, radius, most) for ball, radius in radii.items()}
                ball = min(sizes, key=sizes.__getitem__)
                exhausted = near.complete or (self._goal.complete and far == self._goal.radius)
                if sizes[ball] == math.inf or (exhausted and not solved):
                    return
                if (ball is near or far == ball.radius) and not ball.grow(deadline) and not ball.complete:
                    return
                far = min(far + (ball is self._goal), self._goal.radius)
            # Past the shortest length, paths can differ from it only within the ball around the start.
            while (
                solved
                and 2 * (near.radius + 1) <= length
                and self._next_size(near, near.radius, most) < math.inf
            ):
                if not near.grow(deadline) and not near.complete:
                    return
            depths = range(min(length, near.radius), max(0, length - far) - 1, -1)
            paths = (path for depth in depths for path in self._through(near, depth, length - depth, each))
            found = list(islice(paths, each))
            solved |= bool(found)
            yield found

    def _next_size(self, ball: Ball, radius: int, most: int) -> float:
        """The children of one level, or infinity if they are too many or are known to hold nothing new."""
        children = len(ball.levels[radius]) * ball.graph.degree
        fits = children <= min(most, MAX_ENTRIES // self._forward.moves.shape[1])
        return children if fits and not (ball.complete and radius == ball.radius) else math.inf

    def _through(self, near: Ball, depth: int, rest: int, each: int) -> Iterator[list[int]]:
        """The solutions through a colouring ``depth`` moves from a start and ``rest`` from a goal."""
        for row in np.flatnonzero(among(near.levels[depth], self._goal.levels[rest])):
            middle = near.states(depth)[row]
            heads = islice(_ways_home(near, self._backward, middle, depth), each)
            tails = islice(_ways_home(self._goal, self._forward, middle, rest), each)
            for head, tail in product(heads, tails):
                yield head[::-1] + tail


def _ways_home(ball: Ball, back: ColouringGraph, colouring: np.ndarray, depth: int) -> Iterator[list[int]]:
    """Every sequence of edges of the opposite graph from a colouring of this level down to level 0."""
    stack = [(colouring, list[int]())]
    while stack:
        colouring, path = stack.pop()
        if len(path) == depth:
            yield path
            continue
        [keys] = back.child_keys(colouring[None])
        downhill = np.flatnonzero(among(keys, ball.levels[depth - len(path) - 1]))
        stack += [(colouring[np.argsort(back.moves[m])], [*path, m]) for m in downhill[::-1].tolist()]


def shortest_path(puzzle: Puzzle, state: np.ndarray, deadline: float = math.inf) -> list[int] | None:
    """Return a shortest solution, or None if the state is too far away for `MAX_ENTRIES` or the deadline."""
    found = next(filter(None, _search_of(puzzle).solutions(puzzle.colours_of(state)[None], deadline)), None)
    return found[0] if found and puzzle.is_solved(puzzle.play(state, found[0])) else None


@lru_cache(maxsize=2)
def _search_of(puzzle: Puzzle) -> Bidirectional:
    return Bidirectional(puzzle.moves, puzzle.colours_of(puzzle.goals))
