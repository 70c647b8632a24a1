"""The parser, and the mapping from errors to exit statuses."""

import argparse
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from equisolve import __version__
from equisolve.cli import (
    benchmark,
    blocks_place,
    blocks_play,
    cube_scramble,
    cube_solve,
    export,
    language_archive,
    language_solve,
    maze_generate,
    maze_solve,
    probe,
    puzzle_solve,
    sudoku_count,
    sudoku_generate,
    sudoku_minimize,
    sudoku_solve,
    sudoku_unavoidable,
    sudoku_unsolve,
    train,
)
from equisolve.errors import EquisolveError, one_line


class Parser(argparse.ArgumentParser):
    """Reports in one line, and takes no abbreviations: a later option could make one ambiguous."""

    def __init__(self, **options: object) -> None:
        super().__init__(allow_abbrev=False, **options)  # type: ignore[arg-type]

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"error: {message} (see {self.prog} --help)\n")


def build_parser() -> Parser:
    parser = Parser(
        prog="equisolve", description="Neural puzzle solvers that respect their puzzle's symmetry."
    )
    parser.add_argument("--version", action="version", version=f"equisolve {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary, modules in (
        ("cube", "solve and scramble Rubik's cubes", (cube_solve, cube_scramble)),
        (
            "sudoku",
            "solve, count, generate and minimise Sudoku puzzles, and play Unsolve",
            (
                sudoku_solve,
                sudoku_count,
                sudoku_generate,
                sudoku_minimize,
                sudoku_unavoidable,
                sudoku_unsolve,
            ),
        ),
        ("puzzle", "solve other cubes, the megaminx, or your own puzzle", (puzzle_solve,)),
        ("blocks", "play Block Sudoku", (blocks_play, blocks_place)),
        ("maze", "generate and solve mazes", (maze_generate, maze_solve)),
        ("language", "write puzzles as text, and ask a language model", (language_archive, language_solve)),
    ):
        puzzle = commands.add_parser(name, help=summary)
        puzzle_commands = puzzle.add_subparsers(title="commands", metavar="COMMAND", required=True)
        for module in modules:
            module.add_parser(puzzle_commands)
    for module in (train, export, benchmark, probe):
        module.add_parser(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    parser = build_parser()
    options, rest = parser.parse_known_args(argv)
    if rest and "overrides" not in options:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    options.overrides = rest
    sys.path.append(str(Path.cwd()))  # so that a class_path can name a file in the current folder
    try:
        status = options.run(options)
        sys.stdout.flush()
    except EquisolveError as error:
        print(f"error: {one_line(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
