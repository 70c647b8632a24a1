"""`equisolve puzzle`."""

from typing import Any

from equisolve.cli.options import command_group
from equisolve.puzzles.commands import formulas, growth, info, learn, scramble, shorten, solve, submit


def add_commands(commands: Any) -> None:
    group = command_group(
        commands, "puzzle", "solve, learn or describe other cubes, the megaminx, or any puzzle"
    )
    for command in (solve, learn, formulas, shorten, submit, info, growth, scramble):
        command.add_parser(group)
