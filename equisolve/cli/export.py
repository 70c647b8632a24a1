"""`equisolve export`."""

from argparse import Namespace
from typing import Any


def add_parser(commands: Any) -> None:
    summary = "write a checkpoint's network as a model file"
    parser = commands.add_parser("export", help=summary, description=summary)
    parser.add_argument("checkpoint", metavar="CHECKPOINT", help="a .ckpt file, or a run folder")
    parser.add_argument("--out", required=True, metavar="F", help="the model file to write")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    from equisolve.training import export_checkpoint

    export_checkpoint(options.checkpoint, options.out)
    print(options.out)
    return 0
