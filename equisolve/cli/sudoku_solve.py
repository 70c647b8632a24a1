"""`equisolve sudoku solve`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from equisolve.cli.solving import EXIT_STATUS, EXIT_STATUS_HELP, add_shared_options, image_path, show
from equisolve.errors import InputError

if TYPE_CHECKING:
    from equisolve.sudoku import Result


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "solve",
        help="solve puzzles with a trained network",
        description="Solve puzzles with a trained network. Every answer is checked before it is printed.",
        epilog=EXIT_STATUS_HELP,
    )
    add = parser.add_argument
    add("puzzle", nargs="*", metavar="PUZZLE", help="81 cells in reading order, with . or 0 for a blank")
    add("--file", metavar="F", help="a text, CSV or JSON file of puzzles; - is standard input")
    add(
        "--model",
        metavar="NAME|PATH",
        help="sudoku-equivariant (the default), sudoku-cnn, sudoku-lstm, exact, a model file or a run folder",
    )
    add(
        "--steps",
        type=int,
        metavar="N",
        help="the most network evaluations for a puzzle (default: 8192); 1 fills every cell at once",
    )
    add("--attempts", type=int, metavar="N", help="the most times that a recurrent network may start")
    add("--seed", type=int, default=0, metavar="S", help="of the guesses after a restart (default: 0)")
    add_shared_options(parser, "puzzle", "the network's confidence as it works")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if bool(options.puzzle) == (options.file is not None):
        raise InputError("give either a puzzle or --file F")

    from equisolve.io.classes import import_class
    from equisolve.io.figures import check_image_path
    from equisolve.sudoku import Solver, draw_image, draw_text

    if options.image:
        check_image_path(options.image)
    if options.model != "exact":
        from equisolve.io.machine import keep_freed_memory

        keep_freed_memory()
    solver = Solver(
        options.model,
        steps=options.steps,
        attempts=options.attempts,
        seed=options.seed,
        record=bool(options.draw or options.image),
        device=options.device,
        network=import_class(options.network) if options.network else None,
    )
    if options.puzzle:
        results = solver.solve_many([" ".join(options.puzzle)], progress=True)
    else:
        results = solver.solve_file(options.file, progress=True)

    status = 0
    for number, result in enumerate(results, start=1):
        status = max(status, EXIT_STATUS[result.status])
        if options.json:
            print(json.dumps({key: value for key, value in vars(result).items() if key != "frames"}))
        elif options.puzzle and result.status == "invalid":
            print(f"error: {result.error}", file=sys.stderr)
        else:
            print(_line(result))
        if result.puzzle and options.draw:
            show(options, partial(draw_text, result))
        if result.puzzle and options.image:
            draw_image(image_path(options, number), result)
    return status


def _line(result: Result) -> str:
    """The digits, then a comment: so the output reads as a file of grids."""
    notes = ["the puzzle has several solutions"] if result.unique is False else []
    if result.status != "solved":
        return f"# {result.status}: " + "; ".join([str(result.error), *notes])
    if result.steps:
        attempts = f" in {result.attempts} attempts" if result.attempts > 1 else ""
        notes.append(f"{result.steps:,} step{'s' * (result.steps > 1)}{attempts}")
    return f"{result.solution}  # {'; '.join(notes)}" if notes else str(result.solution)
