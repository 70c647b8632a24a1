"""`equisolve sudoku unsolve`."""

import sys
from argparse import Namespace
from contextlib import suppress
from typing import Any


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "unsolve",
        help="play Unsolve in a browser",
        description="Serve the game on this machine: remove clues for as long as the solution stays unique.",
    )
    add = parser.add_argument
    add("--puzzles", metavar="F", help="a file of 17-clue puzzles to take the grids from (default: our bank)")
    add("--port", type=int, default=0, metavar="N", help="the port on 127.0.0.1 (default: any free one)")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    from equisolve.sudoku.unsolve import Game, Server

    with Server(Game(options.puzzles), options.port) as server, suppress(KeyboardInterrupt):
        print("Open this address in a browser. Ctrl-C ends the game.", file=sys.stderr)
        print(server.url, flush=True)
        server.serve_forever()
    return 0
