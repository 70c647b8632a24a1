"""A benchmark's files, and their copies in wandb."""

import json
import secrets
from pathlib import Path

from equisolve.benchmark.protocols import CaseSet
from equisolve.benchmark.results import Results, Row, shares_table
from equisolve.drawing.figures import save_figure
from equisolve.storage.files import write_atomically
from equisolve.storage.tracking import WandbSettings, start_wandb, wandb_table


def write_report(results: Results, test_set: CaseSet, out: Path, settings: WandbSettings) -> None:
    """Write the results, tables and plots. The JSON comes first, so a later failure loses nothing."""
    results.save(out / "results.json")
    write_atomically(out / "table.md", results.table() + "\n")
    tables = test_set.tables(results) if callable(getattr(test_set, "tables", None)) else {}
    for name, rows in tables.items():
        write_atomically(out / f"{name}.md", shares_table(rows) + "\n")
    figures = test_set.plots(results)
    for name, figure in figures.items():
        save_figure(figure, out / f"{name}.png")

    config = results.config | {"hardware": results.hardware}
    if run := start_wandb(settings, out, secrets.token_hex(6), config):
        import wandb

        with run:
            summary = results.summary()
            run.log(
                {
                    "summary": wandb_table(
                        [line | {"failures": json.dumps(line["failures"])} for line in summary]
                    ),
                    "cases": wandb_table(_flat(results.rows)),
                    **{name: wandb_table(rows) for name, rows in tables.items()},
                    **{name: wandb.Image(str(out / f"{name}.png")) for name in figures},
                }
            )
            for line in summary:
                run.summary.update(
                    {f"{line['solver']}/{k}": v for k, v in line.items() if isinstance(v, int | float)}
                )


def _flat(rows: list[Row]) -> list[Row]:
    """A column has one type, so a fact or a metric whose name is taken gets a prefix."""
    flat = [{key: value for key, value in row.items() if key not in ("facts", "metrics")} for row in rows]
    for group in ("metrics", "facts"):
        taken = {key for line in flat for key in line}
        for line, row in zip(flat, rows, strict=True):
            line |= {f"{group}/{key}" if key in taken else key: value for key, value in row[group].items()}
    return flat
