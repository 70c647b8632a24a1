"""Times `equisolve puzzle info` on definitions, start-up included, and checks each order against sympy's."""

import argparse
import json
import multiprocessing
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from sympy.combinatorics import Permutation, PermutationGroup

from equisolve.puzzles import load_puzzle
from equisolve.puzzles.definitions.named import choices
from equisolve.runtime.machine import describe_hardware
from equisolve.runtime.progress import progress_bar
from equisolve.storage.files import header, write_json

ROOT = Path(__file__).parents[1]


def sympy_order(moves: list[list[int]]) -> int:
    return int(PermutationGroup(list(map(Permutation, moves))).order())


def measure(source: str, patience: float) -> dict[str, Any]:
    began = time.perf_counter()
    command = [sys.executable, "-m", "equisolve", "puzzle", "info", "--json", "--puzzle", source]
    info = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    seconds, agrees = time.perf_counter() - began, None
    if info["order"]:
        puzzle = load_puzzle(source)
        moves = [move for i, move in enumerate(puzzle.moves.tolist()) if i <= puzzle.inverse_moves[i]]
        with multiprocessing.Pool(1) as pool:
            (job := pool.apply_async(sympy_order, [moves])).wait(patience)
            agrees = str(job.get()) == info["order"] if job.ready() else None
    file, _, choice = source.partition(":")
    figures = {key: info[key] for key in ("positions", "symmetries", "same_as")}
    return {"puzzle": choice or Path(file).name, **figures, "sympy": agrees, "seconds": round(seconds, 2)}


def summary(rows: list[dict[str, Any]]) -> str:
    small = [row["seconds"] for row in rows if row["positions"] <= 600]
    checked = [row["sympy"] for row in rows if row["sympy"] is not None]
    return (
        f"It takes at most {max(small):.1f} s on the {len(small)} of up to 600 positions, and at most "
        f"{max(row['seconds'] for row in rows):.1f} s on all {len(rows)}. "
        f"The order agrees with sympy's on {sum(checked)} of the {len(checked)} that sympy finishes"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("definitions", nargs="+")
    parser.add_argument("--patience", type=float, default=15, help="seconds that sympy gets for each")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/puzzle-info.json")
    options = parser.parse_args()
    sources, rows = [s for file in options.definitions for s in choices(file).values() or [file]], []
    with progress_bar("describing", len(sources), show=True) as bar:
        for source in sources:
            rows.append(measure(source, options.patience))
            bar.update()
    about = {"hardware": describe_hardware(), "patience": options.patience, "rows": rows}
    write_json(options.out, header("puzzle-info", 1) | about)
    print(summary(rows))


if __name__ == "__main__":
    main()
