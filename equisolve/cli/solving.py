"""What the solve commands share."""

import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

EXIT_STATUS = {"solved": 0, "unsolved": 1, "invalid": 2}
EXIT_STATUS_HELP = "Exit status: 0 if all are solved, 1 if any is unsolved, 2 if any input is invalid."


def add_search_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--beam",
        type=int,
        metavar="N",
        help="one search this wide (default: 1024, then wider after a failure, to 65536)",
    )
    add("--greedy", action="store_true", help="take the policy's best move at each step, with no other help")
    add("--plain", action="store_true", help="the published beam search: no value, inverse or endgame table")


def add_network_options(parser: ArgumentParser, item: str) -> None:
    add = parser.add_argument
    add("--network", metavar="CLASS", help="the class of your own network, as module.Class")
    add("--device", default="cpu", help="cpu (the default), cuda, cuda:N or auto")
    add("--json", action="store_true", help=f"print one JSON object for each {item}")


def add_shared_options(parser: ArgumentParser, item: str, drawn: str) -> None:
    add_network_options(parser, item)
    add = parser.add_argument
    add("--draw", action="store_true", help=f"draw each {item} and {drawn}, in the terminal")
    add("--image", type=Path, metavar="PATH", help="draw them to a .png, .svg or .pdf; numbered with --file")


def show(options: Namespace, draw: Callable[..., str]) -> None:
    """Print ``draw(colour=, width=)``, where it does not spoil --json."""
    stream = sys.stderr if options.json else sys.stdout
    colour = stream.isatty() and not os.environ.get("NO_COLOR")
    print(draw(colour=colour, width=shutil.get_terminal_size().columns), file=stream)


def image_path(options: Namespace, number: int) -> Path:
    return (
        options.image if options.file is None else options.image.with_stem(f"{options.image.stem}-{number}")
    )
