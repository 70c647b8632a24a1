"""Runs `equisolve puzzle learn` on definitions, and solves uniformly random states with what it made.

Each run replaces its own row of the result file, so the table can be filled over several calls.
"""

import argparse
import math
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from measuring import peak_of_command

from equisolve.puzzles import Solver, load_puzzle, random_states
from equisolve.puzzles.learning.folder import load_solver, save_chain
from equisolve.puzzles.notation.text import state_text
from equisolve.runtime.machine import describe_hardware, peak_memory, reset_peak_memory
from equisolve.storage.files import header, read_json, write_json
from equisolve.storage.folders import WRITERS_WAIT, lock_folder

ROOT = Path(__file__).parents[1]
FORMAT = ("learned-puzzles", 1)
VARIANTS = ("automatic", "one network", "dense")


def learn(source: str, folder: Path, minutes: float, variant: str) -> int:
    """Run the command, and return the most bytes that its processes held together."""
    words = ["puzzle", "learn", f"--puzzle={source}", f"--minutes={minutes}", f"--out={folder}"]
    with tempfile.TemporaryDirectory() as scratch:
        if variant == "one network":
            words.append(f"--chain={save_chain(Path(scratch), load_puzzle(source), []).label}")
        return peak_of_command(words + ["--dense"] * (variant == "dense"))


def measure(source: str, folder: Path, options: argparse.Namespace) -> dict[str, Any]:
    began = time.perf_counter()
    peak = learn(source, folder, options.minutes, options.variant)
    spent, stages, puzzle = time.perf_counter() - began, load_solver(folder).stages, load_puzzle(source)
    reset_peak_memory()
    states = [state_text(puzzle, state) for state in random_states(puzzle, options.count, seed=0)]
    results = list(Solver(puzzle, folder, seconds=options.seconds).solve_many(states, progress=True))
    return {
        "puzzle": Path(source).name,
        "variant": options.variant,
        "minutes": options.minutes,
        "minutes_taken": round(spent / 60, 2),
        "seconds": options.seconds,
        "hardware": describe_hardware(),
        "digits": round(sum(math.log10(int(stage.index)) for stage in stages), 1),
        "stages": [{"moves": " ".join(stage.moves), "method": stage.method} for stage in stages],
        "lengths": [result.moves for result in results],
        "slowest": round(max(result.seconds for result in results), 2),
        "peak_mb": {"learning": peak // 10**6, "solving": peak_memory() // 10**6},
    }


def table(rows: list[dict[str, Any]]) -> str:
    lines = [
        "| Definition | States | Minutes × cores | Chosen | Seconds | Solved | Moves |",
        "|---" * 7 + "|",
    ]
    for row in rows:
        lengths, stages = [length for length in row["lengths"] if length is not None], row["stages"]
        chosen = f"{len(stages)} stages" if stages[1:] else stages[0]["method"]
        cells = [
            f"`{row['puzzle']}`" + f", {row['variant']}" * (row["variant"] != VARIANTS[0]),
            f"10^{row['digits']:.0f}",
            f"{row['minutes_taken']:.1f} × {row['hardware']['threads']}",
            chosen,
            f"{row['seconds']:g}",
            f"{len(lengths)}/{len(row['lengths'])}",
            f"{np.mean(lengths):.1f}" if lengths else "–",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("definitions", nargs="+")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--variant", choices=VARIANTS, default=VARIANTS[0])
    parser.add_argument("--runs", type=Path, help="keep the solvers' folders here")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/learned-puzzles.json")
    options = parser.parse_args()
    for source in options.definitions:
        with tempfile.TemporaryDirectory() as scratch:
            row = measure(
                source, (options.runs or Path(scratch)) / f"{Path(source).name}-{options.variant}", options
            )
        with lock_folder(Path(tempfile.gettempdir(), "equisolve-learned-puzzles"), WRITERS_WAIT):
            rows = read_json(options.out, *FORMAT)["rows"] if options.out.exists() else []
            rows = [*(old for old in rows if any(old[key] != row[key] for key in ("puzzle", "variant"))), row]
            rows.sort(key=lambda row: (row["digits"], row["puzzle"], VARIANTS.index(row["variant"])))
            write_json(options.out, header(*FORMAT) | {"rows": rows})
    print(table(rows))


if __name__ == "__main__":
    main()
