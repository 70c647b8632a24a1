"""Paths that may switch between a state and its inverse, and the tree that holds a beam's paths.

A path is a row of numbers: a move's index, −1 for nothing, or the number of moves for a *switch*, which
inverts the state. A move on an inverse adds to the other end of the solution.
"""

from typing import Any

import numpy as np

from equisolve.cayley.puzzle import Puzzle

Array = Any
"""An array of NumPy or a tensor of torch."""


class PathTree:
    """Every node that a beam has kept, as its parent's number and one step. The roots have the first numbers.

    It takes arrays or tensors alike, and never reads one on the host.
    """

    def __init__(self, roots: int, moves: int) -> None:
        self.size, self._symbols, self._layers = roots, moves + 1, list[tuple[int, Array]]()

    def add(self, parents: Array, steps: Array) -> None:
        """Add nodes, which get the numbers from `size` on."""
        links = (parents * self._symbols + steps).reshape(-1)
        if len(links):
            self._layers.append((self.size, links))
            self.size += len(links)

    def trace(self, nodes: Array) -> list[Array]:
        """Return the root of each of some nodes, and then each column of their paths."""
        columns = []
        for first, links in reversed(self._layers):
            here, link = nodes >= first, links[(nodes - first).clip(min=0)]
            columns.append(here * (link % self._symbols + 1) - 1)
            nodes = nodes + here * (link // self._symbols - nodes)
        return [nodes, *reversed(columns)]


def unwound(puzzle: Puzzle, paths: np.ndarray) -> np.ndarray:
    """Return the solutions that paths [n, steps] give, each followed by −1 up to the longest.

    Moves that were made on the inverse are undone, last first, at the solution's end.

    >>> ring = Puzzle("ring", {"turn": [1, 2, 0], "back": [2, 0, 1]})
    >>> unwound(ring, np.array([[2, 0, -1, 2, 0], [1, -1, -1, -1, -1]])).tolist()
    [[0, 1], [1, -1]]
    """
    switches = paths == len(puzzle.moves)
    inverted, moves = np.logical_xor.accumulate(switches, axis=1), np.where(switches, -1, paths)
    undone = np.append(puzzle.inverse_moves, -1).astype(paths.dtype)[moves]
    spread = np.hstack([np.where(inverted, -1, moves), np.where(inverted, undone, -1)[:, ::-1]])
    lengths = (spread >= 0).sum(axis=1)
    solutions = np.full((len(paths), lengths.max(initial=0)), -1, np.int16)
    solutions[np.arange(solutions.shape[1]) < lengths[:, None]] = spread[spread >= 0]
    return solutions


def as_lists(solutions: np.ndarray) -> list[list[int]]:
    """Return each row's moves, without the −1 that pad it."""
    return [row[row >= 0].tolist() for row in solutions]
