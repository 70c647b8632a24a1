"""What the commands of `equisolve puzzle` share."""

from __future__ import annotations

from argparse import ArgumentParser
from typing import TYPE_CHECKING

from equisolve.kinds import registered

if TYPE_CHECKING:
    from equisolve.puzzles import Result


METHODS = ("auto", "network", "formulas")


def add_puzzle(parser: ArgumentParser, *, required: bool = True) -> None:
    parser.add_argument(
        "--puzzle",
        metavar="NAME|FILE",
        required=required,
        help=f"{', '.join(registered('puzzles'))}, or a definition: our YAML, .tws, KPuzzle, GAP, CayleyPy's "
        "JSON, or Kaggle's puzzle_info. FILE:NAME chooses one from a file of several",
    )


def result_line(result: Result) -> str:
    if result.error:
        return f"// {result.status}: {result.error}"
    first, *more = str(result.method).split("+")
    work = {"table": "from a table", "formulas": "by formulas", "shortening": "after shortening"}.get(first)
    work = (work or f"{result.nodes:,} nodes") + " and then formulas" * len(more)
    effort = f"{result.moves} move{'s' * (result.moves != 1)}, {work}, {result.seconds:.2f} s"
    return f"{result.solution}  // {effort}" if result.moves else "// already solved"
