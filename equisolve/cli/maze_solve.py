"""`equisolve maze solve`."""

import json
import sys
from argparse import Namespace
from typing import Any

from equisolve.cli.solving import EXIT_STATUS
from equisolve.errors import InputError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "solve",
        help="find a path through each maze",
        description="Find a path from each maze's top left cell to its bottom right one, and draw it.",
        epilog="Exit status: 0 if all are solved, 2 if any has no path or cannot be read.",
    )
    add = parser.add_argument
    add("maze", nargs="?", metavar="MAZE", help="a drawing, with / or line breaks between its rows")
    add("--file", metavar="F", help="a text file of mazes; - is standard input")
    add("--method", choices=["bfs", "dfs"], default="bfs", help="breadth first (the default) or depth first")
    add("--json", action="store_true", help="print one JSON object for each maze")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if (options.maze is None) == (options.file is None):
        raise InputError("give either a maze or --file F")

    from equisolve.maze import solve, solve_file

    if options.file is None:
        results = iter([solve(options.maze, method=options.method)])
    else:
        results = solve_file(options.file, method=options.method)
    status = 0
    for result in results:
        status = max(status, EXIT_STATUS[result.status])
        if options.json:
            print(json.dumps(vars(result)))
        elif result.status == "solved":
            print(f"{result.drawing}\n# {result.solution}\n")
        elif options.file is None:
            print(f"error: {result.error}", file=sys.stderr)
        else:
            print(f"# invalid: {result.error}\n")
    return status
