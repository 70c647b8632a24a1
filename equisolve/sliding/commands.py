"""The ``equisolve sliding`` commands."""

from __future__ import annotations

from argparse import Namespace
from typing import TYPE_CHECKING, Any

from equisolve.cli.options import (
    EXIT_STATUS_HELP,
    add_command,
    add_network_options,
    add_search_options,
    command_group,
    given_input,
    import_quickly,
    solve_given,
    solver_options,
)
from equisolve.cli.output import print_results

if TYPE_CHECKING:
    from equisolve.sliding import Result


def add_commands(commands: Any) -> None:
    group = command_group(commands, "sliding", "solve and scramble the 15-puzzle and its relatives")
    add = add_command(group, "solve", _solve, "solve sliding puzzles", epilog=EXIT_STATUS_HELP)
    add("board", nargs="*", metavar="TILE", help="the tiles in reading order, with 0 or _ for the blank")
    add("--file", metavar="F", help="a text, CSV, TSV or JSON file of boards; - is standard input")
    add(
        "--model",
        metavar="M",
        help="a model, or manhattan for the classical heuristic (default: the shipped one)",
    )
    add("--blank-first", action="store_true", help="the goal has the blank first, as Korf's instances do")
    add_search_options(add, table=False)
    add_network_options(add, "board")

    add = add_command(group, "scramble", _scramble, "print uniformly random solvable boards")
    add("--side", type=int, default=4, metavar="N", help="the number of rows (default: 4)")
    add("--count", type=int, default=1, metavar="N", help="how many (default: 1)")
    add("--seed", type=int, metavar="S", help="the same seed gives the same boards")


def _solve(options: Namespace) -> int:
    """Solve each board, and print where the blank goes at each move: U, D, L or R. The goal has the tiles in
    order, with the blank last.
    """
    text = given_input(options, options.board, "a board")
    import_quickly("equisolve.sliding.solver")
    from equisolve.sliding import Solver

    solver = Solver(options.model, blank_first=options.blank_first, **solver_options(options))
    return print_results(options, solve_given(solver, options, text), _line, hidden=["board"])


def _line(result: Result) -> str:
    if result.solution is None:
        return f"# {result.status}: {result.error}"
    return f"{result.solution}  # {result.moves} move{'s' * (result.moves != 1)}".lstrip()


def _scramble(options: Namespace) -> int:
    from equisolve.sliding import random_boards

    print(*random_boards(options.count, options.side, seed=options.seed), sep="\n")
    return 0
