"""One puzzle's stay in training, which follows the course of the network's search or its work alone."""

import numpy as np

from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.exact.partial import TAKEN, TRAIL, follow, open_graph, start, take_singles
from equisolve.sudoku.search.guesses import best_guess, read_solution

RETURN = 0.35  # the chance, at each update in a dead end, of going back to before the wrong guess


class Episode:
    """A state of the search, with the network's vectors for its open options.

    Attributes:
        graph: The open options.
        right: Which of them are in the solution.
        alive: Whether every decision so far agrees with the solution.
        age: The number of updates so far.
        span: The updates over which a hint of the solution grows, after which the episode ends. An episode
            with a span never guesses, and one with 0 gets neither hint nor noise.
    """

    def __init__(self, puzzle: Board, solution: Board, channels: int, span: int = 0) -> None:
        self._links, self.span = puzzle.shape._links, span
        self._partial, _ = start(self._links, puzzle.options)
        self._right = np.isin(np.arange(len(self._partial.status)), solution.options)
        self.graph, self.alive, self.age = open_graph(self._links, self._partial), True, 0
        self.vectors = np.zeros((len(self.graph.options), channels), np.float32)
        self._searching, self._mistake = False, (0, 0, self.graph.options, self.vectors)

    @property
    def right(self) -> np.ndarray:
        return np.asarray(self._right[self.graph.options])

    def noisy_hint(self, draws: int, strongest: float, random: np.random.Generator) -> np.ndarray:
        """Return so many draws [draws, options] of noise, which leans towards the right options."""
        if not self.span:
            return np.zeros((draws, len(self.vectors)), np.float32)
        hint = strongest * self.age / self.span * (self.right - self.right.mean())
        return random.standard_normal((draws, len(hint)), np.float32) + hint.astype(np.float32)

    def advance(
        self, logits: np.ndarray, vectors: np.ndarray, impatience: float, random: np.random.Generator
    ) -> bool:
        """Take the network's outputs and perhaps a guess, and return whether the episode goes on."""
        links, partial, options = self._links, self._partial, self.graph.options
        self.vectors, self.age = vectors, self.age + 1
        if read_solution(self.graph.links, logits, np.empty(len(logits), bool)):
            return False
        if self.span:
            return self.age < self.span
        if not self._searching:
            if random.random() >= impatience:
                return True
            self._searching = take_singles(links, partial)
        else:
            guess, length = int(options[best_guess(self.graph.links, logits)]), int(partial.sizes[TRAIL])
            if self.alive and not self._right[guess]:
                self._mistake = length, guess, options, vectors
            stays = self.alive or random.random() >= RETURN
            ways = (follow(links, partial, length, np.array([way])) for way in (guess, ~guess))
            if not (stays and any(ways)):
                length, guess, options, vectors = self._mistake
                follow(links, partial, length, np.array([~guess]))
        self.graph = open_graph(links, partial)
        self.vectors = vectors[np.searchsorted(options, self.graph.options)]
        self.alive = bool(self._right[partial.status == TAKEN].all() and partial.status[self._right].all())
        return len(self.vectors) > 0
