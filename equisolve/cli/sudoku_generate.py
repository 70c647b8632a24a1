"""`equisolve sudoku generate`."""

import json
import secrets
from argparse import Namespace
from typing import Any

BATCH = 256


def add_parser(commands: Any) -> None:
    summary = "print puzzles that have one solution"
    parser = commands.add_parser("generate", help=summary, description=summary)
    add = parser.add_argument
    add("--count", type=int, default=1, metavar="N", help="how many (default: 1)")
    add(
        "--difficulty",
        choices=["easy", "minimal", "hard"],
        help="easy: singles solve it; minimal (the default): no clue can go; hard: also needs guessing",
    )
    add("--clues", type=int, metavar="N", help="exactly this many clues, from 21")
    add("--seed", type=int, metavar="S", help="repeat an earlier output")
    add("--json", action="store_true", help="print one JSON object for each puzzle, with its solution")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    from equisolve.io.progress import progress_bar
    from equisolve.sudoku import generate, to_line
    from equisolve.sudoku.generator import check_settings

    seed = secrets.randbits(64) if options.seed is None else options.seed
    check_settings(options.count, options.difficulty, options.clues, seed)
    with progress_bar("generating", options.count, unit=" puzzles", delay=2) as bar:
        for start in range(0, options.count, BATCH):
            size = min(BATCH, options.count - start)
            made = generate(size, difficulty=options.difficulty, clues=options.clues, seed=seed, start=start)
            bar.clear()
            for puzzle, solution in zip(
                map(to_line, made.puzzles), map(to_line, made.solutions), strict=True
            ):
                row = {"puzzle": puzzle, "solution": solution, "clues": 81 - puzzle.count(".")}
                print(json.dumps(row) if options.json else puzzle)
            bar.update(size)
    return 0
