"""Breadth-first search from the goal, one symmetry class at a time, and a forecast of its size."""

from typing import NamedTuple

import numpy as np
import torch

from equisolve.cayley.classes import Classes
from equisolve.errors import InputError
from equisolve.kernels import available
from equisolve.runtime.machine import free_memory
from equisolve.runtime.progress import progress_bar

MAX_DEPTH = 254
DEFAULT_CHILDREN = 12_000_000  # on the cube this gives 9 quarter turns in 76 MB, or 7 half turns in 10 MB
_BYTES_PER_CHILD, _BYTES_PER_CLASS = 24, 50  # at the peak of building
_STEADY = 2000  # classes in a level, from which its growth foretells that of the next ones
_CHUNK = 2**15
_WALKS, _STEPS = 2**16, 60


class Levels(NamedTuple):
    """Sorted keys, the distance of each, and the number of states at each distance."""

    keys: np.ndarray
    distances: np.ndarray
    counts: list[int]


def build_levels(classes: Classes, depth: int | None) -> Levels:
    """Search breadth first from the goals, to a depth.

    With None, stop at the first level whose classes have more than `DEFAULT_CHILDREN` children.
    """
    puzzle, last = classes.puzzle, MAX_DEPTH if depth is None else depth
    frontier, moves = puzzle.goals, puzzle.no_move
    levels, counts = list[np.ndarray](), list[int]()
    while True:
        keys, copies, sources = _next_level(classes, frontier, moves, levels)
        if not len(keys):
            break
        levels.append(keys)
        counts.append(int((classes.order // copies).sum()))
        if len(levels) > last or (depth is None and len(keys) * len(puzzle.moves) > DEFAULT_CHILDREN):
            break
        if depth is not None:
            _check_size(classes, [len(level) for level in levels], counts, depth)
        frontier = moves[(sources % len(moves))[:, None], frontier[sources // len(moves)]]
        moves = puzzle.moves
        if classes.inverts:  # the class's neighbours include those of the inverse
            parts = np.array_split(frontier, -(-len(frontier) // _CHUNK))
            frontier = np.concatenate([frontier, *map(puzzle.inverse, parts)])
    del copies, sources
    keys = np.concatenate(levels)
    order = keys.argsort(kind="stable")
    distances = np.arange(len(levels), dtype=np.uint8).repeat([len(level) for level in levels])
    return Levels(keys[order], distances[order], counts)


def _next_level(
    classes: Classes, frontier: np.ndarray, moves: np.ndarray, levels: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the next level's sorted keys, their stabiliser sizes, and their indices among the children."""
    keys, copies = (np.empty((len(frontier), len(moves)), kind) for kind in (np.int64, np.uint16))
    parts = [slice(first, first + _CHUNK) for first in range(0, len(frontier), _CHUNK)]
    with progress_bar(f"endgame table, depth {len(levels)}", len(parts) + 1, show=len(parts) > 4) as bar:
        for part in parts:
            keys[part], copies[part] = classes.after_moves(frontier[part], moves, compiled=available())
            bar.update()
        order, flat = keys.argsort(axis=None), keys.ravel()
        flat.sort()
        new = np.concatenate([[True], flat[1:] != flat[:-1]])
        for level in levels[-2:]:  # moves can be undone, so a child is in no earlier level than these
            index = np.searchsorted(flat, level).clip(max=len(flat) - 1)
            new[index[flat[index] == level]] = False
        bar.update()
    order = order[new]
    return flat[new], copies.ravel()[order], order


def _check_size(classes: Classes, sizes: list[int], counts: list[int], depth: int) -> None:
    """Refuse a table that cannot fit, as soon as its first levels show how it grows."""
    if sizes[-1] < _STEADY or len(sizes) < 3:
        return
    growth = counts[-1] / counts[-2]
    slowing = min(1, growth / (counts[-2] / counts[-3]))
    forecast = list(map(float, sizes))
    while len(forecast) <= depth:
        growth *= slowing
        forecast.append(min(1e30, forecast[-1] * growth))
    children = len(classes.puzzle.moves) * (1 + classes.inverts)
    needs = _BYTES_PER_CHILD * children * np.maximum.accumulate([0, *forecast[:-1]])
    needs += _BYTES_PER_CLASS * np.cumsum(forecast)
    free = free_memory(torch.device("cpu"))
    if needs[-1] <= free:
        return
    whole = _class_count(classes)  # a small puzzle runs out of states first; no level holds over half of them
    if needs[len(sizes)] > free or whole * (_BYTES_PER_CHILD * children / 2 + _BYTES_PER_CLASS) > free:
        raise InputError(
            f"an endgame table of depth {depth} needs about {needs[-1] / 1e9:,.3g} GB to build, and "
            f"{free / 1e9:.1f} GB is free; the deepest that fits is {(needs <= free).sum() - 1}"
        )


def _class_count(classes: Classes) -> float:
    """About how many classes there are, from how often two random walks end in the same one."""
    puzzle, random = classes.puzzle, np.random.default_rng(0)
    states, flat = np.tile(puzzle.solved, (_WALKS, 1)), puzzle.moves.ravel()
    for moves in random.integers(len(puzzle.moves), size=(_STEPS, _WALKS, 1), dtype=np.int32):
        states = flat.take(moves * puzzle.size + states)
    keys = classes.after_moves(states, puzzle.no_move, compiled=available())[0]
    repeats = np.unique(keys, return_counts=True)[1]
    pairs = int((repeats * (repeats - 1)).sum())
    return _WALKS**2 / pairs if pairs else np.inf
