"""`equisolve puzzle`."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING, Any

from equisolve.cli.options import (
    EXIT_STATUS_HELP,
    add_network_options,
    add_search_options,
    command_group,
    given_input,
    import_quickly,
    network_class,
    search_options,
)
from equisolve.cli.output import print_results
from equisolve.errors import InputError
from equisolve.kinds import registered

if TYPE_CHECKING:
    from equisolve.puzzles import Result


def add_commands(commands: Any) -> None:
    group = command_group(commands, "puzzle", "solve other cubes, the megaminx, or your own puzzle")
    _add_solve(group)


def _add_solve(commands: Any) -> None:
    parser = commands.add_parser(
        "solve",
        help="solve any permutation puzzle with a trained network",
        description="Solve states with a trained network. Every answer is replayed before it is printed.",
        epilog=EXIT_STATUS_HELP,
    )
    add = parser.add_argument
    add("scramble", nargs="*", metavar="SCRAMBLE", help="moves, or the colour at each position")
    add("--puzzle", metavar="NAME|FILE", help=f"{', '.join(registered('puzzles'))}, or a puzzle file")
    add(
        "--chain",
        metavar="NAME|FILE",
        help=f"solve by stages: {', '.join(registered('chains'))}, or a chain file",
    )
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
    parser.set_defaults(run=_solve)


def _solve(options: Namespace) -> int:
    text = given_input(options, options.scramble, "a scramble")
    if options.puzzle is None and options.chain is None:
        raise InputError("name the puzzle with --puzzle, or a chain of stages with --chain")

    import_quickly("equisolve.puzzles.solver")
    from equisolve.puzzles import Solver
    from equisolve.runtime.machine import keep_freed_memory

    keep_freed_memory()
    settings = search_options(options) | {"max_moves": options.max_moves}
    network = network_class(options)
    models = options.model if options.chain else options.model and options.model[-1]
    solver = Solver(options.puzzle, models, chain=options.chain, network=network, **settings)
    if text is None:
        return print_results(options, solver.solve_file(options.file, progress=True), _line)
    return print_results(options, solver.solve_many([text], progress=True), _line)


def _line(result: Result) -> str:
    if result.error:
        return f"// {result.status}: {result.error}"
    effort = f"{result.moves} moves, {result.nodes:,} nodes, {result.seconds:.2f} s"
    return f"{result.solution}  // {effort}" if result.moves else "// already solved"
