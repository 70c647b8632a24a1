"""The ``equisolve maze`` commands."""

from __future__ import annotations

import re
from argparse import Namespace
from typing import TYPE_CHECKING, Any

from equisolve.cli.options import add_command, command_group, given_input, solve_given
from equisolve.cli.output import print_results
from equisolve.errors import InputError

if TYPE_CHECKING:
    from equisolve.maze import Result


def add_commands(commands: Any) -> None:
    group = command_group(commands, "maze", "generate and solve mazes")
    _add_generate(group)
    _add_solve(group)


def _add_generate(commands: Any) -> None:
    add = add_command(commands, "generate", _generate, "print random mazes")
    add("--count", type=int, default=1, metavar="N", help="how many (default: 1)")
    add("--size", default="4", metavar="N|RxC", help="cells a side, or rows and columns (default: 4)")
    add("--loops", type=int, default=0, metavar="N", help="take out this many more walls (default: 0)")
    add("--seed", type=int, metavar="S", help="the same seed gives the same mazes")
    add("--line", action="store_true", help="print each maze on one line, with / between its rows")


def _generate(options: Namespace) -> int:
    from equisolve.maze import generate

    if not (sides := re.fullmatch(r"([0-9]{1,9})(?:\s*[xX×,]\s*([0-9]{1,9}))?", options.size.strip())):
        raise InputError(f"the size is a number, or two as in 4x6, not {options.size!r}")
    size = int(sides[1]), int(sides[2] or sides[1])
    for number, maze in enumerate(generate(options.count, size=size, loops=options.loops, seed=options.seed)):
        print(maze.replace("\n", "/") if options.line else "\n" * (number > 0) + maze)
    return 0


def _add_solve(commands: Any) -> None:
    add = add_command(commands, "solve", _solve, "find a path through each maze")
    add("maze", nargs="?", metavar="MAZE", help="a drawing, with / or line breaks between its rows")
    add("--file", metavar="F", help="a text file of mazes; - is standard input")
    add("--method", choices=["bfs", "dfs"], default="bfs", help="breadth first (the default) or depth first")
    add("--json", action="store_true", help="print one JSON object for each maze")


def _solve(options: Namespace) -> int:
    """Find a path from each maze's top left cell to its bottom right one, and draw it.

    Exit status: 0 if all are solved, 2 if any has no path or cannot be read.
    """
    text = given_input(options, [] if options.maze is None else [options.maze], "a maze")
    from equisolve.maze.solver import batch_solver

    return print_results(options, solve_given(batch_solver(options.method), options, text), _line)


def _line(result: Result) -> str:
    return f"# invalid: {result.error}\n" if result.error else f"{result.drawing}\n# {result.solution}\n"
