"""A maze's rules. Its walls are a grid of booleans, with cell (r, c) at [2r + 1, 2c + 1].

A path leads from the top left cell to the bottom right one. Gaps in the outer wall lead nowhere.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from equisolve.errors import InputError

Walls = NDArray[np.bool_]
Cell = tuple[int, int]  # a place in the grid of walls
Traversal = Literal["bfs", "dfs"]

MAX_SIDE = 200
ARROWS = {">>": (0, 1), "vv": (1, 0), "<<": (0, -1), "^^": (-1, 0)}
START = (1, 1)


def goal(walls: Walls) -> Cell:
    return walls.shape[0] - 2, walls.shape[1] - 2


def neighbours(walls: Walls, cell: Cell) -> Iterator[tuple[str, Cell, Cell]]:
    """Each arrow that stays inside the maze, with the wall that it crosses and the cell beyond."""
    for arrow, (down, right) in ARROWS.items():
        row, column = cell[0] + 2 * down, cell[1] + 2 * right
        if 0 < row < walls.shape[0] and 0 < column < walls.shape[1]:
            yield arrow, (row - down, column - right), (row, column)


def carve(rows: int, columns: int, loops: int, random: np.random.Generator) -> Walls:
    """A random depth-first tree, which has one path between any two cells, less ``loops`` more walls."""
    walls = np.ones((2 * rows + 1, 2 * columns + 1), bool)
    trail = [(2 * int(random.integers(rows)) + 1, 2 * int(random.integers(columns)) + 1)]
    walls[trail[0]] = False
    while trail:
        if fresh := [(wall, cell) for _, wall, cell in neighbours(walls, trail[-1]) if walls[cell]]:
            wall, cell = fresh[random.integers(len(fresh))]
            walls[wall] = walls[cell] = False
            trail.append(cell)
        else:
            trail.pop()
    inner = np.argwhere(walls[1:-1, 1:-1]) + 1
    walls[tuple(random.permutation(inner[inner.sum(1) % 2 == 1])[:loops].T)] = False
    return walls


def find_path(walls: Walls, method: Traversal) -> list[str] | None:
    """Breadth-first search finds a shortest path. Depth-first search tries right, down, left and up."""
    if method not in ("bfs", "dfs"):
        raise InputError(f"unknown method {method!r}; choose bfs or dfs")
    entered: dict[Cell, str] = {}
    queue = deque([(START, "")])
    while queue and goal(walls) not in entered:
        cell, arrow = queue.popleft()
        if cell not in entered:
            entered[cell] = arrow
            onward = [(beyond, way) for way, wall, beyond in neighbours(walls, cell) if not walls[wall]]
            queue.extend(onward) if method == "bfs" else queue.extendleft(reversed(onward))
    return trace_back(entered, goal(walls))


def trace_back(entered: dict[Cell, str], cell: Cell) -> list[str] | None:
    """The arrows from the start to a cell, given the arrow that entered each. None if they lead elsewhere."""
    arrows: list[str] = []
    while cell != START:
        if cell not in entered or len(arrows) > len(entered):
            return None
        arrows.append(entered[cell])
        down, right = ARROWS[entered[cell]]
        cell = cell[0] - 2 * down, cell[1] - 2 * right
    return arrows[::-1]


def walk(walls: Walls, arrows: Sequence[str]) -> list[Cell]:
    """The cells that a path visits from the start, up to the first wall in its way."""
    cells = [START]
    for arrow in arrows:
        onward = {way: cell for way, wall, cell in neighbours(walls, cells[-1]) if not walls[wall]}
        if arrow not in onward:
            break
        cells.append(onward[arrow])
    return cells
