"""`equisolve puzzle learn`."""

import json
import re
from argparse import Namespace
from pathlib import Path
from typing import Any

from equisolve.cli.options import add_command, add_worker_options, import_quickly
from equisolve.errors import InputError
from equisolve.puzzles.commands.shared import add_puzzle_option


def add_parser(commands: Any) -> None:
    add = add_command(
        commands, "learn", run, "choose stages for any puzzle, and train a solver", overrides=[]
    )
    add_puzzle_option(add, required=False)
    add("--minutes", type=float, default=5, metavar="M", help="the time budget (default: 5)")
    add("--out", type=Path, metavar="DIR", help="the solver's folder (default: runs/ and the puzzle's name)")
    add("--chain", metavar="NAME|FILE", help="train this chain, and do not choose one")
    add("--dense", action="store_true", help="share no weights over symmetries, for comparison")
    add("--json", action="store_true", help="print the solver's record as JSON")
    add_worker_options(add, "stages")
    add("--merge", nargs="+", default=(), metavar="DIR", help="take the models that shards have trained")


def run(options: Namespace) -> int:
    """Learn a solver from a puzzle's moves alone. Run it again on the same folder to resume, to train for
    longer, or to train an edited chain.yaml. Options of `equisolve train`, such as --trainer.devices 2 or
    --wandb.mode online, go to every stage's training.

    Exit status: 0 if it solves its trial states or is a shard, 1 if not, 2 after an error.
    """
    if (source := options.puzzle or options.chain or options.out) is None:
        raise InputError("name the puzzle with --puzzle, or an earlier run's folder with --out")
    import_quickly("equisolve.puzzles.learning.start")
    from equisolve.puzzles import learn
    from equisolve.puzzles.learning.folder import as_document
    from equisolve.puzzles.learning.report import solver_text

    name = str(source).removeprefix(f"{Path(str(source).partition(':')[0]).parent}/")
    out = options.out or Path("runs", re.sub(r"[^\w.-]+", "-", name))
    given = {key: getattr(options, key) for key in ("minutes", "chain", "dense", "shard", "merge")}
    solver = learn(options.puzzle, out=out, settings=options.overrides, progress=True, **given)
    print(json.dumps({"folder": str(out), **as_document(solver)}) if options.json else solver_text(solver))
    return int(solver.solved != 1 and not options.shard)
