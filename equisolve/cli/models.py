"""`equisolve models`."""

import json
from argparse import Namespace
from typing import Any

from equisolve.cli.options import add_command
from equisolve.kinds import kinds

_COLUMNS = ("name", "puzzle", "metric", "minutes", "default")


def add_parser(commands: Any) -> None:
    add = add_command(commands, "models", run, "list the shipped models")
    add("--json", action="store_true", help="print one JSON object for each model")


def run(options: Namespace) -> int:
    """List the models that --model takes by name, with the puzzle of each, what it counts as one move, its
    minutes of training on one CPU core, and whether it is that puzzle's default.
    """
    rows = [{key: getattr(model, key) for key in _COLUMNS} for kind in kinds() for model in kind.models]
    if options.json:
        print(*map(json.dumps, rows), sep="\n")
        return 0
    lines = [_COLUMNS, *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    print(*("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines), sep="\n")
    return 0


def _cell(value: object) -> str:
    return "-" if value is None else ("no", "yes")[value] if isinstance(value, bool) else str(value)
