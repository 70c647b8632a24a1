"""Run the Block Sudoku benchmark, and keep its results without the moves, which would take 20 MB."""

import argparse
from dataclasses import replace
from pathlib import Path

from equisolve.benchmark import Results, run_config

ROOT = Path(__file__).parents[1]
PUBLISHED = {"random": 1, "network": "3 (DQN)", "tree-3": 32, "tree-5": 68, "tree-10": 151, "tree-all": 330}


def table(results: Results) -> str:
    lines = [
        "| Player | Mean score | Median | Capped | ms a round | The post (published) |",
        "|---" * 6 + "|",
    ]
    for line in results.summary():
        digits, margin = int(line["score"] < 100), (line["score_high"] or line["score"]) - line["score"]
        cells = [
            f"`{line['solver']}`",
            f"{line['score']:,.{digits}f} ± {margin:,.{digits}f}",
            f"{line['score_median']:,.0f}",
            round(line["capped"] * line["cases"]),
            f"{line['ms a round']:.2f}",
            PUBLISHED.get(line["solver"], ""),
        ]
        lines.append(f"| {' | '.join(map(str, cells))} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default=ROOT / "configs/benchmark/blocks/blocks.yaml")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/blocks.json")
    options = parser.parse_args()
    results = run_config(options.config)
    replace(results, rows=[row | {"solution": None} for row in results.rows]).save(options.out)
    print(table(results))


if __name__ == "__main__":
    main()
