"""Weaving: a move is put into a word and undone a few letters later, so that fewer pieces end up wrong.

Such a pair disturbs only what the move shares with the letters between. It costs two moves, or none if it
only shifts a letter, and on a large puzzle it can help many families at once.

A *track* is the course of one placement through the word, and a *frame* names the track at each placement.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from equisolve.puzzles.formulas.openings import FamilyGoal
from equisolve.puzzles.shortening.syllables import BLOCKS, COMMUTES, Syllables, reduced
from equisolve.runtime.jit import float_kernel, inlined
from equisolve.runtime.splitmix import State, below

SPAN = 8  # the most letters between a move and its undoing
TOLL = 3.0  # what an added move counts for at first, so that the best pairs are taken before the others
HEAT = 0.4  # the noise in a pair's gain, in moves, which fades in the last third
_MAX_SWEEPS = 3000
_WORK = 2 * 10**7  # placements that one call of the kernel may look at
_DRAWS = 2**20


class _Board(NamedTuple):
    """Letter x takes ``sources[starts[x] : starts[x + 1]]`` to the same range of ``targets``."""

    starts: np.ndarray
    sources: np.ndarray
    targets: np.ndarray
    prices: np.ndarray
    merge: np.ndarray
    costs: np.ndarray
    inverses: np.ndarray


class Weaver:
    """Anneals words towards the goals of some families. It changes no parity and no sum of twists.

    Args:
        prices: For each family to improve, the moves that a wrong piece is likely to cost.
        kept: Families that the words solve, and must go on solving.
        syllables: The words' letters.
    """

    def __init__(
        self, prices: dict[FamilyGoal, float], kept: Sequence[FamilyGoal], syllables: Syllables
    ) -> None:
        forbidding = 100 + sum(price * goal.family.slots for goal, price in prices.items())
        prices = prices | dict.fromkeys(kept, forbidding)
        self._goals, sizes = list(prices), [len(goal.looks) for goal in prices]
        firsts = np.cumsum([0, *sizes[:-1]])
        action = np.hstack([goal.family.action + first for goal, first in zip(prices, firsts, strict=True)])
        letters, sources = np.nonzero(action != action[0])
        self._board = _Board(
            np.searchsorted(letters, np.arange(len(action) + 1)).astype(np.uint32),
            sources.astype(np.uint32),
            action[letters, sources].astype(np.uint32),
            np.repeat([price * goal.family.slots / len(goal.looks) for goal, price in prices.items()], sizes),
            syllables.merge,
            syllables.costs,
            syllables.inverses,
        )
        self._places = 1 + _WORK // (1 + SPAN * int((syllables.costs[letters] == 1).sum()))

    def weave(self, word: np.ndarray, shown: np.ndarray, seconds: float, random: State) -> np.ndarray:
        """Return a word that does better, when it is played on the colouring ``shown``."""
        looks = np.hstack([[goal.looks_of(shown), goal.looks] for goal in self._goals])
        held, wanted = np.unique(looks, return_inverse=True)[1].reshape(2, -1).astype(np.int32)
        began, sweeps, first, left = time.perf_counter(), 0, 0, 1.0
        while left:
            spent = (time.perf_counter() - began) / seconds if seconds > 0 else 1
            left = max(0.0, 1 - max(spent, sweeps / _MAX_SWEEPS))
            toll, heat, stop = TOLL**left, HEAT * min(1, 3 * left), first + self._places
            word = _sweep(word, first, stop, held, wanted, toll, heat, self._board, random)
            word = reduced(word, self._board.merge)
            first, sweeps = (stop, sweeps) if stop < len(word) else (0, sweeps + 1)
        return word


@float_kernel
def _sweep(
    word: np.ndarray,
    first: int,
    stop: int,
    shown: np.ndarray,
    goal: np.ndarray,
    toll: float,
    heat: float,
    board: _Board,
    random: State,
) -> np.ndarray:
    """Weave in the best pair that begins at each of these places, if it pays. No two pairs overlap."""
    merge, costs, inverses = board.merge, board.costs, board.inverses
    frames = np.empty((SPAN + 1, len(goal)), np.uint32)  # a ring, from the present place on
    tracks, spare = np.arange(len(goal)).astype(np.uint32), np.empty(len(goal), np.uint32)
    for place in range(len(word)):
        if place == first:
            frames[first % len(frames)] = tracks
        _advance(tracks, word[place], spare, board)
    held, trial, wanted = shown.copy(), shown.copy(), goal.copy()  # on each track
    wanted[tracks] = goal
    woven = np.zeros((len(word) + 1, 3), np.int16)  # an undoing, a move, and the word's own letter
    woven[:-1, 2] = word
    place, framed, fence = first, first, -1
    while place < min(stop, len(word)):
        while framed < min(len(word), place + SPAN):
            frames[(framed + 1) % len(frames)] = frames[framed % len(frames)]
            _advance(frames[(framed + 1) % len(frames)], word[framed], spare, board)
            framed += 1
        here, best, chosen, end = frames[place % len(frames)], 0.0, 0, place + 1
        for move in range(1, len(costs)):
            if costs[move] != 1 or merge[move, word[place]] != BLOCKS:
                continue
            gain = _gain(held, wanted, here, move, board)
            cost = _cost(word, place - 1, fence, -1, move, board)
            _turn(trial, held, here, move, board)
            for later in range(place + 1, framed + 1):
                if merge[move, word[later - 1]] != BLOCKS:
                    continue
                added = cost + _cost(word, later, len(word), 1, inverses[move], board)
                value = gain + _gain(trial, wanted, frames[later % len(frames)], inverses[move], board)
                value -= max(added, toll * added)
                if value > -8 * heat:
                    value += heat * np.log((1 + below(random, _DRAWS)) / (1 + below(random, _DRAWS)))
                if value > best:
                    best, chosen, end = value, move, later
            _copy(trial, held, here, move, board)
        if chosen:
            woven[place, 1], woven[end, 0] = chosen, inverses[chosen]
            for at, move in ((place, woven[place, 1]), (end, woven[end, 0])):
                _turn(trial, held, frames[at % len(frames)], move, board)
                _copy(held, trial, frames[at % len(frames)], move, board)
            while end < len(word) and merge[chosen, word[end]] != BLOCKS:
                end += 1  # past any letter that the undoing merges with
            fence = end - 1
        place = end
    return woven.ravel()


@inlined
def _advance(frame: np.ndarray, letter: int, spare: np.ndarray, board: _Board) -> None:
    for index in range(board.starts[letter], board.starts[letter + 1]):
        spare[board.targets[index]] = frame[board.sources[index]]
    for index in range(board.starts[letter], board.starts[letter + 1]):
        frame[board.sources[index]] = spare[board.sources[index]]


@inlined
def _turn(after: np.ndarray, before: np.ndarray, frame: np.ndarray, letter: int, board: _Board) -> None:
    for index in range(board.starts[letter], board.starts[letter + 1]):
        after[frame[board.targets[index]]] = before[frame[board.sources[index]]]


@inlined
def _copy(after: np.ndarray, before: np.ndarray, frame: np.ndarray, letter: int, board: _Board) -> None:
    for index in range(board.starts[letter], board.starts[letter + 1]):
        after[frame[board.sources[index]]] = before[frame[board.sources[index]]]


@inlined
def _gain(held: np.ndarray, wanted: np.ndarray, frame: np.ndarray, letter: int, board: _Board) -> float:
    """The price of the pieces that a letter puts on the right tracks, less that of those it takes off."""
    gain = 0.0
    for index in range(board.starts[letter], board.starts[letter + 1]):
        source, target = frame[board.sources[index]], frame[board.targets[index]]
        change = int(held[source] == wanted[target]) - int(held[target] == wanted[target])
        gain += board.prices[target] * change
    return gain


@inlined
def _cost(word: np.ndarray, start: int, stop: int, step: int, letter: int, board: _Board) -> int:
    """The moves that a letter adds, if it may merge with one in this range of the word."""
    cost = board.costs[letter]
    for index in range(start, stop, step):
        merged = board.merge[word[index], letter]
        if merged >= 0:
            cost = board.costs[merged] - board.costs[word[index]]
        if merged != COMMUTES:
            break
    return int(cost)
