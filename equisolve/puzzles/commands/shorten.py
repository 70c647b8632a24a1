"""`equisolve puzzle shorten`."""

from argparse import Namespace
from typing import Any

from equisolve.cli.options import add_command, given_input, import_quickly
from equisolve.cli.output import print_results
from equisolve.puzzles.commands.shared import add_puzzle_option, result_line


def add_parser(commands: Any) -> None:
    add = add_command(commands, "shorten", run, "make a solution shorter, whichever tool it came from")
    add(
        "solution",
        nargs="*",
        metavar="MOVES",
        help="the solution; put -- before it if it begins with a minus",
    )
    add_puzzle_option(add)
    add("--file", metavar="F", help="a solution on each line, or in a column named solution, moves or path")
    add(
        "--model",
        metavar="NAME|PATH",
        help="the model that solves stretches again (default: the shipped one)",
    )
    add("--seconds", type=float, default=5, metavar="S", help="the time for each solution (default: 5)")
    add("--json", action="store_true", help="print one JSON object for each solution")


def run(options: Namespace) -> int:
    """Make a solution shorter, whichever tool it came from. The answer solves the same state, and is never
    longer.
    """
    text = given_input(options, options.solution, "a solution")
    import_quickly("equisolve.puzzles.solver")
    from equisolve.puzzles import Solver

    solver = Solver(options.puzzle, options.model, seconds=options.seconds)
    results = solver.shorten_file(options.file, progress=True) if text is None else [solver.shorten(text)]
    return print_results(options, results, result_line)
