"""A report's folder: its data, its pictures, the page that holds both, and their copies in wandb."""

import base64
import json
import secrets
from importlib.resources import files
from pathlib import Path
from string import Template

from equisolve.cube.drawing import FACE_COLOURS
from equisolve.cube.geometry import FACES, NET
from equisolve.cube.probing.plots import plots
from equisolve.cube.probing.report import Report
from equisolve.cube.probing.tables import tables
from equisolve.cube.structure import NAMES, PIECES
from equisolve.drawing.figures import save_figure
from equisolve.runtime.paths import PathLike
from equisolve.storage.files import write_atomically
from equisolve.storage.tracking import WandbSettings, log_report, start_wandb

DATA, PAGE = "report.json", "index.html"


def write_report(report: Report, out: PathLike, *, wandb: WandbSettings | None = None) -> Path:
    """Write a report to a folder, as report.json, PNG figures and a self-contained index.html.

    The JSON is written first, so that a later failure does not lose the data.

    Args:
        report: The result of `probe`.
        out: The output folder.
        wandb: If given, the tables and figures are also logged to Weights & Biases with these settings.

    Returns:
        The path of index.html.
    """
    out, images = Path(out), {}
    report.save(out / DATA)
    for name, figure in plots(report).items():
        images[name] = out / f"{name}.png"
        save_figure(figure, images[name])
    write_atomically(out / PAGE, _page(report, images))
    if wandb and (run := start_wandb(wandb, out, secrets.token_hex(6), report.about)):
        with run:
            named = {f"tables/{name}": rows for name, rows in tables(report).items()}
            log_report(run, named, {f"images/{name}": path for name, path in images.items()})
    return out / PAGE


def _page(report: Report, images: dict[str, Path]) -> str:
    data = {
        "about": report.about,
        "features": report.features,
        "tables": tables(report),
        "images": {name: base64.b64encode(path.read_bytes()).decode() for name, path in images.items()},
        "net": [NET[face] for face in FACES],
        "colours": FACE_COLOURS,
        "slots": dict(zip(NAMES, PIECES, strict=True)),
    }
    page, style, script = (
        (files(__package__) / "page" / name).read_text("utf-8") for name in (PAGE, "style.css", "script.js")
    )
    # With no "<" left in it, a model's name cannot end the element that holds the data.
    return Template(page).substitute(
        style=style, script=script, data=json.dumps(data).replace("<", "\\u003c")
    )
