"""Breadth-first search, a level at a time, on any graph whose states have 64-bit keys."""

import math
import time
from collections.abc import Callable
from typing import Protocol

import numpy as np

_CHUNK = 2**22  # children × entries of a state, between two looks at the clock


class KeyedGraph(Protocol):
    """States as the rows of an array, and the same number of edges from each.

    Attributes:
        degree: The number of edges from a state.
        directed: Whether some edge has none that leads back.
    """

    degree: int
    directed: bool

    def keys(self, states: np.ndarray) -> np.ndarray:
        """Return the key [n] of each state. States with the same key count as one."""
        ...

    def child_keys(self, states: np.ndarray) -> np.ndarray:
        """Return the key [n, degree] at the end of each edge."""
        ...

    def children(self, states: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Return the states after one edge [n] each."""
        ...


class ColouringGraph:
    """The colour at each position, under some permutations. This graph suits puzzles of any size."""

    def __init__(self, moves: np.ndarray) -> None:
        self.moves, self.degree, self._sources = moves, len(moves), np.argsort(moves)
        inverses = self._sources.astype(moves.dtype)
        self.directed = set(map(np.ndarray.tobytes, moves)) != set(map(np.ndarray.tobytes, inverses))
        self._weights = np.random.default_rng(0).integers(-(2**63), 2**63, size=moves.shape[1:])

    def keys(self, states: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("...i,i", states, self._weights))

    def child_keys(self, states: np.ndarray) -> np.ndarray:
        return np.asarray(np.einsum("ni,mi->nm", states, self._weights[self.moves]))

    def children(self, states: np.ndarray, edges: np.ndarray) -> np.ndarray:
        children = np.empty_like(states)
        for edge, sources in enumerate(self._sources):
            children[edges == edge] = states[edges == edge].take(sources, axis=1)
        return children


class Ball:
    """The states within some distance of a few roots.

    Attributes:
        levels: The sorted keys at each distance.
        sources: Where each came from, as its parent's index × the degree + the edge. At distance 0 it is
            the root's index.
        complete: Whether it is known to hold every state that the roots lead to.

    Example:
        >>> ball = Ball(ColouringGraph(np.array([[1, 2, 0], [1, 0, 2]])), np.array([[0, 1, 2]]))
        >>> while ball.grow():
        ...     pass
        >>> list(map(len, ball.levels))
        [1, 2, 3]
    """

    def __init__(self, graph: KeyedGraph, roots: np.ndarray) -> None:
        keys, first = np.unique(graph.keys(roots), return_index=True)
        self.graph, self.levels, self.sources, self.complete = graph, [keys], [first], False
        self._states = [roots[first]]

    @property
    def radius(self) -> int:
        """The largest distance so far."""
        return len(self.levels) - 1

    @property
    def next_children(self) -> int:
        """The number of children that `grow` would look at."""
        return 0 if self.complete else len(self.levels[-1]) * self.graph.degree

    def states(self, distance: int) -> np.ndarray:
        """Return a level's states, in the order of its keys. The last level's are made only when asked."""
        if distance == len(self._states):
            parents, edges = np.divmod(self.sources[distance], self.graph.degree)
            self._states.append(self.graph.children(self._states[-1][parents], edges))
        return self._states[distance]

    def path(self, distance: int, index: int) -> list[int]:
        """Return the edges that lead from a root to one state of a level."""
        edges = []
        for sources in self.sources[distance:0:-1]:
            index, edge = divmod(int(sources[index]), self.graph.degree)
            edges.append(edge)
        return edges[::-1]

    def grow(self, deadline: float = math.inf, advance: Callable[[int], object] = int) -> bool:
        """Add a level, and return whether there was one before the deadline.

        ``advance`` is told the number of children in each part that is done.
        """
        parents = self.states(self.radius)
        keys = np.empty((len(parents), self.graph.degree), np.int64)
        count = max(1, _CHUNK // (self.graph.degree * parents.shape[1]))
        for part in (slice(first, first + count) for first in range(0, len(parents), count)):
            if time.perf_counter() > deadline:
                return False
            keys[part] = self.graph.child_keys(parents[part])
            advance(keys[part].size)
        order, flat = keys.argsort(axis=None), keys.ravel()
        flat.sort()
        new = np.concatenate([[True], flat[1:] != flat[:-1]])
        # If every edge can be undone, a child is in no earlier level than the last two.
        for level in self.levels if self.graph.directed else self.levels[-2:]:
            index = np.searchsorted(flat, level).clip(max=len(flat) - 1)
            new[index[flat[index] == level]] = False
        self.complete = not new.any()
        if not self.complete:
            self.levels.append(flat[new])
            self.sources.append(order[new])
        return not self.complete


def among(keys: np.ndarray, level: np.ndarray) -> np.ndarray:
    """Return whether each key is in a sorted level."""
    return np.asarray(level[np.searchsorted(level, keys).clip(max=len(level) - 1)] == keys)
