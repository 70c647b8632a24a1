"""A report's folder: its data, its pictures, its page, and their copies in wandb."""

import json
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from string import Template

from equisolve.drawing.figures import save_figures
from equisolve.probing.reports.plots import plots
from equisolve.probing.reports.report import Report
from equisolve.probing.reports.tables import tables
from equisolve.runtime.paths import PathLike
from equisolve.storage.files import write_atomically
from equisolve.storage.folders import claim_folder
from equisolve.storage.tracking import WandbSettings, log_artifact, log_report, start_wandb

DATA, PAGE = "report.json", "index.html"
_SCRIPTS = ("drawing.js", "charts.js", "features.js", "solution.js", "findings.js", "script.js")
_PICTURES = ("program", "plan", "features", "stages", "probes", "energy")  # of this release or an earlier one


def write_report(report: Report, out: PathLike, *, wandb: WandbSettings | None = None) -> Path:
    """Write a report to the folder ``out``, as report.json, PNG figures and a self-contained index.html.

    The JSON is written first, so that a later failure does not lose the data.

    Args:
        wandb: If given, the tables and figures are also logged to Weights & Biases with these settings,
            and so is an artifact that holds the whole folder with the tables.

    Returns:
        The path of index.html.
    """
    out = Path(out)
    with claim_report_folder(out):
        report.save(out / DATA)
        images = save_figures(plots(report), out)
        for name in set(_PICTURES) - images.keys():  # they would pass for this report's
            (out / f"{name}.png").unlink(missing_ok=True)
        write_atomically(out / PAGE, _page(report))
    if wandb and (run := start_wandb(wandb, out, None, report.about)):
        with run:
            named = {f"tables/{name}": rows for name, rows in tables(report).items()}
            log_artifact(run, "probe-report", "report", [out / PAGE, out / DATA, *images.values()], named)
            log_report(run, named, {f"images/{name}": path for name, path in images.items()})
    return out / PAGE


def claim_report_folder(out: Path) -> ExitStack:
    return claim_folder(out, DATA, [PAGE, "*.png"])


def _page(report: Report) -> str:
    def read(name: str) -> str:
        return (files(__package__) / "page" / name).read_text("utf-8")

    data = json.dumps(vars(report) | {"tables": tables(report)}, separators=(",", ":"))
    data = data.replace("<", "\\u003c")  # so that a model's name cannot end the element that holds it
    script = "\n".join(map(read, _SCRIPTS))
    return Template(read(PAGE)).substitute(style=read("style.css"), script=script, data=data)
