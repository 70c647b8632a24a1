"""From a goal that ignores some positions to goals that searches can aim for.

A mask accepts any sticker of the right colour. An exhaustive search follows particular stickers, so it starts
from every *selection* of those that could end under the mask. A network solves whole states, so it starts
from *completions*: the whole arrangements that show the pattern.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, islice, product

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.puzzles.problems.goals import Goal
from equisolve.symmetry.colourings import is_tractable
from equisolve.symmetry.membership import StabiliserChain
from equisolve.symmetry.pieces import piece_families

_Piece = tuple[int, ...]
_Marking = tuple[tuple[int, int], ...]
"""Some stickers of one piece, each as its position and its colour."""


@lru_cache(maxsize=8)
def families_of(puzzle: Puzzle) -> list[np.ndarray]:
    """Return the puzzle's `piece_families`."""
    return piece_families(puzzle.moves)


def selections(puzzle: Puzzle, shown: np.ndarray, pattern: np.ndarray, limit: int) -> tuple[np.ndarray, bool]:
    """Return copies of a colouring that keep just the stickers to fill a pattern, and are −1 elsewhere.

    Moves take the colouring to the pattern exactly if they take one of these to it.

    Returns:
        At most ``limit`` selections [n, size], and whether those are all.
    """
    fixed = (puzzle.moves == puzzle.no_move).all(axis=0) & (pattern >= 0)
    rows, complete = [np.where(fixed, pattern, -1)] * bool((shown == pattern)[fixed].all()), True
    demands = Counter(_demands(families_of(puzzle), shown, pattern))
    for markings in sorted(demands, key=len):
        extended = (more for row in rows for more in _marked(row, markings, demands[markings]))
        rows = list(islice(extended, limit + 1))
        rows, complete = rows[:limit], complete and len(rows) <= limit
    return np.array(rows, np.int16).reshape(-1, len(pattern)), complete


def _demands(
    families: list[np.ndarray], shown: np.ndarray, pattern: np.ndarray
) -> Iterator[frozenset[tuple[_Piece, _Marking]]]:
    """For each slot that the pattern constrains, the ways to fill it, each with the piece that it takes."""
    for family in families:
        slots = family.min(axis=1)
        for wanted in pattern[family[np.unique(slots, return_index=True)[1]]]:
            if (kept := wanted >= 0).any():
                fits, colours = (shown[family[:, kept]] == wanted[kept]).all(axis=1), wanted[kept].tolist()
                markings = (
                    tuple(sorted(zip(row, colours, strict=True))) for row in family[fits][:, kept].tolist()
                )
                pieces = map(tuple, np.sort(family[fits]).tolist())
                yield frozenset(zip(pieces, markings, strict=True))


def _marked(
    row: np.ndarray, markings: frozenset[tuple[_Piece, _Marking]], count: int
) -> Iterator[np.ndarray]:
    """Every way to mark so many more of the pieces that a selection has not marked yet."""
    free = defaultdict(list)
    for piece, marking in sorted(markings):
        if (row[list(piece)] < 0).all():
            free[piece].append(marking)
    for chosen in combinations(free.values(), count):
        for ways in product(*chosen):
            positions, colours = np.concatenate(ways).T
            marked = row.copy()
            marked[positions] = colours
            yield marked


@lru_cache(maxsize=4)
def relaxed(goal: Goal, wildcards: int, limit: int) -> tuple[np.ndarray, bool]:
    """Return up to ``limit`` patterns that each ignore so many more positions, and whether those are all."""
    found = []
    for pattern in goal.patterns:
        kept = np.flatnonzero(pattern >= 0)
        for dropped in islice(combinations(kept, min(wildcards, len(kept))), limit + 1):
            found.append(np.where(np.isin(np.arange(len(pattern)), dropped), -1, pattern))
    return np.array(found[:limit], np.int16), len(found) <= limit


@lru_cache(maxsize=32)
def completions(puzzle: Puzzle, goal: Goal, arrangement: int, count: int) -> np.ndarray:
    """Return up to ``count`` permutations that a puzzle's moves can make, and that keep one pattern."""
    elements, random, mask = puzzle.no_move, np.random.default_rng(0), goal.masks[arrangement]
    if mask.all() or not is_tractable(puzzle.moves):
        return elements
    order = np.argsort(~mask, kind="stable")  # the group settles the stickers that matter first
    group = StabiliserChain(np.argsort(order)[puzzle.moves[:, order]])
    labels = goal.patterns[arrangement, order], np.where(mask, np.arange(len(order)), -1)[order]
    tries = (group.random_keeping(label, random) for _ in range(24) for label in labels)
    steps = np.array([order[step][np.argsort(order)] for step in tries if step is not None], elements.dtype)
    for _ in range(count.bit_length() + 12):
        further = np.take_along_axis(steps[random.integers(len(steps), size=len(elements))], elements, axis=1)
        elements = np.concatenate([elements, further])
        first = np.unique(elements.view(f"V{elements[0].nbytes}"), return_index=True)[1]
        elements = elements[np.sort(first)[:count]]
    return elements
