"""The README's plots, from the committed results: length against nodes, and against seconds."""

import argparse
from dataclasses import replace
from pathlib import Path

from equisolve.benchmark import Results
from equisolve.cube.benchmark.plots import DEEPCUBEA_RESULTS, length_against_nodes, length_against_seconds
from equisolve.drawing.figures import save_figure

ROOT = Path(__file__).parents[1]
FILES = ("cube-48-v2", "cube-48-v2-table", "cube-24")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "docs/images/headline.png")
    parser.add_argument(
        "--timed", type=Path, help="the plot against seconds (default: seconds.png beside --out)"
    )
    options = parser.parse_args()
    timed = {
        metric: Results.load(ROOT / f"experiments/results/time-{metric}.json") for metric in ("qtm", "htm")
    }
    if figure := length_against_seconds(timed):
        figure.suptitle("The same cubes, cores and seconds: lower is better")
        save_figure(figure, options.timed or options.out.with_name("seconds.png"))
    parts = [Results.load(ROOT / f"experiments/results/{name}.json") for name in FILES]
    solvers = [
        solver | {"series": f"{solver['series']} ({len(part.rows_of(solver['name'])):,} cubes)"}
        for part in parts
        for solver in part.solvers
        if solver["class"] == "CubeNetwork"
    ]
    merged = replace(parts[0], solvers=solvers, rows=[row for part in parts for row in part.rows])
    if figure := length_against_nodes(merged, "qtm", DEEPCUBEA_RESULTS):
        figure.axes[0].set_title("The DeepCubeA cubes: lower and further left is better")
        save_figure(figure, options.out)


if __name__ == "__main__":
    main()
