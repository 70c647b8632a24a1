"""`equisolve puzzle formulas`."""

import json
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from equisolve.cli.options import add_command, image_file, import_quickly
from equisolve.puzzles.commands.shared import add_puzzle_option


def add_parser(commands: Any) -> None:
    add = add_command(
        commands,
        "formulas",
        run,
        "list short sequences that cycle three pieces, or twist two, and leave the rest",
    )
    add_puzzle_option(add)
    add("--count", type=int, default=3, metavar="N", help="how many for each kind of piece (default: 3)")
    add(
        "--model",
        metavar="NAME|PATH",
        nargs="?",
        const="",
        help="also list what this network's solutions repeat; without a name, the shipped one's",
    )
    add(
        "--states",
        type=int,
        default=200,
        metavar="N",
        help="random states that it solves for that (default: 200)",
    )
    add(
        "--image",
        type=image_file,
        metavar="PATH",
        help="draw them to a .png, .svg or .pdf; for the built-in twisty puzzles",
    )
    add("--json", action="store_true", help="print one JSON object for each")


def run(options: Namespace) -> int:
    """List short sequences that cycle three pieces, or twist two, and leave the rest. [A, B] is A B A' B',
    and [A: B] is A B A'.
    """
    import_quickly("equisolve.puzzles.formulas.listing")
    from equisolve.puzzles import find_formulas, load_puzzle, repeated_sequences
    from equisolve.puzzles.formulas.listing import formulas_text
    from equisolve.puzzles.formulas.writing import draw_sequences
    from equisolve.runtime.progress import notice

    found = find_formulas(puzzle := load_puzzle(options.puzzle), options.count, progress=True)
    if not found:
        notice(f"note: no pieces of {puzzle.name} have all their 3-cycles, so a stabiliser chain is used")
    if options.model is not None:
        found += repeated_sequences(
            puzzle, options.model or None, options.count, states=options.states, progress=True
        )
    if found:
        print("\n".join(json.dumps(asdict(one)) for one in found) if options.json else formulas_text(found))
    if found and options.image:
        draw_sequences(options.image, puzzle, [(one.brackets, puzzle.indices(one.moves)) for one in found])
    return 0
