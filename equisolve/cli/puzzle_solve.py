"""`equisolve puzzle solve`."""

import json
import sys
from argparse import Namespace
from typing import Any

from equisolve.cli.solving import (
    EXIT_STATUS,
    EXIT_STATUS_HELP,
    add_network_options,
    add_search_options,
    import_quickly,
    search_options,
)
from equisolve.errors import InputError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "solve",
        help="solve any permutation puzzle with a trained network",
        description="Solve states with a trained network. Every answer is replayed before it is printed.",
        epilog=EXIT_STATUS_HELP,
    )
    add = parser.add_argument
    add("scramble", nargs="*", metavar="SCRAMBLE", help="moves, or the colour at each position")
    add("--puzzle", metavar="NAME|FILE", help="cube2 to cube6, megaminx, or a puzzle file")
    add("--chain", metavar="NAME|FILE", help="solve by stages: two-phase, reduction, or a chain file")
    add("--file", metavar="F", help="a text, CSV, TSV or JSON file of scrambles; - is standard input")
    add(
        "--model",
        metavar="NAME|PATH",
        action="append",
        help="a shipped model, a model file or a run folder; with --chain, repeat it for each stage",
    )
    add_search_options(parser)
    add("--max-moves", type=int, metavar="N", help="give up after so many steps (default: 60; greedy, 100)")
    add_network_options(parser, "scramble")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if bool(options.scramble) == (options.file is not None):
        raise InputError("give either a scramble or --file F")
    if options.puzzle is None and options.chain is None:
        raise InputError("name the puzzle with --puzzle, or a chain of stages with --chain")

    import_quickly("equisolve.puzzles")
    from equisolve.io.classes import import_class
    from equisolve.io.machine import keep_freed_memory
    from equisolve.puzzles import Solver

    keep_freed_memory()
    settings = search_options(options) | {"max_moves": options.max_moves}
    network = import_class(options.network) if options.network else None
    models = options.model if options.chain else options.model and options.model[-1]
    solver = Solver(options.puzzle, models, chain=options.chain, network=network, **settings)
    if options.scramble:
        results = solver.solve_many([" ".join(options.scramble)], progress=True)
    else:
        results = solver.solve_file(options.file, progress=True)
    status = 0
    for result in results:
        status = max(status, EXIT_STATUS[result.status])
        if options.json:
            print(json.dumps(vars(result)), flush=True)
        elif options.scramble and result.status == "invalid":
            print(f"error: {result.error}", file=sys.stderr)
        elif result.error:
            print(f"// {result.status}: {result.error}", flush=True)
        else:
            effort = f"{result.moves} moves, {result.nodes:,} nodes, {result.seconds:.2f} s"
            print(f"{result.solution}  // {effort}" if result.moves else "// already solved", flush=True)
    return status
