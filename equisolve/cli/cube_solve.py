"""`equisolve cube solve`."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from equisolve.cli.solving import (
    EXIT_STATUS,
    EXIT_STATUS_HELP,
    add_search_options,
    add_shared_options,
    image_path,
    import_quickly,
    search_options,
    show,
)
from equisolve.errors import InputError

if TYPE_CHECKING:
    from equisolve.cube import Result


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "solve",
        help="solve cubes with a trained network",
        description="Solve cubes with a trained network. Every answer is replayed before it is printed.",
        epilog=EXIT_STATUS_HELP,
    )
    add = parser.add_argument
    add("cube", nargs="*", metavar="CUBE", help="a scramble, or 54 facelets in the order URFDLB")
    add("--file", metavar="F", help="a text, CSV, TSV or JSON file of cubes; - is standard input")
    add_search_options(parser)
    add("--metric", choices=["qtm", "htm"], help="quarter or half turns (default: the model's)")
    add("--model", metavar="NAME|PATH", help="a shipped model, a model file or a run folder")
    add("--goal", metavar="CUBE", help="reach this pattern instead of the solved cube")
    add_shared_options(parser, "cube", "its solution")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if bool(options.cube) == (options.file is not None):
        raise InputError("give either a cube or --file F")

    import_quickly("equisolve.cube")
    from equisolve.cube import Solver, draw_image, draw_text
    from equisolve.io.classes import import_class
    from equisolve.io.figures import check_image_path
    from equisolve.io.machine import keep_freed_memory

    if options.image:
        check_image_path(options.image)
    keep_freed_memory()
    solver = Solver(
        options.model,
        metric=options.metric,
        network=import_class(options.network) if options.network else None,
        **search_options(options),
    )
    text = " ".join(options.cube)
    if options.cube:
        results = solver.solve_many([text], goal=options.goal, progress=True)
    else:
        results = solver.solve_file(options.file, goal=options.goal, progress=True)

    status = 0
    for number, result in enumerate(results, start=1):
        status = max(status, EXIT_STATUS[result.status])
        if options.json:
            print(json.dumps(asdict(result)), flush=True)
        elif options.cube and result.status == "invalid":
            print(f"error: {result.error}", file=sys.stderr)
        else:
            print(_line(result), flush=True)
        if result.facelets is None:
            continue
        cube, solution = text or result.facelets, result.solution or ""
        if options.draw:
            show(options, partial(draw_text, cube, solution))
        if options.image:
            draw_image(image_path(options, number), cube, solution)
    return status


def _line(result: Result) -> str:
    """The moves, then a comment: so the line is valid notation."""
    if result.status != "solved":
        return f"// {result.status}: {result.error}"
    if not result.solution:
        return "// already solved"
    effort = f"{result.nodes:,} nodes, {result.seconds:.2f} s"
    return f"{result.solution}  // {result.qtm} qtm, {result.htm} htm, {effort}"
