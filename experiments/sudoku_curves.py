"""The share of each set that the Sudoku network solves with no guess, against steps and multiply-adds.

It reuses the answers that `summaries.py cover` has left in runs/.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from equisolve.benchmark import run_config
from equisolve.benchmark.config import read_test_set
from equisolve.drawing.figures import save_figure, titled_panels
from equisolve.storage.files import header, write_json
from equisolve.sudoku.board.boards import Board
from equisolve.sudoku.exact.partial import open_graph, start
from equisolve.sudoku.networks.base import load_network

ROOT = Path(__file__).parents[1]
BUDGETS = {"steps": 2 ** np.arange(2, 14), "multiply-adds": 10 ** np.arange(7, 12.1, 0.25)}
PUBLISHED = {"steps": [(400, 0.9629), (10_000, 0.999)], "multiply-adds": [(950e9, 0.9916)]}  # docs/results.md


def multiply_adds(network: Any, board: Board) -> int:
    """Those of one step. Each weight serves once for each open candidate, or for each open constraint."""
    links = open_graph(board.shape._links, start(board.shape._links, board.options)[0]).links
    weights = sum(layer.weight.numel() for layer in network.children() if hasattr(layer, "weight"))
    pooled = network.from_candidates.weight.numel() + network.from_totals.weight.numel()
    return (len(links.starts) - 1) * (weights - pooled) + (len(links.item_starts) - 1) * pooled


def curves(config: Path, data: Path | None, limit: int | None) -> dict[str, Any]:
    results, network = run_config(config, data=data, limit=limit), load_network(None)
    test_set: Any = read_test_set(results.config["test_set"], str(config), data)
    boards = {case.id: test_set.domain.read(case.problem) for case in test_set.cases()}
    rows = results.rows_of("network, no guess")
    steps = np.array([row["nodes"] if row["status"] == "solved" else np.inf for row in rows])
    costs = np.array([multiply_adds(network, boards[row["case"]]) for row in rows])
    spent = {"steps": steps, "multiply-adds": steps * costs}
    solved = {unit: (spent[unit] <= budgets[:, None]).sum(1).tolist() for unit, budgets in BUDGETS.items()}
    return {"count": len(rows), "multiply-adds a step": round(costs.mean()), "solved": solved}


def table(sets: dict[str, Any]) -> str:
    shown = (64, 512, 2048, 8192)
    titles = " | ".join(f"{steps:,} steps" for steps in shown)
    lines = [f"| Solved with no guess | {titles} | Multiply-adds a step |", "|---" * 6 + "|"]
    for name, found in sets.items():
        solved = dict(zip(BUDGETS["steps"].tolist(), found["solved"]["steps"], strict=True))
        shares = " | ".join(f"{solved[steps] / found['count']:.1%}" for steps in shown)
        lines.append(
            f"| {name} ({found['count']:,}) | {shares} | {found['multiply-adds a step'] / 1e6:.1f}M |"
        )
    return "\n".join(lines)


def plot(sets: dict[str, Any], path: Path) -> None:
    figure, panels = titled_panels([f"Against {unit}" for unit in BUDGETS], across=2, width=5.2, height=3.8)
    for axes, (unit, budgets) in zip(panels, BUDGETS.items(), strict=True):
        for name, found in sets.items():
            tried = budgets <= BUDGETS["steps"][-1] * (
                1 if unit == "steps" else found["multiply-adds a step"]
            )
            axes.plot(budgets[tried], np.array(found["solved"][unit])[tried] / found["count"], label=name)
        axes.set(xscale="log", xlabel=f"{unit} a puzzle", ylabel="share solved with no guess", ylim=(0, 1.04))
        axes.plot(*zip(*PUBLISHED[unit], strict=True), "k*", label="published, on\nSudoku-Extreme")
        axes.grid(alpha=0.25)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    save_figure(figure, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the folder with the public sets")
    parser.add_argument("--limit", type=int, help="the most cases of each set")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/sudoku-curves.json")
    parser.add_argument("--image", type=Path, default=ROOT / "docs/images/sudoku-curves.png")
    options = parser.parse_args()
    configs = sorted((ROOT / "configs/benchmark/cover").glob("*.yaml"))
    sets = {path.stem.removeprefix("cover-"): curves(path, options.data, options.limit) for path in configs}
    budgets = {unit: amounts.round().tolist() for unit, amounts in BUDGETS.items()}
    write_json(options.out, header("sudoku-curves", 1) | {"budgets": budgets, "sets": sets})
    plot(sets, options.image)
    print(table(sets))


if __name__ == "__main__":
    main()
