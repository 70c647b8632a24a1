"""`equisolve puzzle scramble`."""

import json
import sys
from argparse import Namespace
from typing import Any

from equisolve.cli.options import add_command, add_metric_option, import_quickly
from equisolve.puzzles.commands.shared import add_puzzle_option


def add_parser(commands: Any) -> None:
    add = add_command(
        commands, "scramble", run, "print uniformly random states, as the colour at each position"
    )
    add_puzzle_option(add)
    add_metric_option(add, "qtm; the states are the same in each")
    add("--count", type=int, default=1, metavar="N", help="how many (default: 1)")
    add("--seed", type=int, metavar="S", help="repeat an earlier output")
    add("--json", action="store_true", help="print one JSON object for each state")


def run(options: Namespace) -> int:
    import_quickly("equisolve.puzzles.definitions.named")
    from equisolve.puzzles import load_puzzle
    from equisolve.puzzles.definitions.sampling import draw_states
    from equisolve.puzzles.notation.text import state_text
    from equisolve.puzzles.variants.metrics import in_metric
    from equisolve.runtime.progress import progress_bar

    puzzle = load_puzzle(options.puzzle)
    in_metric(puzzle, options.metric)
    states = draw_states(puzzle, options.count, options.seed)
    with progress_bar("drawing", options.count, show=not sys.stdout.isatty(), unit=" states", delay=2) as bar:
        for state in states:
            text = state_text(puzzle, state)
            print(json.dumps({"facelets": text}) if options.json else text)
            bar.update()
    return 0
