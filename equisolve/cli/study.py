"""`equisolve study`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from equisolve.cli.benchmark import add_shared_options
from equisolve.cli.train import TRY_AGAIN


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "study",
        help="train variants over several seeds, and compare them",
        description="Train each variant of a config with each seed, benchmark every model on the same cases, "
        "and write paired differences and plots. The same command continues an interrupted study.",
        epilog=f"Exit status: 0 when done, 1 if a trial failed or is unfinished, 2 for bad input, "
        f"{TRY_AGAIN} "
        "when a signal stopped a training run.",
    )
    add_shared_options(parser, "study")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--trial", type=int, metavar="N", help="run only this trial, as a SLURM array's task or a sweep does")
    add("--list", action="store_true", help="print each trial's number and name, and run nothing")
    add("--sweep", action="store_true", help="print the config of a wandb sweep over the trials")
    add("--report", action="store_true", help="report on the finished trials, and run nothing")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    if options.list or options.sweep:
        _describe(options)
        return 0
    from equisolve.runtime.machine import keep_freed_memory
    from equisolve.study import run_study
    from equisolve.training import Interrupted

    keep_freed_memory()
    names = ("out", "trial", "data", "limit", "device")
    try:
        results = run_study(
            options.config,
            report_only=options.report,
            wandb_mode=options.mode,
            **{name: getattr(options, name) for name in names},
        )
    except Interrupted:
        print("stopped, with a checkpoint saved; the same command continues the study", file=sys.stderr)
        return TRY_AGAIN
    if results is None:
        return 0
    print(results.table())
    for name, reason in results.missing.items():
        print(f"left out: {name}: {reason}", file=sys.stderr)
    return int(bool(results.missing))


def _describe(options: Namespace) -> None:
    import yaml

    from equisolve.study.plan import Plan

    plan = Plan(Path(options.config))
    if options.list:
        print(*(f"{number}\t{trial.name}" for number, trial in enumerate(plan.trials)), sep="\n")
        return
    given = {"data": options.data, "limit": options.limit, "device": options.device}
    more = [f"--{name}={value}" for name, value in given.items() if value is not None]
    print(yaml.safe_dump(plan.sweep(plan.output_folder(options.out), more), sort_keys=False), end="")
