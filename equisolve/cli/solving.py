"""What the solve commands share."""

import gc
import importlib
import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

EXIT_STATUS = {"solved": 0, "unsolved": 1, "invalid": 2}
EXIT_STATUS_HELP = "Exit status: 0 if all are solved, 1 if any is unsolved, 2 if any input is invalid."


def import_quickly(module: str) -> None:
    """Import a solver with garbage collection paused, and keep what that made out of later collections.

    Importing torch makes hundreds of thousands of objects. Passes over them would add about half a second.
    """
    if "torch" not in sys.modules and gc.isenabled():
        gc.disable()
        try:
            importlib.import_module(module)
            gc.freeze()
        finally:
            gc.enable()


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
    add(
        "--seconds",
        type=float,
        metavar="S",
        help="give each input's best answer within this time, loading aside; --beam then limits the width",
    )
    add(
        "--table-depth",
        type=int,
        metavar="N",
        help="moves that the endgame table covers; 0 for none (default: what fits in about 80 MB)",
    )
    add(
        "--backend",
        choices=["auto", "compiled", "torch"],
        default="auto",
        help="auto (the default) compiles the network where it can; torch is the slower reference",
    )


def search_options(options: Namespace) -> dict[str, Any]:
    """A solver's arguments, from `add_search_options` and --device."""
    names = ("beam", "greedy", "plain", "seconds", "table_depth", "backend", "device")
    return {name: getattr(options, name) for name in names}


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
