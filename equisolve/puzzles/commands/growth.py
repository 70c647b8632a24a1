"""`equisolve puzzle growth`."""

import json
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from equisolve.cli.options import add_command, image_file, import_quickly
from equisolve.puzzles.commands.shared import add_puzzle_option


def add_parser(commands: Any) -> None:
    add = add_command(commands, "growth", run, "count the states at each distance from the goal")
    add_puzzle_option(add)
    add("--depth", type=int, metavar="D", help="stop at this distance (default: find every state)")
    add(
        "--antipodes",
        type=int,
        metavar="N",
        help="the most farthest states to list (default: 5; in JSON, 1,000)",
    )
    add("--image", type=image_file, metavar="PATH", help="plot the counts to a .png, .svg or .pdf")
    add("--json", action="store_true", help="print one JSON object")


def run(options: Namespace) -> int:
    """Count the states at each distance from the goal, and find the diameter and the farthest states."""
    import_quickly("equisolve.puzzles.definitions.growth")
    from equisolve.drawing.figures import save_figure
    from equisolve.puzzles.definitions.growth import growth, growth_text

    usual = 1000 if options.json else 5
    listed = usual if options.antipodes is None else options.antipodes
    found = growth(options.puzzle, options.depth, antipodes=listed, progress=True)
    print(json.dumps(asdict(found)) if options.json else growth_text(found))
    if options.image:
        save_figure(found.plot(), options.image)
    return 0
