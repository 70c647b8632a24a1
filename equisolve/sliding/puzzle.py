"""The rules of the sliding puzzle.

Cells are numbered in reading order. In the goal, tile t is in cell t − 1, and the blank is in the last cell::

     1  2  3
     4  5  6
     7  8  .

A *board* lists the tile in each cell, with 0 for the blank. A *state*, as for every `Puzzle`, lists the cell
of each piece, and the blank is the last piece. A move swaps two neighbouring cells, and is legal if the blank
is in one of them.
"""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from equisolve.cayley import RestrictedPuzzle
from equisolve.errors import InputError, check_count, check_seed
from equisolve.symmetry import Action
from equisolve.symmetry.groups import parity

MIN_SIDE, MAX_SIDE = 3, 8
MAX_BOARDS = 1_000_000
DIRECTIONS = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
"""Where the blank goes, as steps in rows and columns."""


class SlidingPuzzle(RestrictedPuzzle):
    """A square sliding puzzle. Its one symmetry is the mirror in the diagonal through the blank's goal.

    Args:
        side: The number of rows, from 3 to 8. The 15-puzzle has 4, and the 24-puzzle 5.

    Attributes:
        steps: The move that takes the blank from each cell up, down, left and right, or −1 at a border. The
            shape is [cells, 4].

    Example:
        >>> puzzle = SlidingPuzzle(3)
        >>> puzzle.board(puzzle.play(puzzle.solved, puzzle.indices(["5-8"]))).tolist()
        [1, 2, 3, 4, 5, 0, 7, 8, 6]
    """

    longest_search: int

    def __init__(self, side: int = 4) -> None:
        if not MIN_SIDE <= side <= MAX_SIDE:
            raise InputError(f"a sliding puzzle has from {MIN_SIDE} to {MAX_SIDE} rows, not {side}")
        self.side, cells = side, np.arange(side**2)
        self.longest_search = 4 * side**3  # 256 on the 15-puzzle, which needs at most 80 moves
        edges = [(a, a + 1) for a in cells if (a + 1) % side] + [(a, a + side) for a in cells[:-side]]
        self.steps = np.full((len(cells), 4), -1)
        allowed = np.ones((len(cells), len(cells), len(edges)), bool)
        for move, (a, b) in enumerate(edges):
            self.steps[(b, a), (2, 3) if b == a + 1 else (0, 1)] = move
            allowed[-1, :, move] = (cells == a) | (cells == b)
        swaps = {f"{a}-{b}": np.where(cells == a, b, np.where(cells == b, a, cells)) for a, b in edges}
        mirror = Action.from_generators([cells.reshape(side, side).T.ravel()])
        super().__init__(f"{len(cells) - 1}-puzzle", swaps, allowed, symmetries=[mirror])

    def state(self, boards: np.ndarray) -> np.ndarray:
        """Convert boards [..., cells] to states."""
        return np.roll(np.argsort(boards), -1, axis=-1).astype(self.dtype)

    def board(self, states: np.ndarray) -> np.ndarray:
        """Convert states [..., pieces] to boards."""
        return np.asarray((np.argsort(states) + 1) % self.size)

    def is_solvable(self, states: np.ndarray) -> np.ndarray:
        """Return whether states [..., pieces] can reach the goal.

        Each move changes both the parity of the permutation and that of the blank's distance from its goal.
        """
        row, column = np.divmod(states[..., -1].astype(int), self.side)
        return np.asarray((parity(states) + row + column) % 2 == 0)

    def manhattan(self, states: Tensor) -> Tensor:
        """Return the tiles' summed distances from their goal cells, for states [n, pieces].

        This is the classical lower bound on a solution's length, and any search takes it as a predictor.
        """
        cells, goals = states[:, :-1].long(), torch.arange(self.size - 1, device=states.device)
        rows, columns = cells // self.side - goals // self.side, cells % self.side - goals % self.side
        return (rows.abs() + columns.abs()).sum(1).float()


@cache
def shared_puzzle(side: int) -> SlidingPuzzle:
    return SlidingPuzzle(side)


def random_boards(count: int, side: int = 4, *, seed: int | None = None) -> list[str]:
    """Return uniformly random solvable boards, each as its tiles in reading order with 0 for the blank.

    Args:
        count: The number of boards, at most a million.
        side: The number of rows.
        seed: Picks the boards. A larger count begins with the boards of a smaller one.

    Example:
        >>> len(random_boards(1, 3, seed=0)[0].split())
        9
    """
    check_seed(seed)
    check_count(count, 1, MAX_BOARDS)
    puzzle, rng, boards = shared_puzzle(side), np.random.default_rng(seed), list[str]()
    while len(boards) < count:
        if puzzle.is_solvable(state := rng.permutation(puzzle.size)):
            boards.append(" ".join(map(str, puzzle.board(state))))
    return boards
