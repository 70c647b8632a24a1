"""`equisolve sudoku count`."""

import json
import sys
from argparse import Namespace
from typing import Any

from equisolve.errors import InputError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "count",
        help="count each puzzle's solutions",
        description="Count each puzzle's solutions with the exact solver. --json also gives the first.",
        epilog="Exit status: 0 if all have a solution, 2 if any has none or cannot be read.",
    )
    add = parser.add_argument
    add("puzzle", nargs="*", metavar="PUZZLE", help="81 cells in reading order, with . or 0 for a blank")
    add("--file", metavar="F", help="a text, CSV or JSON file of puzzles; - is standard input")
    add("--limit", type=int, default=10_000, metavar="N", help="stop at this many solutions (default: 10000)")
    add("--json", action="store_true", help="print one JSON object for each puzzle")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if bool(options.puzzle) == (options.file is not None):
        raise InputError("give either a puzzle or --file F")

    from equisolve.sudoku import count, count_file

    if options.puzzle:
        results = iter([count(" ".join(options.puzzle), limit=options.limit)])
    else:
        results = count_file(options.file, limit=options.limit, progress=True)
    status = 0
    for result in results:
        status = 2 if result.status == "invalid" else status
        if options.json:
            print(json.dumps(vars(result)))
        elif result.count is None and options.puzzle:
            print(f"error: {result.error}", file=sys.stderr)
        elif result.count is None:
            print(f"# invalid: {result.error}")
        else:
            note = "or more" if result.capped else result.error
            print(f"{result.count}  # {note}" if note else result.count)
    return status
