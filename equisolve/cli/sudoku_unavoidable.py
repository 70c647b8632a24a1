"""`equisolve sudoku unavoidable`."""

import json
import shutil
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from equisolve.errors import InputError


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "unavoidable",
        help="list and draw a grid's minimal unavoidable sets",
        description="List the minimal sets of cells in which every puzzle of a grid needs a clue.",
    )
    add = parser.add_argument
    add("grid", nargs="+", metavar="GRID", help="a full grid, or a puzzle with one solution")
    add("--max-size", type=int, default=12, metavar="N", help="the most cells in a set (default: 12)")
    add("--json", action="store_true", help="print one JSON object for each set, with its other solution")
    add("--draw", action="store_true", help="draw the smallest sets in the terminal")
    add("--image", type=Path, metavar="PATH", help="draw them to a .png, .svg or .pdf")
    add("--first", type=int, default=12, metavar="N", help="how many sets to draw (default: 12)")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    from equisolve.io.figures import check_image_path
    from equisolve.sudoku import draw_sets_image, draw_sets_text, unavoidable_sets
    from equisolve.sudoku.grids import cell_name

    if options.image:
        check_image_path(options.image)
    if options.first < 1:
        raise InputError(f"--first must be at least 1, not {options.first}")
    sets = unavoidable_sets(" ".join(options.grid), max_size=options.max_size, progress=True)
    for found in sets:
        print(json.dumps(vars(found)) if options.json else " ".join(map(cell_name, found.cells)))
    if not sets:
        print(f"the grid has no unavoidable set of up to {options.max_size} cells", file=sys.stderr)
    elif options.draw:
        drawn = draw_sets_text(sets[: options.first], width=shutil.get_terminal_size().columns)
        print(drawn, file=sys.stderr if options.json else sys.stdout)
    if sets and options.image:
        draw_sets_image(options.image, sets[: options.first])
    return 0
