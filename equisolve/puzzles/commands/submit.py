"""`equisolve puzzle submit`."""

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from equisolve.cli.options import add_command, add_network_options, import_quickly
from equisolve.puzzles.commands.shared import add_solver_options, solver_arguments


def add_parser(commands: Any) -> None:
    add = add_command(
        commands, "submit", run, "solve a Kaggle competition's folder, and write its submission file"
    )
    add(
        "folder",
        type=Path,
        metavar="DIR",
        help="has puzzle_info.csv and puzzles.csv, or puzzle_info.json and test.csv, or pancakes in test.csv",
    )
    add("--out", type=Path, default="submission.csv", metavar="F", help="the file (default: submission.csv)")
    add(
        "--minutes",
        type=float,
        metavar="M",
        help="the time for all rows (default: one quick attempt at each)",
    )
    add("--rows", metavar="IDS", help="solve only these ids, such as 0-99,150")
    add(
        "--merge",
        nargs="+",
        default=(),
        metavar="F",
        help="first take the shorter rows of other submission files",
    )
    add(
        "--reference",
        metavar="F",
        help="others' solutions or lengths; the minutes go where we are furthest behind",
    )
    add_solver_options(add)
    add("--moves", metavar="MOVES", help='use only these moves, with their inverses and powers, as in "R U"')
    add("--seed", type=int, metavar="S", help="picks among equally good formulas")
    add_network_options(add, "row")


def run(options: Namespace) -> int:
    """Solve Santa 2023's puzzles, or those of a CayleyPy competition such as the megaminx, and write the
    submission file. Nothing is uploaded. Run it again to resume, or to improve the file.

    Exit status: 0 if the file has every chosen row, 1 if not, 2 after an error.
    """
    import_quickly("equisolve.puzzles.kaggle.submissions")
    from equisolve.puzzles.kaggle.submissions import submit, totals_text

    given = {key: getattr(options, key) for key in ("minutes", "seed", "rows", "shard", "merge", "reference")}
    rows = submit(options.folder, options.out, progress=True, **given, **solver_arguments(options))
    print("\n".join(json.dumps(asdict(row)) for row in rows) if options.json else totals_text(rows))
    return int(any(row.moves is None for row in rows))
