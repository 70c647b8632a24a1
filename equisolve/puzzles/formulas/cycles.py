"""A formula for every 3-cycle of a family: one that was discovered, or a conjugate of one."""

from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch

from equisolve.errors import EquisolveError, InputError
from equisolve.puzzles.formulas.discovery import discover
from equisolve.puzzles.formulas.families import Context
from equisolve.puzzles.shortening.syllables import effect, reduced
from equisolve.runtime.jit import kernel
from equisolve.runtime.paths import cache_folder
from equisolve.storage.folders import WRITERS_WAIT, lock_folder
from equisolve.storage.tensors import read_tensors, write_tensors

FORMAT = ("formulas", 1)
MIN_SLOTS, MAX_PLACEMENTS = 5, 512  # the table has an entry for each three placements
UNKNOWN = 2**16 - 1
_PER_CYCLE = 16  # formulas kept for one 3-cycle


class Formulas(NamedTuple):
    """The formulas of a context. The 3-cycle [a, b, c] takes the piece at a to b, that at b to c, and so on.

    Attributes:
        costs: The fewest moves that are known for each 3-cycle.
        groups: Each 3-cycle's group of discovered formulas, or 0 if it has only conjugates.
        firsts: Group g has the formulas ``firsts[g]`` up to ``firsts[g + 1]``, the cheapest first.
        starts: Formula f has the letters ``starts[f]`` up to ``starts[f + 1]``.
        letters: All the formulas in a row.
        lengths: The moves in each formula.
    """

    costs: np.ndarray
    groups: np.ndarray
    firsts: np.ndarray
    starts: np.ndarray
    letters: np.ndarray
    lengths: np.ndarray

    def formula(self, number: int) -> np.ndarray:
        return self.letters[self.starts[number] : self.starts[number + 1]]


@lru_cache(maxsize=32)
def formulas_of(context: Context) -> Formulas | None:
    """Return the formulas, or None unless every 3-cycle of the family has one."""
    if not (context.twists and MIN_SLOTS * context.twists <= context.placements <= MAX_PLACEMENTS):
        return None
    size, twists = context.placements, context.twists
    own = np.ascontiguousarray(context.permutations[:, :size])
    by_cycle: dict[tuple[int, ...], list[np.ndarray]] = {}
    for word in _words(context):
        permutation = effect(word, own)
        a = int((permutation != own[0]).argmax())
        by_cycle.setdefault((a, permutation[a], permutation[permutation[a]]), []).append(word)
    if not by_cycle:
        return None
    kept = [words[:_PER_CYCLE] for words in by_cycle.values()]
    words = [word for group in kept for word in group]
    firsts, starts = np.cumsum([0, 0, *map(len, kept)]), np.cumsum([0, *map(len, words)])
    letters, cycles = np.concatenate(words), np.array(list(by_cycle), int)
    lengths = np.add.reduceat(context.costs[letters], starts[:-1]).astype(np.int32)
    costs, groups = np.full((size,) * 3, UNKNOWN, np.uint16), np.zeros((size,) * 3, np.int32)
    for turn in range(twists):
        for start in range(3):
            cells = tuple(np.roll(cycles - cycles % twists + (cycles + turn) % twists, start, axis=1).T)
            costs[cells], groups[cells] = lengths[firsts[1:-1]], np.arange(1, len(kept) + 1)
    if 3 * _conjugate(costs, own[context.costs == 1]) < size * (size - twists) * (size - 2 * twists):
        return None
    return Formulas(costs, groups, firsts, starts, letters, lengths)


def cheapest(context: Context, formulas: Formulas, cycle: np.ndarray) -> np.ndarray:
    """Return a word for a 3-cycle: moves that set the pieces up, a formula, and those moves undone."""
    setup, moves = list[int](), np.flatnonzero(context.costs == 1)
    while True:
        first = formulas.firsts[group := formulas.groups[*cycle]]
        if group and formulas.lengths[first] == formulas.costs[*cycle]:
            there = np.array(setup, np.int16)
            word = np.concatenate([there, formulas.formula(first), context.inverses[there[::-1]]])
            return reduced(word, context.merge)
        images = context.permutations[np.ix_(moves, cycle)]
        setup.append(moves[best := formulas.costs[*images.T].argmin()])
        cycle = images[best]


def _words(context: Context) -> list[np.ndarray]:
    """The discovered formulas, from the cache if it has them. A cache that fails costs only time."""
    path = cache_folder() / f"formulas-{FORMAT[1]}-{context.key}.safetensors"
    with suppress(InputError):  # absent, unreadable or damaged
        tensors = read_tensors(path, *FORMAT)[0]
        letters = tensors["letters"].numpy()
        return [letters[start:end] for start, end in pairwise(tensors["starts"].tolist())]
    words = discover(context)
    arrays = {
        "letters": np.concatenate([np.zeros(0, np.int16), *words]),
        "starts": np.cumsum([0, *map(len, words)]),
    }
    with suppress(EquisolveError), lock_folder(path.parent, WRITERS_WAIT):
        write_tensors(path, {name: torch.from_numpy(array) for name, array in arrays.items()}, *FORMAT, {})
    return words


def _conjugate(costs: np.ndarray, moves: np.ndarray) -> int:
    """Lower each cost to two more than that of a 3-cycle one move away. Return how many are known.

    Each call of the kernel takes one cost, so that Ctrl-C is soon noticed.
    """
    cycles = np.argwhere(costs != UNKNOWN).astype(np.int16)
    cycles = cycles[cycles.argmin(axis=1) == 0]
    first = costs[*cycles.T]
    waiting, known = {int(cost): cycles[first == cost] for cost in np.unique(first)}, 0
    while waiting and min(waiting) <= UNKNOWN - 3:
        cycles = waiting.pop(cost := min(waiting))
        cycles = cycles[costs[*cycles.T] == cost]
        known += len(cycles)
        if len(further := _lower(costs, cycles, cost + 2, moves)):
            waiting[cost + 2] = np.concatenate([waiting.get(cost + 2, further[:0]), further])
    return known


@kernel
def _lower(costs: np.ndarray, cycles: np.ndarray, cost: int, moves: np.ndarray) -> np.ndarray:
    """Give this cost to the dearer 3-cycles that are one move from some others, and return them."""
    found, count = np.empty((min(len(cycles) * len(moves), costs.size // 3), 3), np.int16), 0
    for row in range(len(cycles)):
        a, b, c = cycles[row, 0], cycles[row, 1], cycles[row, 2]
        for move in range(len(moves)):
            x, y, z = moves[move, a], moves[move, b], moves[move, c]
            if costs[x, y, z] > cost:
                costs[x, y, z] = costs[y, z, x] = costs[z, x, y] = cost
                found[count, 0], found[count, 1], found[count, 2] = x, y, z
                count += 1
    return found[:count]
