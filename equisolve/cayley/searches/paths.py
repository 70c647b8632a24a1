"""Paths that may switch between a state and its inverse, and the tree that holds a beam's paths.

A path is a row of numbers: a move's index, −1 for nothing, or the number of moves for a *switch*, which
inverts the state. A move on an inverse adds to the other end of the solution.
"""

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley.puzzle import Puzzle


class PathTree:
    """Every node that a beam has kept, as a *link*: its parent's number × (moves + 1) + its step.

    The roots have the first numbers.
    """

    def __init__(self, roots: int, moves: int) -> None:
        self._size, self._symbols, self._layers = roots, moves + 1, list[tuple[int, Tensor]]()

    def add(self, parents: Tensor, steps: Tensor | int) -> Tensor:
        """Add nodes, and return their numbers."""
        first, self._size = self._size, self._size + parents.numel()
        if parents.numel():
            self._layers.append((first, (parents * self._symbols + steps).flatten()))
        return torch.arange(first, self._size, device=parents.device).view(parents.shape)

    def trace(self, nodes: Tensor) -> Tensor:
        """Return a row for each of some nodes: its root, and then its path."""
        columns = []
        for first, links in reversed(self._layers):
            here, link = nodes >= first, links[(nodes - first).clamp(min=0)]
            columns.append(torch.where(here, link % self._symbols, -1))
            nodes = torch.where(here, link // self._symbols, nodes)
        return torch.stack([nodes, *reversed(columns)], 1)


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
