"""`equisolve export`."""

from argparse import Namespace
from typing import Any

from equisolve.cli.options import add_command


def add_parser(commands: Any) -> None:
    add = add_command(commands, "export", run, "write a checkpoint's network as a model file")
    add("checkpoint", metavar="CHECKPOINT", help="a .ckpt file, or a run folder")
    add("--out", required=True, metavar="F", help="the model file to write")


def run(options: Namespace) -> int:
    from equisolve.training import export_checkpoint

    export_checkpoint(options.checkpoint, options.out)
    print(options.out)
    return 0
