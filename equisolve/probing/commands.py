"""`equisolve probe`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from equisolve.cli.options import add_command, network_class

_SETTINGS = {
    "states": (int, "N", "states searched for each feature's strongest (default: 100000)"),
    "min_depth": (int, "D", "the shallowest of those states (default: 10)"),
    "features": (int, "N", "the most features described at each probe point (default: 52)"),
    "cubes": (int, "N", "random 3×3×3s whose solutions are averaged for milestones (default: 32)"),
    "beam": (int, "N", "the width of the searches (default: 256)"),
    "effort": (float, "X", "scales every other sample and search (default: 1)"),
    "seed": (int, "S", "picks all states (default: 0)"),
}


def add_commands(commands: Any) -> None:
    add = add_command(commands, "probe", _probe, "report what a network computes")
    add("--out", required=True, type=Path, metavar="DIR", help="the output folder")
    add("--model", metavar="NAME|PATH", help="a shipped model, model file, run folder or learned solver")
    add("--puzzle", metavar="NAME|FILE", help="the model's puzzle (default: its own, or else the 3×3×3)")
    add("--chain", metavar="NAME|FILE", help="the chain of which the model is a stage")
    add("--stage", type=int, metavar="N", help="the stage of the chain or learned solver to probe")
    add(
        "--scramble",
        action="append",
        metavar="MOVES",
        help="follow the solution of this scramble or colouring; may be repeated (default: a random one)",
    )
    add("--network", metavar="CLASS", help="the class of your own network, as module.Class")
    add(
        "--control",
        metavar="NAME|PATH",
        help="a model without lookahead heads (default: a shipped one, if any)",
    )
    add("--points", nargs="+", metavar="NAME", help="the probe points to study (default: all)")
    for name, (kind, metavar, text) in _SETTINGS.items():
        add(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=text)
    add("--device", default="cpu", help="cpu (the default), cuda, cuda:N or auto")
    add("--wandb.mode", dest="mode", choices=["offline", "online", "disabled"], help="default: offline")


def _probe(options: Namespace) -> int:
    """Explain a network's policy by a small program, look for its plan, describe its features, and follow a
    solution. It takes any permutation puzzle or stage, and writes report.json and index.html.
    """
    from equisolve.probing import ProbeSettings, Subject, probe, write_report
    from equisolve.probing.reports.folder import claim_report_folder
    from equisolve.storage.tracking import WandbSettings

    given = {name: value for name in _SETTINGS if (value := vars(options)[name]) is not None}
    settings = ProbeSettings(**given)
    chosen = {name: vars(options)[name] for name in ("puzzle", "chain", "stage", "points", "device")}
    subject = Subject(options.model, network=network_class(options), **chosen)
    control = None
    if options.control:
        control = Subject(options.control, puzzle=subject.puzzle, device=options.device)
    with claim_report_folder(options.out):  # before the work, so that a wrong folder costs nothing
        report = probe(subject, settings, scrambles=options.scramble, control=control, progress=True)
    print(write_report(report, options.out, wandb=WandbSettings(mode=options.mode)))
    return 0
