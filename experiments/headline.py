"""The README's plot: the committed results on the DeepCubeA cubes, beside the published ones."""

import argparse
from dataclasses import replace
from pathlib import Path

from equisolve.benchmark import Results
from equisolve.benchmark.cube_plots import DEEPCUBEA_RESULTS, length_against_nodes
from equisolve.io.figures import save_figure

ROOT = Path(__file__).parents[1]
FILES = ("cube-48", "cube-48-wide", "cube-24")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "docs/images/headline.png")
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
        save_figure(figure, parser.parse_args().out)


if __name__ == "__main__":
    main()
