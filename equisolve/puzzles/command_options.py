"""What the commands of `equisolve puzzle` share."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import repeat
from typing import TYPE_CHECKING, Any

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
    effort = next(cost_remarks(result)) + effort + (f", reaching {result.goal}" if result.goal else "")
    listed = list(zip(result.solutions or (), cost_remarks(result), strict=False))
    others = (f"\n{other}  // {cost}{len(other.split())} moves" for other, cost in listed[1:])
    return f"{result.solution}  // {effort}{''.join(others)}" if result.moves else "// already solved"


def cost_remarks(result: Any) -> Iterator[str]:
    """What to print of the cost of each of a result's solutions."""
    if result.cost is None:
        return repeat("")
    return (f"cost {cost:g}, " for cost in result.costs or [result.cost])


def unasked(options: Namespace) -> list[str]:
    """The keys of a result that only `add_control_options` bring into its JSON."""
    brought = {
        "solutions": ["solutions", "costs"],
        "costs": ["cost", "costs"],
        "any_orientation": ["goal", "side"],
    }
    return [key for option, keys in brought.items() if not getattr(options, option) for key in keys]
