"""Uniformly random states of any puzzle."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from equisolve.cayley import Puzzle
from equisolve.errors import InputError, check_count, check_seed
from equisolve.symmetry.colourings import uniform_elements

MAX_COUNT = 1_000_000
MAX_ENTRIES = 2**30  # states × pieces in one array


def random_states(puzzle: Puzzle, count: int, *, seed: int | None = None) -> np.ndarray:
    """Draw states uniformly from all that a puzzle's moves reach.

    A stabiliser chain makes the draw exact. Where that would be too costly, as above 1,000 positions, the
    product replacement algorithm makes it nearly uniform.

    Args:
        puzzle: The puzzle.
        count: The number of states, up to a million.
        seed: The random seed, or None for a fresh one. With one seed, a larger count begins with the states
            of a smaller count.

    Returns:
        The states, of shape [count, pieces].

    Example:
        >>> ring = Puzzle("ring", {"turn": [1, 2, 0], "back": [2, 0, 1]})
        >>> np.unique(random_states(ring, 50, seed=0), axis=0).tolist()
        [[0, 1, 2], [1, 2, 0], [2, 0, 1]]
    """
    if count * len(puzzle.pieces) > MAX_ENTRIES:
        raise InputError(
            f"at most {MAX_ENTRIES // len(puzzle.pieces):,} states of {puzzle.name} fit in one array"
        )
    return np.fromiter(draw_states(puzzle, count, seed), (puzzle.dtype, (len(puzzle.pieces),)), count)


def draw_states(puzzle: Puzzle, count: int, seed: int | None) -> Iterator[np.ndarray]:
    """Yield the same states one at a time."""
    elements = uniform_elements(puzzle.moves, checked_generator(count, seed))
    return (element[puzzle.solved].astype(puzzle.dtype) for element in islice(elements, count))


def checked_generator(count: int, seed: int | None) -> np.random.Generator:
    check_count(count, 0, MAX_COUNT)
    check_seed(seed)
    return np.random.default_rng(seed)
