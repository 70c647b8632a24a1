"""Draw the pictures and print the tables of a report of `equisolve probe`, for the results page."""

import argparse
from pathlib import Path

from equisolve.drawing.figures import save_figure
from equisolve.probing import Report
from equisolve.probing.plots import plots
from equisolve.probing.tables import tables

ROOT = Path(__file__).parents[2]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--report", type=Path, default=ROOT / "experiments/results/probe-cube-48.json")
parser.add_argument("--images", type=Path, default=ROOT / "docs/images")
options = parser.parse_args()

report = Report.load(options.report)
for name, figure in plots(report).items():
    save_figure(figure, options.images / f"probe-{name}.png")
for name in ("kept", "milestones", "layers"):
    rows = tables(report)[name]
    print("|", " | ".join(rows[0]), "|\n" + "|---" * len(rows[0]) + "|")
    for row in rows:
        cells = (
            f"{v:z.{3 if key in ('loss', 'solve rate') else 2}f}" if isinstance(v, float) else str(v)
            for key, v in row.items()
        )
        print("|", " | ".join(cells).replace("None", "–"), "|")
    print()
