"""`equisolve sudoku minimize`."""

import json
import sys
from argparse import Namespace
from typing import Any

from equisolve.errors import InputError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "minimize",
        help="remove as many clues as possible",
        description="Find the fewest clues that keep one solution. Ctrl-C prints the best so far.",
        epilog="Exit status: 0, or 2 if any input is invalid, or 130 if Ctrl-C cut a file short.",
    )
    add = parser.add_argument
    add("grid", nargs="*", metavar="GRID", help="a full grid, or a puzzle whose clues may only be removed")
    add("--file", metavar="F", help="a text, CSV or JSON file of them; - is standard input")
    add("--seconds", type=float, default=10.0, metavar="S", help="the time for each grid (default: 10)")
    add(
        "--strategy",
        choices=["walk", "random", "seeded", "greedy"],
        default="walk",
        help="walk is the default, and the others are baselines",
    )
    add("--seed", type=int, default=0, metavar="S", help="of the search (default: 0)")
    add("--json", action="store_true", help="print one JSON object for each grid")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if bool(options.grid) == (options.file is not None):
        raise InputError("give either a grid or --file F")

    from equisolve.sudoku import minimize, minimize_file

    settings = {name: getattr(options, name) for name in ("seconds", "strategy", "seed")}
    if options.grid:
        results = iter([minimize(" ".join(options.grid), progress=True, **settings)])
    else:
        results = minimize_file(options.file, progress=True, **settings)
    status = 0
    for result in results:
        status = 2 if result.status == "invalid" else status
        if options.json:
            print(json.dumps(vars(result)), flush=True)
        elif result.error and options.grid:
            print(f"error: {result.error}", file=sys.stderr)
        elif result.error:
            print(f"# invalid: {result.error}")
        else:
            claim = "optimal" if result.optimal else "the fewest found"
            print(f"{result.puzzle}  # {result.clues} clues, {claim}", flush=True)
        if result.interrupted and options.file is not None:
            raise KeyboardInterrupt
    return status
