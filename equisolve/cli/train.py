"""`equisolve train`."""

import sys
from argparse import Namespace
from typing import Any

from equisolve.cli.options import add_command, import_quickly

TRY_AGAIN = 75  # EX_TEMPFAIL: tells a batch script to requeue


def add_parser(commands: Any) -> None:
    epilog = f"Exit status: 0 when finished, 2 after an error, {TRY_AGAIN} when a signal stopped the run."
    add = add_command(commands, "train", run, "train a network from a config", epilog, overrides=[])
    add(
        "--config",
        "-c",
        action="append",
        default=[],
        metavar="F",
        help="a YAML config; a later one overrides",
    )
    add(
        "--resume",
        nargs="?",
        const="",
        metavar="RUN",
        help="continue the run in this folder; with --config, start it if it is not there",
    )


def run(options: Namespace) -> int:
    """Train a network, and leave model.safetensors in the run folder. Any setting of the config can be
    overridden, as in --trainer.devices 2, --trainer.default_root_dir RUN or --wandb.mode online.
    --print_config lists them all.
    """
    import_quickly("equisolve.training.launcher")
    from equisolve.training import Interrupted, train

    arguments = [*(f"--config={path}" for path in options.config), *options.overrides]
    if options.resume is not None:
        arguments.append(f"--resume={options.resume}")
    try:
        model = train(arguments)
    except Interrupted as stop:
        print(stop, file=sys.stderr)
        return TRY_AGAIN
    if model:
        print(model)
    return 0
