"""Puzzles a second on one core: solved exactly with uniqueness checked, and generated."""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from equisolve import sudoku
from equisolve.runtime.machine import describe_hardware
from equisolve.storage.files import header, write_json
from equisolve.sudoku.generation.puzzles import DIFFICULTIES

ROOT = Path(__file__).parents[1]


def measure(name: str, puzzles: np.ndarray, work: Callable[[], object], repeats: int) -> dict[str, Any]:
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    found = sudoku.solve_exactly(puzzles)
    return {
        "name": name,
        "puzzles": len(puzzles),
        "per_second": len(puzzles) / statistics.median(seconds),
        "unique": int(((found.counts == 1) & sudoku.is_solution(puzzles, found.grids)).sum()),
        "clues": np.count_nonzero(puzzles) / len(puzzles),
        "guesses": found.guesses.mean(),
        "by_singles": sudoku.fill_singles(puzzles).all(1).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", help="files of puzzles to solve")
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--generate", type=int, default=1000, metavar="N", help="puzzles of each difficulty")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/sudoku-speed.json")
    options, rows = parser.parse_args(), []
    for path in options.files:  # reading compiles the solver, so no timing includes that
        lines = [result.puzzle for result in sudoku.count_file(path, limit=1) if result.puzzle]
        puzzles = np.array(list(map(sudoku.parse_grid, lines)))
        solve = partial(sudoku.solve_exactly, puzzles, threads=1)
        rows.append(measure(f"solve {path.name}", puzzles, solve, options.repeats))
    for difficulty in DIFFICULTIES:
        generate = partial(sudoku.generate, options.generate, difficulty=difficulty, seed=0, threads=1)
        rows.append(measure(f"generate {difficulty}", generate().puzzles, generate, options.repeats))
    about = {"hardware": describe_hardware(), "repeats": options.repeats, "rows": rows}
    write_json(options.out, header("sudoku-speed", 1) | about)
    print("| Task | Puzzles | A second | Clues | Guesses | Solved by singles |\n" + "|---" * 6 + "|")
    for row in rows:
        print(
            f"| {row['name']} | {row['puzzles']:,} | {round(row['per_second'], -2):,.0f} "
            f"| {row['clues']:.1f} | {row['guesses']:.1f} | {row['by_singles']:.0%} |"
        )


if __name__ == "__main__":
    main()
