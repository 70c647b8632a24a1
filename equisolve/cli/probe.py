"""`equisolve probe`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

_SETTINGS = {
    "states": (int, "N", "states searched for each feature's strongest (default: 200000)"),
    "min_depth": (int, "D", "the shallowest of those states (default: 10)"),
    "features": (int, "N", "the most features described at each probe point (default: 52)"),
    "cubes": (int, "N", "random cubes whose solutions are followed (default: 32)"),
    "beam": (int, "N", "the width of the search that solves them (default: 256)"),
    "effort": (float, "X", "scales every other sample and search (default: 1)"),
    "seed": (int, "S", "picks all states (default: 0)"),
}


def add_parser(commands: Any) -> None:
    parser = commands.add_parser(
        "probe",
        help="report what a cube network's neurons do",
        description="Describe a cube network's features and solutions, in report.json and index.html.",
    )
    add = parser.add_argument
    add("--out", required=True, type=Path, metavar="DIR", help="the output folder")
    add("--model", metavar="NAME|PATH", help="a shipped model, a model file or a run folder")
    add("--network", metavar="CLASS", help="the class of your own network, as module.Class")
    add("--points", nargs="+", metavar="NAME", help="the probe points to study (default: all)")
    for name, (kind, metavar, text) in _SETTINGS.items():
        add(f"--{name.replace('_', '-')}", type=kind, metavar=metavar, help=text)
    add("--device", default="cpu", help="cpu (the default), cuda, cuda:N or auto")
    add("--wandb.mode", dest="mode", choices=["offline", "online", "disabled"], help="default: offline")
    parser.set_defaults(run=run)


def run(options: Namespace) -> int:
    from equisolve.io.classes import import_class
    from equisolve.io.folders import lock_folder
    from equisolve.io.machine import keep_freed_memory
    from equisolve.io.tracking import WandbSettings
    from equisolve.probing import ProbeSettings, Subject, probe, write_report

    keep_freed_memory()
    settings = ProbeSettings(
        **{name: value for name in _SETTINGS if (value := vars(options)[name]) is not None}
    )
    network = import_class(options.network) if options.network else None
    subject = Subject(options.model, points=options.points, device=options.device, network=network)
    with lock_folder(options.out):  # before the work, so that a folder that cannot be written costs nothing
        report = probe(subject, settings, progress=True)
        print(write_report(report, options.out, wandb=WandbSettings(mode=options.mode)))
    return 0
