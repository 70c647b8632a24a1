"""How hard the puzzles of `sudoku.harden` are, beside the forum's hardest."""

import argparse
import time
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from equisolve import sudoku
from equisolve.runtime.machine import describe_hardware
from equisolve.runtime.progress import progress_bar
from equisolve.storage.files import header, write_json
from equisolve.sudoku.benchmark import PlainSearch, PublicSudokus

ROOT = Path(__file__).parents[1]
VIEWS = 8


def guesses(puzzles: np.ndarray) -> dict[str, float]:
    """Means over random symmetries, which `harden` has not seen."""
    copies = np.tile(puzzles, (VIEWS, 1))
    copies = sudoku.random_symmetries(len(copies), np.random.default_rng(0)).apply(copies)
    plain = PlainSearch()
    return {
        "count": len(puzzles),
        "exact": float(sudoku.solve_exactly(copies).guesses.mean()),
        "plain": fmean(plain.solve(sudoku.to_line(copy)).effort["guesses"] for copy in copies),
    }


def table(rows: list[dict[str, Any]]) -> str:
    lines = ["| Mean guesses | Exact solver | Plain search | Seconds to make one |", "|---" * 4 + "|"]
    for row in rows:
        seconds = f"{row['seconds']:.1f}" if "seconds" in row else ""
        lines.append(
            f"| {row['name']} ({row['count']}) | {row['exact']:.0f} | {row['plain']:.0f} | {seconds} |"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=16, help="how many puzzles to harden")
    parser.add_argument("--swaps", type=int, nargs="+", default=[100_000, 2_000_000])
    parser.add_argument("--data", help="the folder with the public sets")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/sudoku-hardening.json")
    options = parser.parse_args()
    forum = PublicSudokus("forum_hardest_1905_every50", options.data)
    listed = np.array([forum.domain.read(case.problem).numbers for case in forum.cases()[::10]])
    rows = [{"name": "The forum's hardest", **guesses(listed)}]
    puzzles = sudoku.generate(options.count, difficulty="hard", seed=0).puzzles
    sudoku.harden(puzzles[:1], 1)  # compiles
    with progress_bar("hardening", len(options.swaps)) as bar:
        for swaps in options.swaps:
            began = time.process_time()
            hardened = sudoku.harden(puzzles, swaps).puzzles
            seconds = (time.process_time() - began) / options.count
            rows.append({"name": f"{swaps:,} swaps", "seconds": seconds, **guesses(hardened)})
            bar.update()
    write_json(options.out, header("sudoku-hardening", 1) | {"hardware": describe_hardware(), "rows": rows})
    print(table(rows))


if __name__ == "__main__":
    main()
