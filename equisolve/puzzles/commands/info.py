"""`equisolve puzzle info`."""

import json
from argparse import Namespace
from dataclasses import asdict
from typing import Any

from equisolve.cli.options import add_command, import_quickly
from equisolve.errors import InputError
from equisolve.puzzles.commands.shared import add_puzzle_option


def add_parser(commands: Any) -> None:
    add = add_command(commands, "info", run, "derive a puzzle's pieces, states and symmetries from its moves")
    add("state", nargs="*", metavar="STATE", help="also say whether moves can solve this state")
    add_puzzle_option(add)
    add("--json", action="store_true", help="print one JSON object for each puzzle")


def run(options: Namespace) -> int:
    import_quickly("equisolve.puzzles.definitions.info")
    from equisolve.puzzles import describe, is_reachable, load_puzzle, parse_state
    from equisolve.puzzles.definitions.info import info_text
    from equisolve.puzzles.definitions.named import choices
    from equisolve.runtime.progress import notice

    status = 0
    for source in ({} if options.state else choices(options.puzzle)).values() or [options.puzzle]:
        try:
            puzzle = load_puzzle(source)
        except InputError as error:
            if source == options.puzzle:
                raise
            notice(f"error: {error}")
            status = 2
            continue
        asked = {}
        if options.state:
            asked["reachable"] = is_reachable(puzzle, parse_state(puzzle, " ".join(options.state)))
        info = describe(puzzle)
        if options.json:
            exact = {"order": info.order and str(info.order), "states": info.states and str(info.states)}
            print(json.dumps(asdict(info) | exact | asked), flush=True)
        else:
            answers = {True: "yes", False: "no", None: "not worked out"}
            lines = [f"  {key:<14}{answers[found]}" for key, found in asked.items()]
            print(info_text(info), *lines, sep="\n", flush=True)
    return status
