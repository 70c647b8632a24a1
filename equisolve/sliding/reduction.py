"""Solving a board as people do: one row or column at a time, until what is left is small."""

import heapq
from collections.abc import Iterator, Sequence

import numpy as np

from equisolve.errors import InputError
from equisolve.sliding.puzzle import DIRECTIONS

EXACT_CELLS = 9
_SLIDE = 5  # moves that the blank takes to go round a tile and push it one cell further

Cell = tuple[int, int]
Places = tuple[Cell, ...]
"""Where the blank is, and then each tile that is being placed."""


def solve_by_reduction(board: np.ndarray) -> list[str]:
    """Return the blank's moves that solve a board [rows, columns] whose goal has the blank last.

    Any solvable board with at least two rows and columns is solved. Up to `EXACT_CELLS` cells, the solution
    is a shortest one.

    >>> solve_by_reduction(np.array([[1, 2, 3], [0, 4, 5]]))
    ['R', 'R']
    """
    grid, letters = board.copy(), []
    goal = np.roll(np.arange(board.size), -1).reshape(board.shape)
    free = set(np.ndindex(*board.shape))
    for homes in _placing_order(*board.shape):
        tiles = [0, *(goal[home] for home in homes)]
        places = tuple(tuple(np.argwhere(grid == tile)[0].tolist()) for tile in tiles)
        blank = places[0]
        for letter in _bring_home(places, homes, free):
            target = _neighbour(blank, letter)
            grid[blank], grid[target] = grid[target], 0
            blank = target
            letters.append(letter)
        free -= set(homes)
    return letters


def _placing_order(rows: int, columns: int) -> Iterator[list[Cell]]:
    """The cells to fill at each step. A line's last two go together, as neither fits in after the other."""
    top = left = 0
    while (rows - top) * (columns - left) > EXACT_CELLS:
        if rows - top >= columns - left:
            line = [(top, column) for column in range(left, columns)]
            top += 1
        else:
            line = [(row, left) for row in range(top, rows)]
            left += 1
        yield from ([cell] for cell in line[:-2])
        yield line[-2:]
    yield [(row, column) for row in range(top, rows) for column in range(left, columns)][:-1]


def _bring_home(start: Places, homes: Sequence[Cell], free: set[Cell]) -> str:
    """A* through the free cells. Once no other tile is left, its estimate is a lower bound."""
    is_last = len(start) == len(free)

    def estimate(places: Places) -> int:
        blank, *tiles = places
        away = sum(map(_distance, tiles, homes))
        if is_last or not away:
            return away
        astray = (tile for tile, home in zip(tiles, homes, strict=True) if tile != home)
        return _SLIDE * away + min(_distance(blank, tile) for tile in astray)

    queue, seen = [(0, start, "")], set()
    while queue:
        _, places, path = heapq.heappop(queue)
        if places[1:] == tuple(homes):
            return path
        if places in seen:
            continue
        seen.add(places)
        blank, *tiles = places
        for letter in DIRECTIONS:
            target = _neighbour(blank, letter)
            child = (target, *(blank if tile == target else tile for tile in tiles))
            if target in free and child not in seen:
                heapq.heappush(queue, (len(path) + 1 + estimate(child), child, path + letter))
    raise InputError("no moves solve this board, as its permutation has the wrong parity")


def _neighbour(cell: Cell, letter: str) -> Cell:
    down, right = DIRECTIONS[letter]
    return cell[0] + down, cell[1] + right


def _distance(one: Cell, other: Cell) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])
