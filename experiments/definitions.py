"""Solves uniformly random states of puzzle definitions, untrained or after `equisolve puzzle learn`.

Each run replaces its own entry in the result file, so the table can be filled over several calls.
"""

import argparse
import math
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from measuring import peak_of_command

from equisolve.cayley import Puzzle
from equisolve.cayley.cancelling import cancelling_automaton
from equisolve.puzzles import Solver, describe, load_puzzle, random_states
from equisolve.runtime.machine import describe_hardware, peak_memory, reset_peak_memory
from equisolve.storage.files import header, read_json, write_json
from equisolve.storage.folders import WRITERS_WAIT, lock_folder

ROOT = Path(__file__).parents[1]
FORMAT = ("definitions", 1)


def counting_bound(puzzle: Puzzle, states: int) -> float:
    """The mean distance if every sequence that does not cancel reached a new state. No solver can beat it."""
    automaton, endings = cancelling_automaton(puzzle.moves).tolist(), Counter({0: len(puzzle.goals)})
    total, left = 0, states
    while (left := left - endings.total()) > 0:
        total, before, endings = total + left, endings, Counter[int]()
        for context, count in before.items():
            for following in automaton[context]:
                endings[following] += count * (following >= 0)
        del endings[-1]
    return total / states


def measure(source: str, puzzle: Puzzle, options: argparse.Namespace, folder: Path) -> dict[str, Any]:
    began, peak = time.perf_counter(), 0
    if options.minutes:
        peak = peak_of_command(
            ["puzzle", "learn", f"--puzzle={source}", f"--minutes={options.minutes}", f"--out={folder}"]
        )
    minutes = round((time.perf_counter() - began) / 60, 1)
    reset_peak_memory()
    solver = Solver(puzzle, folder if options.minutes else None, seconds=options.seconds)
    if options.states:
        results = list(solver.solve_file(options.states, progress=True))
    else:
        results = list(solver.solve_many(random_states(puzzle, options.count, seed=0), progress=True))
    return {
        "minutes": minutes,
        "seconds": options.seconds,
        "hardware": describe_hardware(),
        "lengths": [result.moves for result in results],
        "methods": Counter(result.method or "unsolved" for result in results),
        "slowest": round(max(result.seconds for result in results), 2),
        "peak_mb": max(peak, peak_memory()) // 10**6,
    }


def _cells(run: dict[str, Any] | None) -> list[str]:
    if run is None:
        return ["", ""]
    lengths = [length for length in run["lengths"] if length is not None]
    mean = f"{np.mean(lengths):.1f}" if lengths else "–"
    failures = f" ({len(lengths)} of {len(run['lengths'])} solved)" if None in run["lengths"] else ""
    return [mean + failures, max(run["methods"], key=run["methods"].get)]


def table(rows: list[dict[str, Any]]) -> str:
    lines = [
        "| Definition | States | Bound | Untrained | Mostly by | Learned | Then by | Minutes × cores |",
        "|---" * 8 + "|",
    ]
    for row in rows:
        learned = row.get("learned")
        cells = [f"`{row['puzzle']}`", f"10^{row['digits']:.0f}", f"{row['bound']:.1f}"]
        cells += [*_cells(row.get("untrained")), *_cells(learned)]
        cells.append(f"{learned['minutes']:.1f} × {learned['hardware']['threads']}" if learned else "")
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("definitions", nargs="+")
    parser.add_argument("--minutes", type=float, default=0, help="of learning; by default there is none")
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--count", type=int, default=4)
    parser.add_argument("--states", type=Path, help="a file of states, in place of random ones")
    parser.add_argument("--runs", type=Path, help="keep the solvers' folders here")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/definitions.json")
    options = parser.parse_args()
    for source in options.definitions:
        puzzle, path = load_puzzle(source), Path(source)
        name = path.parent.name if path.name == "puzzle_info.json" else path.name
        with tempfile.TemporaryDirectory() as scratch:
            run = measure(source, puzzle, options, (options.runs or Path(scratch)) / name)
        states = (info := describe(puzzle)).states
        assert states, info.notes
        row = {
            "puzzle": name,
            "digits": round(math.log10(states), 1),
            "bound": round(counting_bound(puzzle, states), 2),
        }
        with lock_folder(Path(tempfile.gettempdir(), "equisolve-definitions"), WRITERS_WAIT):
            known = read_json(options.out, *FORMAT)["rows"] if options.out.exists() else []
            by_name = {old["puzzle"]: old for old in known}
            by_name[name] = by_name.get(name, {}) | row | {"learned" if options.minutes else "untrained": run}
            rows = sorted(by_name.values(), key=lambda row: (row["digits"], row["puzzle"]))
            write_json(options.out, header(*FORMAT) | {"rows": rows})
    print(table(rows))


if __name__ == "__main__":
    main()
