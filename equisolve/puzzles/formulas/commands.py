"""`equisolve puzzle formulas`, `shorten` and `submit`."""

from __future__ import annotations

import json
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from equisolve.cli.options import given_input, import_quickly
from equisolve.cli.output import print_results
from equisolve.puzzles.command_options import METHODS, add_puzzle, result_line


def add_formulas(commands: Any) -> None:
    summary = "list short sequences that cycle three pieces, or twist two, and leave the rest"
    parser = commands.add_parser(
        "formulas", help=summary, description=f"{summary}. [A, B] is A B A' B', and [A: B] is A B A'."
    )
    add_puzzle(parser)
    add = parser.add_argument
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
        type=Path,
        metavar="PATH",
        help="draw them to a .png, .svg or .pdf; for cubes and the megaminx",
    )
    add("--json", action="store_true", help="print one JSON object for each")
    parser.set_defaults(run=_formulas)


def _formulas(options: Namespace) -> int:
    import_quickly("equisolve.puzzles.formulas.listing")
    from equisolve.drawing.figures import check_image_path
    from equisolve.puzzles import find_formulas, load_puzzle, repeated_sequences
    from equisolve.puzzles.formulas.listing import formulas_text
    from equisolve.puzzles.formulas.writing import draw_sequences
    from equisolve.runtime.progress import notice

    if options.image:
        check_image_path(options.image)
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


def add_shorten(commands: Any) -> None:
    summary = "make a solution shorter, whichever tool it came from"
    parser = commands.add_parser(
        "shorten",
        help=summary,
        description=f"{summary}. The answer solves the same state, and is never longer.",
    )
    add = parser.add_argument
    add(
        "solution",
        nargs="*",
        metavar="MOVES",
        help="the solution; put -- before it if it begins with a minus",
    )
    add_puzzle(parser)
    add("--file", metavar="F", help="a solution on each line, or in a column named solution, moves or path")
    add(
        "--model",
        metavar="NAME|PATH",
        help="the model that solves stretches again (default: the shipped one)",
    )
    add("--seconds", type=float, default=5, metavar="S", help="the time for each solution (default: 5)")
    add("--json", action="store_true", help="print one JSON object for each solution")
    parser.set_defaults(run=_shorten)


def _shorten(options: Namespace) -> int:
    text = given_input(options, options.solution, "a solution")
    import_quickly("equisolve.puzzles.solver")
    from equisolve.puzzles import Solver

    solver = Solver(options.puzzle, options.model, seconds=options.seconds)
    results = solver.shorten_file(options.file, progress=True) if text is None else [solver.shorten(text)]
    return print_results(options, results, result_line)


def add_submit(commands: Any) -> None:
    parser = commands.add_parser(
        "submit",
        help="solve a Kaggle competition's folder, and write its submission file",
        description="Solve Santa 2023's puzzles, or those of a CayleyPy competition such as the megaminx, "
        "and write the submission file. Nothing is uploaded. Run it again to resume, or to improve the file.",
        epilog="Exit status: 0 if the file has every row, 1 if not, 2 after an error.",
    )
    add = parser.add_argument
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
    add("--method", choices=METHODS, default="auto", help="as for `puzzle solve` (default: auto)")
    add("--seed", type=int, metavar="S", help="picks among equally good formulas")
    add("--json", action="store_true", help="print one JSON object for each row, in place of the totals")
    parser.set_defaults(run=_submit)


def _submit(options: Namespace) -> int:
    import_quickly("equisolve.puzzles.kaggle.submissions")
    from equisolve.puzzles.kaggle.submissions import submit, totals_text

    given = {key: getattr(options, key) for key in ("minutes", "method", "seed")}
    rows = submit(options.folder, options.out, progress=True, **given)
    print("\n".join(json.dumps(asdict(row)) for row in rows) if options.json else totals_text(rows))
    return int(any(row.moves is None for row in rows))
