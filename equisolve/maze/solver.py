"""Generating mazes, solving users' mazes, and judging anyone's answers."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, cast

import numpy as np

from equisolve import solving
from equisolve.errors import InputError, check_count, check_seed
from equisolve.maze.text import MazeLayout, parse_arrows, parse_maze, to_text
from equisolve.maze.walls import MAX_SIDE, Traversal, Walls, carve, find_path, goal, trace_back, walk
from equisolve.runtime.paths import PathLike
from equisolve.solving import Attempt, BatchSolver, Domain, Verdict

MAX_CELLS = 10_000_000  # over all the mazes of one call


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome of solving one maze.

    Attributes:
        status: "solved", or "invalid" if the maze cannot be read or has no path.
        solution: The path, as the arrows ``>>``, ``vv``, ``<<`` and ``^^`` with spaces between them.
        length: The number of steps in the path.
        error: Why the maze is invalid.
        drawing: The maze as text, with the path's arrows in its cells.
    """

    status: Literal["solved", "invalid"]
    solution: str | None = None
    length: int | None = None
    error: str | None = None
    drawing: str | None = field(default=None, repr=False)


def generate(
    count: int = 1, *, size: int | tuple[int, int] = 4, loops: int = 0, seed: int | None = None
) -> list[str]:
    """Generate random mazes by depth-first carving.

    The start, marked ``**``, is the top left cell, and the goal is the bottom right one.

    Args:
        count: The number of mazes. With the same seed, a larger count begins with the same mazes.
        size: The side length in cells, or a pair (rows, columns).
        loops: The number of extra walls to remove. With 0 there is exactly one path between any two cells.
        seed: The seed of the generator. By default, a random one.

    Returns:
        Each maze as a drawing in ASCII.

    Example:
        >>> print(*generate(size=(1, 3)))
        +--+--+--+
        |**      |
        +--+--+--+
    """
    rows, columns = (size, size) if isinstance(size, int) else size
    if not (1 <= rows <= MAX_SIDE and 1 <= columns <= MAX_SIDE):
        raise InputError(f"a maze has 1 to {MAX_SIDE} cells a side, not {rows}×{columns}")
    check_count(count, 0, MAX_CELLS // (rows * columns))
    if not 0 <= loops <= (rows - 1) * (columns - 1):
        raise InputError(f"a {rows}×{columns} maze has 0 to {(rows - 1) * (columns - 1)} loops, not {loops}")
    check_seed(seed)
    random = np.random.default_rng(seed)
    return [to_text(carve(rows, columns, loops, random)) for _ in range(count)]


def solve(maze: str, *, method: Traversal = "bfs") -> Result:
    """Find a path from a maze's top left cell to its bottom right one.

    Args:
        maze: A drawing like those of `generate`, with line breaks or ``/`` between its rows.
        method: "bfs" for breadth-first search, which finds a shortest path, or "dfs" for depth-first search.

    Returns:
        The `Result`. A maze that cannot be read or has no path gives the status "invalid".

    Example:
        >>> solve("+--+--+/|**   |/+--+  +/|     |/+--+--+").solution
        '>> vv'
    """
    return batch_solver(method).solve(maze)


def solve_file(path: PathLike, *, method: Traversal = "bfs") -> Iterator[Result]:
    """Solve every maze in a file, and yield one `Result` for each, in order.

    Args:
        path: A text file of drawings, or "-" for standard input.
        method: As for `solve`.
    """
    return batch_solver(method).solve_file(path)


class MazeDomain(Domain[Walls]):
    """An answer is arrows, or a drawing that holds them. Any path that reaches the goal is right."""

    layout = MazeLayout()
    unit = "maze"

    def read(self, text: str) -> Walls:
        return parse_maze(text)[0]

    def check(self, problem: Walls, solution: str) -> Verdict:
        if (arrows := read_answer(problem, solution)) is None:
            return Verdict("malformed")
        cells = walk(problem, arrows)
        return Verdict("solved" if len(cells) == len(arrows) + 1 and cells[-1] == goal(problem) else "wrong")

    def format(self, problem: Walls | None, result: solving.Result) -> Result:
        if result.status == "unsolved":
            raise AssertionError("the search's path does not reach the goal")
        if problem is None or result.status == "invalid":
            return Result(status="invalid", error=result.error)
        arrows = result.solution.split()
        return Result(
            status="solved", solution=result.solution, length=len(arrows), drawing=to_text(problem, arrows)
        )


def batch_solver(method: Traversal) -> BatchSolver[Walls]:
    def attempt(walls: Walls) -> Attempt:
        if (arrows := find_path(walls, method)) is None:
            return Attempt(error="no path leads from the top left cell to the bottom right one", invalid=True)
        return Attempt(" ".join(arrows))

    return BatchSolver(MazeDomain(), lambda job: list(map(attempt, job.problems)))


def read_answer(walls: Walls, answer: str) -> list[str] | None:
    """Return an answer's arrows, or None if it is malformed. A drawing with no single path gives []."""
    if "+" not in answer:
        return parse_arrows(answer)
    try:
        drawn, marks = parse_maze(answer)
    except InputError:
        return None
    if drawn.shape != walls.shape:
        return None
    arrows = trace_back(marks, goal(walls)) or []
    return arrows if len(arrows) == len(marks) else []


def judge(maze: str, answer: str) -> Literal["solved", "wrong", "malformed"]:
    """Check an answer by following it through the maze. Any path that ends at the goal is right.

    Args:
        maze: The maze's drawing.
        answer: Arrows with spaces between them, or a drawing of the maze with the arrows in its cells.

    Returns:
        "solved", "wrong" if the path crosses a wall or ends elsewhere, or "malformed" if it cannot be read.

    Raises:
        InputError: If the maze cannot be read.

    Example:
        >>> [judge("+--+--+/|**   |/+--+--+", answer) for answer in (">>", "vv", "east")]
        ['solved', 'wrong', 'malformed']
    """
    status = MazeDomain().check(parse_maze(maze)[0], answer).status
    return cast(Literal["solved", "wrong", "malformed"], status)
