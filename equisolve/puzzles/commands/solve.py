"""`equisolve puzzle solve`."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING, Any

from equisolve.cli.options import (
    EXIT_STATUS_HELP,
    add_command,
    add_control_options,
    add_metric_option,
    add_network_options,
    given_input,
    image_file,
    import_quickly,
    solve_given,
)
from equisolve.cli.output import print_results, unasked
from equisolve.errors import InputError
from equisolve.puzzles.commands.shared import (
    add_puzzle_option,
    add_solver_options,
    result_line,
    solver_arguments,
)

if TYPE_CHECKING:
    from equisolve.puzzles import Result


def add_parser(commands: Any) -> None:
    add = add_command(
        commands, "solve", run, "solve states of any permutation puzzle", epilog=EXIT_STATUS_HELP
    )
    add("scramble", nargs="*", metavar="SCRAMBLE", help="moves, or the colour at each position")
    add_puzzle_option(add, required=False)
    add("--file", metavar="F", help="a file of states: text, CSV, TSV, JSON or .scr; - is standard input")
    add_solver_options(add)
    add_metric_option(add, "qtm")
    add(
        "--goal",
        metavar="GOAL",
        help="reach another state, or a mask: the solved colours with a dot for those to ignore",
    )
    add_control_options(add)
    add(
        "--image", type=image_file, metavar="PATH", help="draw each step of one input to a .png, .svg or .pdf"
    )
    add_network_options(add, "scramble")


def run(options: Namespace) -> int:
    """Solve states with networks, tables or formulas. Every answer is replayed first."""
    text = given_input(options, options.scramble, "a scramble")
    if options.puzzle is None and options.chain is None and not options.model:
        raise InputError("name the puzzle with --puzzle, or a chain of stages with --chain")

    if options.image and text is None:
        raise InputError("--image draws one input, so give it on the command line")
    if options.link and options.goal is not None:
        raise InputError("--link shows whole solutions; for a goal on the 3×3×3, use cube solve")

    import_quickly("equisolve.puzzles.solver")
    from equisolve.puzzles import Solver
    from equisolve.puzzles.notation.pictures import picture_of
    from equisolve.puzzles.notation.viewer import cube_size, draw_image, twizzle_link

    solver = Solver(options.puzzle, **solver_arguments(options))
    cube = solver.models.serving(solver.puzzle) if options.metric else solver.puzzle
    size = cube_size(cube) if options.link else 0
    if options.image:
        picture_of(solver.puzzle)

    def link(result: Result) -> str:
        return twizzle_link(size, None, result.solution or "")

    def draw(_: int, result: Result) -> None:
        if options.image and text and result.status != "invalid":
            draw_image(options.image, solver.puzzle, text, result.solution or "")

    results = solve_given(solver, options, text, goal=options.goal)
    return print_results(
        options, results, result_line, after=draw, hidden=unasked(options), link=link if size else None
    )
