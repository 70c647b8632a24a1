"""Cheapest solutions, where moves differ in cost and every state can be listed."""

import numpy as np

from equisolve.cayley.tables.breadth_first import Ball, ColouringGraph, among

MAX_EDGES = 2**22  # states × moves


class CostTable:
    """The least cost from every colouring to one of some goals, by the Bellman–Ford algorithm.

    Args:
        moves: Permutations [moves, positions].
        costs: The cost of each, above 0.
        goals: Colourings [n, positions].
    """

    def __init__(self, moves: np.ndarray, costs: np.ndarray, goals: np.ndarray) -> None:
        self._graph, self._costs = ColouringGraph(moves), costs
        ball = Ball(self._graph, goals)  # the group is finite, so these are also the states that reach a goal
        while ball.grow():
            pass
        keys = np.concatenate(ball.levels)
        order = keys.argsort()
        self._keys, states = keys[order], np.concatenate(list(map(ball.states, range(ball.radius + 1))))
        self._children = np.searchsorted(self._keys, self._graph.child_keys(states[order])).T.copy()
        self._left, before = np.where(order < len(ball.levels[0]), 0, np.inf), np.zeros(0)
        while not np.array_equal(self._left, before):
            before = self._left.copy()
            for children, cost in zip(self._children, costs, strict=True):
                np.minimum(self._left, self._left[children] + cost, out=self._left)

    def solution(self, starts: np.ndarray) -> list[int] | None:
        """Return the cheapest moves from any of some colourings, or None if none leads to a goal."""
        keys = self._graph.keys(starts)
        rows = np.searchsorted(self._keys, keys[among(keys, self._keys)])
        if not len(rows):
            return None
        row, path = rows[self._left[rows].argmin()], []
        while self._left[row] > 0:
            path.append(int((self._left[self._children[:, row]] + self._costs).argmin()))
            row = self._children[path[-1], row]
        return path
