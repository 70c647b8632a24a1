"""The open and closed lists of a best-first search, as arrays that take a batch at a time."""

import numpy as np

from equisolve.cayley.puzzle import Puzzle

_STEPS_AHEAD = 16  # batches kept at hand, so that a step does not look at the whole queue


class Queue:
    """A priority queue of integers. Those that cost less than a threshold are kept apart from the rest."""

    def __init__(self) -> None:
        self._costs, self._entries = np.empty(0, np.float32), np.empty(0, np.int64)
        self._later: list[tuple[np.ndarray, np.ndarray]] = []
        self._threshold = np.inf

    def push(self, costs: np.ndarray, entries: np.ndarray) -> None:
        """Add the entries whose cost is finite."""
        costs = costs.astype(np.float32)
        near, finite = costs < self._threshold, np.isfinite(costs)
        self._later.append((costs[finite & ~near], entries[finite & ~near]))
        self._costs = np.concatenate([self._costs, costs[finite & near]])
        self._entries = np.concatenate([self._entries, entries[finite & near]])

    def pop(self, count: int, *, below: float = np.inf) -> np.ndarray:
        """Remove the ``count`` cheapest entries, and return those that cost less than ``below``."""
        at_hand = _STEPS_AHEAD * count + 1024
        if len(self._costs) < count and self._later:
            later, self._later, self._threshold = self._later, [], np.inf
            self.push(*map(np.concatenate, zip(*later, strict=True)))
        if len(self._costs) > 2 * at_hand:
            costs, entries = self._take(at_hand)
            self._later.append((self._costs, self._entries))
            self._costs, self._entries, self._threshold = costs, entries, costs.max()
        costs, entries = self._take(count)
        return np.asarray(entries[costs < below])

    def _take(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        order = self._costs.argpartition(count) if count < len(self._costs) else np.arange(len(self._costs))
        taken = self._costs[order[:count]], self._entries[order[:count]]
        self._costs, self._entries = self._costs[order[count:]], self._entries[order[count:]]
        return taken


class Tree:
    """The states that a search has met, each with the fewest moves known to reach it.

    Attributes:
        states: The state of each node, of shape [nodes or more, pieces].
        depths: The number of moves from its root to each node.
    """

    def __init__(self, puzzle: Puzzle) -> None:
        self.states, self.depths = np.empty((0, len(puzzle.pieces)), puzzle.dtype), np.empty(0, np.int32)
        self._links = np.empty((0, 2), np.int64)  # the parent and the move
        self._surprises = np.empty((0, len(puzzle.moves)), np.float32)
        self._least: dict[int, int] = {}
        self._size = 0

    def add(self, states: np.ndarray, keys: np.ndarray, parents: np.ndarray, moves: np.ndarray) -> np.ndarray:
        """Add the states whose key is new or is now reached in fewer moves, and return their nodes.

        The first call gives the roots, with the parent −1 and their numbers as their moves.
        """
        links = np.stack([parents, moves], 1)
        depths = self.depths[parents] + 1 if self._size else np.zeros(len(states), int)
        kept, least = [], self._least
        for row, (key, depth) in enumerate(zip(keys.tolist(), depths.tolist(), strict=True)):
            if least.get(key, depth + 1) > depth:
                least[key] = depth
                kept.append(row)
        nodes = np.arange(self._size, self._size + len(kept))
        self._size += len(kept)
        self.states, self.depths, self._links = map(self._roomy, (self.states, self.depths, self._links))
        self.states[nodes], self.depths[nodes], self._links[nodes] = states[kept], depths[kept], links[kept]
        return nodes

    def _roomy(self, array: np.ndarray) -> np.ndarray:
        if len(array) >= self._size:
            return array
        return np.concatenate([array, np.zeros((self._size, *array.shape[1:]), array.dtype)])

    def extend_surprises(self, nodes: np.ndarray, surprises: np.ndarray) -> np.ndarray:
        """Given −log π [nodes, moves], keep and return its sum along the path through each move."""
        self._surprises = self._roomy(self._surprises)
        parents, moves = self._links[nodes].T
        before = np.where(parents < 0, 0, self._surprises[parents, moves * (parents >= 0)])
        self._surprises[nodes] = before[:, None] + surprises
        return np.asarray(self._surprises[nodes])

    def path(self, node: int) -> tuple[int, list[int]]:
        """Return the number of a node's root, and the moves from there."""
        steps = []
        while node >= 0:
            node, step = self._links[node].tolist()
            steps.append(step)
        return steps[-1], steps[-2::-1]
