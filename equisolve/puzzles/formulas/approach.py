"""Plain moves that put many stickers right, before formulas do the rest at a higher price."""

import time
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley import Puzzle
from equisolve.cayley.cancelling import cancelling_automaton, undoing_automaton
from equisolve.cayley.searches.frontier import Frontier

_MAX_STEPS, _MAX_WIDTH, _MAX_STICKERS = 2000, 5000, 10**7  # the last in all children of one step
_PATIENCE = 4  # steps without a gain, for each move that a wrong sticker costs
_MAX_PRODUCTS = 2**24  # moves² × positions, up to which every cancellation is worked out


class _Colourings:
    """Moves and keys for a beam whose states are the colour at each position, which suits any size."""

    def __init__(self, puzzle: Puzzle) -> None:
        self.sources = puzzle.moves[puzzle.inverse_moves]
        small = len(puzzle.moves) ** 2 * puzzle.size <= _MAX_PRODUCTS
        automaton = cancelling_automaton(puzzle.moves) if small else undoing_automaton(puzzle.inverse_moves)
        self.automaton, self._sources = torch.from_numpy(automaton), torch.from_numpy(self.sources).long()
        self._weights = np.random.default_rng(0).integers(2**62, size=puzzle.size)

    def move(self, states: Tensor, moves: Tensor) -> Tensor:
        return states.gather(-1, self._sources[moves])

    def keys(self, states: Tensor) -> Tensor:
        return torch.from_numpy(np.einsum("...i,i", states.numpy(), self._weights))


_colourings_of = lru_cache(maxsize=2)(_Colourings)


def approach(
    puzzle: Puzzle, shown: np.ndarray, goal: np.ndarray, price: float, stickers: float, deadline: float
) -> list[int]:
    """Return the moves that a beam search finds to cost the least, with ``price`` for each wrong sticker.

    Each step looks at about so many ``stickers``.
    """
    rules, kind = _colourings_of(puzzle), np.uint8 if goal.max() < 256 else np.int16
    width = min(_MAX_WIDTH, max(1, int(min(stickers, _MAX_STICKERS) / rules.sources.size)))
    frontier, goal = Frontier(rules, rules.keys, 1), goal.astype(kind)
    frontier.join(shown.astype(kind)[None, None], np.zeros((1, 1), int), np.zeros((1, 1), int))
    least, length, best = price * (shown != goal).sum(), 0, frontier.layer.nodes[:, 0]
    for step in range(1, _MAX_STEPS):
        states = frontier.states(int(frontier.layer.scores.isfinite().sum())).numpy()
        if step > length + _PATIENCE * (1 + price) or time.perf_counter() > deadline or not len(states):
            break
        wrong = (states.take(rules.sources, axis=1) != goal).sum(axis=2, dtype=np.int16)
        logits = -torch.from_numpy(wrong).float()
        frontier.advance(logits, -logits.logsumexp(1), width)  # so a child's rank is minus its wrong stickers
        cost = step - price * frontier.layer.scores[0, 0].round().item()
        if cost < least:
            least, length, best = cost, step, frontier.layer.nodes[:, 0]
    [path] = frontier.trace(best)[1]
    return list(path[path >= 0].tolist())
