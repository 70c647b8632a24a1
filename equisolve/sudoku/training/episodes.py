"""A puzzle's stay in training, which follows the course of the network's search or its work alone."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley.engine import upload
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.board.cover import Links, linked
from equisolve.sudoku.exact.partial import TAKEN, TRAIL, follow, open_graph, start, take_singles
from equisolve.sudoku.networks.graph import joined_graph
from equisolve.sudoku.search.guesses import best_guess, read_solution

RETURN = 0.35  # the chance, at each update in a dead end, of going back to before the wrong guess
_HELD = 4  # steps for which one draw of a hint's noise is kept
_ROUNDED = 256  # a batch's options and items are multiples of this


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

    def noisy_hints(self, steps: int, strongest: float, random: np.random.Generator) -> np.ndarray:
        """Return noise [options, steps] that leans towards the right options."""
        if not self.span:
            return np.zeros((len(self.vectors), steps), np.float32)
        hint = strongest * self.age / self.span * (self.right - self.right.mean())
        draws = random.standard_normal((math.ceil(steps / _HELD), len(hint)), np.float32)
        return np.asarray(draws + hint.astype(np.float32)).repeat(_HELD, 0)[:steps].T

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


class EpisodeBatch:
    """Several episodes as one graph, in which a tensor has a row for each option."""

    def __init__(self, episodes: list[Episode], device: torch.device) -> None:
        problems = [episode.graph.links for episode in episodes]
        self.graph = joined_graph([*problems, _filler(problems)], device)
        self._sizes = [len(episode.vectors) for episode in episodes]

    def rows(self, parts: list[np.ndarray]) -> Tensor:
        """Join each episode's array [options, columns]."""
        joined, places = np.concatenate(parts), self.graph.places
        return upload(np.pad(joined, [(0, len(places) - len(joined)), (0, 0)]), places.device).float()

    def column(self, values: list[Any]) -> Tensor:
        """Join each episode's values, of which there is one for each option or one for all."""
        parts = zip(values, self._sizes, strict=True)
        return self.rows([np.broadcast_to(value, size)[:, None] for value, size in parts])

    def split(self, rows: Tensor) -> tuple[Tensor, ...]:
        """Return each episode's rows."""
        return tuple(rows[: sum(self._sizes)].split(self._sizes))


def _filler(problems: list[Links]) -> Links:
    """A problem that rounds the others' sizes up, since a CPU compiles a bfloat16 product for each size."""
    options = _ROUNDED - sum(len(links.starts) - 1 for links in problems) % _ROUNDED
    items = _ROUNDED - sum(len(links.item_starts) - 1 for links in problems) % _ROUNDED
    entries = np.arange(max(options, items))
    return linked(np.bincount(entries % options), entries % items, items)
