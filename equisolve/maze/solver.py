"""Generating mazes, solving users' mazes, and judging anyone's answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from equisolve.errors import InputError
from equisolve.io.files import PathLike
from equisolve.io.text import display_name, stream_lines
from equisolve.maze.text import maze_records, parse_arrows, parse_maze, to_text
from equisolve.maze.walls import MAX_SIDE, Method, carve, find_path, goal, reaches_goal, trace_back

MAX_CELLS = 10_000_000  # over all the mazes of one call


@dataclass(frozen=True, kw_only=True)
class Result:
    """``solution`` is arrows with spaces between them, and ``drawing`` is the maze that shows them."""

    status: Literal["solved", "invalid"]
    solution: str | None = None
    length: int | None = None
    error: str | None = None
    drawing: str | None = field(default=None, repr=False)


def generate(
    count: int = 1, *, size: int | tuple[int, int] = 4, loops: int = 0, seed: int | None = None
) -> list[str]:
    """Mazes of ``size`` cells a side, or of (rows, columns). A larger count extends a smaller.

    There is one path between any two cells, until ``loops`` further walls are taken out.

    >>> print(*generate(size=(1, 3)))
    +--+--+--+
    |**      |
    +--+--+--+
    """
    rows, columns = (size, size) if isinstance(size, int) else size
    if not (1 <= rows <= MAX_SIDE and 1 <= columns <= MAX_SIDE):
        raise InputError(f"a maze has 1 to {MAX_SIDE} cells a side, not {rows}×{columns}")
    if not 0 <= count <= MAX_CELLS // (rows * columns):
        raise InputError(
            f"the count must be from 0 to {MAX_CELLS // (rows * columns):,} at this size, not {count}"
        )
    if not 0 <= loops <= (rows - 1) * (columns - 1):
        raise InputError(f"a {rows}×{columns} maze has 0 to {(rows - 1) * (columns - 1)} loops, not {loops}")
    if seed is not None and seed < 0:
        raise InputError(f"a seed cannot be negative: {seed}")
    random = np.random.default_rng(seed)
    return [to_text(carve(rows, columns, loops, random)) for _ in range(count)]


def solve(maze: str, *, method: Method = "bfs") -> Result:
    """A path by breadth-first ("bfs") or depth-first ("dfs") search. A maze with none is "invalid".

    >>> solve("+--+--+/|**   |/+--+  +/|     |/+--+--+").solution
    '>> vv'
    """
    try:
        walls = parse_maze(maze)[0]
    except InputError as error:
        return Result(status="invalid", error=str(error))
    if (arrows := find_path(walls, method)) is None:
        return Result(status="invalid", error="no path leads from the top left cell to the bottom right one")
    if not reaches_goal(walls, arrows):
        raise AssertionError("the search's path does not reach the goal")
    return Result(
        status="solved", solution=" ".join(arrows), length=len(arrows), drawing=to_text(walls, arrows)
    )


def solve_file(path: PathLike, *, method: Method = "bfs") -> Iterator[Result]:
    """One result for each maze in a file, in order. "-" is standard input."""
    record = None
    for record in maze_records(stream_lines(path)):
        result = solve(record.text, method=method)
        yield replace(result, error=f"{record.place}: {result.error}") if result.error else result
    if record is None:
        raise InputError(f"{display_name(path)} has no mazes: expected rows such as +--+--+")


def read_answer(maze: str, answer: str) -> list[str] | None:
    """An answer's arrows, or None if it is malformed. Drawn arrows that do not form one path give none."""
    if "+" not in answer:
        return parse_arrows(answer)
    walls = parse_maze(maze)[0]
    try:
        drawn, marks = parse_maze(answer)
    except InputError:
        return None
    if drawn.shape != walls.shape:
        return None
    arrows = trace_back(marks, goal(walls)) or []
    return arrows if len(arrows) == len(marks) else []


def judge(maze: str, answer: str) -> Literal["solved", "wrong", "malformed"]:
    """Play out an answer, given as arrows or as a drawing. Any path that reaches the goal is right."""
    if (arrows := read_answer(maze, answer)) is None:
        return "malformed"
    return "solved" if reaches_goal(parse_maze(maze)[0], arrows) else "wrong"
