"""`equisolve maze generate`."""

import re
from argparse import Namespace
from typing import Any

from equisolve.errors import InputError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser("generate", help="print random mazes", description="Print random mazes.")
    add = parser.add_argument
    add("--count", type=int, default=1, metavar="N", help="how many (default: 1)")
    add("--size", default="4", metavar="N|RxC", help="cells a side, or rows and columns (default: 4)")
    add("--loops", type=int, default=0, metavar="N", help="take out this many more walls (default: 0)")
    add("--seed", type=int, metavar="S", help="the same seed gives the same mazes")
    add("--line", action="store_true", help="print each maze on one line, with / between its rows")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    from equisolve.maze import generate

    if not (sides := re.fullmatch(r"([0-9]{1,9})(?:\s*[xX×,]\s*([0-9]{1,9}))?", options.size.strip())):
        raise InputError(f"the size is a number, or two as in 4x6, not {options.size!r}")
    size = int(sides[1]), int(sides[2] or sides[1])
    for number, maze in enumerate(generate(options.count, size=size, loops=options.loops, seed=options.seed)):
        print(maze.replace("\n", "/") if options.line else "\n" * (number > 0) + maze)
    return 0
