"""A study's files, and their copies in wandb."""

import secrets
from dataclasses import replace
from pathlib import Path

from equisolve.benchmark.results import flattened
from equisolve.drawing.figures import save_figures
from equisolve.storage.files import write_atomically
from equisolve.storage.tracking import WandbSettings, log_report, start_wandb
from equisolve.study.results import StudyResults


def write_report(results: StudyResults, out: Path, settings: WandbSettings) -> None:
    """Write the results, the table and the plots. The JSON comes first, so a later failure loses nothing."""
    results.save(out / "study.json")
    write_atomically(out / "table.md", results.table() + "\n")
    images = save_figures(results.plots(), out)
    if run := start_wandb(replace(settings, job_type="report"), out, secrets.token_hex(6), results.config):
        with run:
            log_report(run, {"summary": results.summary(), "cases": flattened(list(results.rows()))}, images)
