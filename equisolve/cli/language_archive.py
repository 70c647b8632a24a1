"""`equisolve language archive`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from equisolve.errors import InputError

_COUNTS = {"cube": 5000, "sudoku": 20_000, "maze": 10_000}


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "archive",
        help="write solved puzzles as text",
        description="Write solved puzzles in the GPT-2 paper's format: duplicates removed, 80% in train.txt "
        "and 20% in test.txt.",
    )
    add = parser.add_argument
    add("puzzle", choices=list(_COUNTS))
    add("--out", required=True, type=Path, metavar="DIR", help="the output folder")
    add(
        "--count",
        type=int,
        metavar="N",
        help="examples to draw (default: 5000 cubes, 20000 Sudokus, 10000 mazes)",
    )
    add("--seed", type=int, default=0, metavar="S", help="picks the examples and the split (default: 0)")
    add("--sizes", type=int, nargs="+", metavar="N", help="of the mazes (default: 4 5)")
    add("--arrows", action="store_true", help="answer a maze with arrows alone, and not with a drawing")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if options.puzzle != "maze" and (options.sizes or options.arrows):
        raise InputError("--sizes and --arrows are for mazes")

    from equisolve.baselines import KociembaExamples, split_examples
    from equisolve.language import MazeExamples, SudokuExamples, write_archive

    if options.puzzle == "maze":
        source: Any = MazeExamples(options.sizes or (4, 5), drawn=not options.arrows)
    else:
        source = KociembaExamples() if options.puzzle == "cube" else SudokuExamples()
    count = _COUNTS[options.puzzle] if options.count is None else options.count
    parts = split_examples(source, count, seed=options.seed, progress=True)
    for name, examples in zip(("train.txt", "test.txt"), parts, strict=True):
        write_archive(options.out / name, examples)
        print(f"{options.out / name}: {len(examples):,} examples")
    return 0
