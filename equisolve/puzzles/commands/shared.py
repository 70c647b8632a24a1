"""The options and the line of output that several commands have."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING, Any

from equisolve.cli.options import Add, add_search_options, solver_options
from equisolve.cli.output import cost_remarks
from equisolve.kinds import registered

if TYPE_CHECKING:
    from equisolve.puzzles import Result


def add_puzzle_option(add: Add, *, required: bool = True) -> None:
    names = [*registered("puzzles"), *(f"{family}:N" for family in registered("families"))]
    add(
        "--puzzle",
        metavar="NAME|FILE",
        required=required,
        help=f"{', '.join(names)}, module.function:N, or a definition: our YAML, .tws, KPuzzle, GAP, "
        "CayleyPy's JSON, or Kaggle's puzzle_info. FILE:NAME chooses one from a file of several",
    )


def add_solver_options(add: Add) -> None:
    chains = ", ".join(registered("chains"))
    add("--chain", metavar="NAME|FILE", help=f"solve by stages: {chains}, or a chain file")
    add(
        "--model",
        metavar="NAME|PATH",
        action="append",
        help="a folder of `puzzle learn`, a shipped model, a model file, a run folder, hf:OWNER/NAME, or "
        "pairs for the pair heuristic; with --chain, repeat it for each stage",
    )
    add(
        "--method",
        help="network: networks, stages and tables. pairs: the pair heuristic and formulas, which need no "
        "training. formulas: those alone. auto: pairs where the others fail; the default, unless you choose "
        "a model file, a chain or a search",
    )
    add_search_options(add)
    add("--max-moves", type=int, metavar="N", help="give up after so many steps (default: by the puzzle)")


def solver_arguments(options: Namespace) -> dict[str, Any]:
    models = options.model if options.chain else options.model and options.model[-1]
    given = {key: getattr(options, key) for key in ("chain", "max_moves", "method")}
    return solver_options(options) | given | {"model": models}


def result_line(result: Result) -> str:
    if result.error:
        return f"// {result.status}: {result.error}"
    first, *more = str(result.method).split("+")
    work = {"table": "from a table", "formulas": "by formulas", "shortening": "after shortening"}.get(first)
    work = (
        work or f"{result.nodes:,} nodes" + " of the pair heuristic" * (first == "pairs")
    ) + " and then formulas" * len(more)
    effort = f"{result.moves} move{'s' * (result.moves != 1)}, {work}, {result.seconds:.2f} s"
    effort = next(cost_remarks(result)) + effort + (f", reaching {result.goal}" if result.goal else "")
    listed = list(zip(result.solutions or (), cost_remarks(result), strict=False))
    others = (f"\n{other}  // {cost}{len(other.split())} moves" for other, cost in listed[1:])
    return f"{result.solution}  // {effort}{''.join(others)}" if result.moves else "// already solved"
