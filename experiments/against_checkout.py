"""This checkout against another one of equisolve: search speed, solution length, start-up time and memory.

Each runs in a process of its own, with its own cache, and they take turns on the same random cubes.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from equisolve.benchmark import ExternalSolver, RandomCubes
from equisolve.runtime.machine import describe_hardware
from equisolve.runtime.progress import progress_bar
from equisolve.storage.files import header, write_json

ROOT = Path(__file__).parents[1]
SCRAMBLES = {"2 moves": "R U", "20 moves": "D2 F' L U2 B R' D F2 L' U B2 R F' D' L2 B U' R2 F D"}
SERVER = """
import os, sys
os.environ["EQUISOLVE_CACHE"] = sys.argv[1]
from equisolve import cube
from equisolve.io.machine import keep_freed_memory
keep_freed_memory()
solver = cube.Solver("cube-48", beam=int(sys.argv[2]))
solver.solve(sys.argv[3])
print("ready", flush=True)
for line in sys.stdin:
    result = solver.solve(line.strip())
    print(result.solution, "//", result.nodes, flush=True)
"""


def command(checkout: Path, cache: Path, scramble: str) -> tuple[float, float]:
    """The seconds and the peak megabytes of one `equisolve cube solve`."""
    words, began = [sys.executable, "-m", "equisolve", "cube", "solve", scramble], time.perf_counter()
    environment = os.environ | {"EQUISOLVE_CACHE": str(cache)}
    with subprocess.Popen(words, cwd=checkout, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"error: equisolve cube solve failed in {checkout}")
    return time.perf_counter() - began, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def starts(places: dict[str, tuple[Path, Path]], repeats: int) -> dict[str, dict[str, Any]]:
    """The first run finds an empty cache. The others are medians."""
    found = {name: {"empty cache": command(*place, SCRAMBLES["20 moves"])} for name, place in places.items()}
    for label, scramble in SCRAMBLES.items():
        rounds = [[command(*place, scramble) for place in places.values()] for _ in range(repeats)]
        for name, runs in zip(places, zip(*rounds, strict=True), strict=True):
            found[name][label] = tuple(map(statistics.median, zip(*runs, strict=True)))
    return found


def searches(places: dict[str, tuple[Path, Path]], count: int, beam: int) -> dict[str, list[dict[str, Any]]]:
    cubes, rows = RandomCubes(count, seed=2026), {name: [] for name in places}
    with ExitStack() as stack:
        solvers = {}
        for name, (checkout, cache) in places.items():
            words = [sys.executable, "-c", SERVER, str(cache), str(beam), SCRAMBLES["20 moves"]]
            answer = r"(?P<solution>.*) // (?P<nodes>\d+)"
            solver = ExternalSolver(words, ready="ready", answer=answer, folder=str(checkout), timeout=600)
            solvers[name] = stack.enter_context(closing(solver))
            solver.before_timing()
        for case in progress_bar("cubes", count, iterable=cubes.cases()):
            for name, solver in solvers.items():
                began = time.perf_counter()
                answer = solver.solve(case.problem)
                seconds = round(time.perf_counter() - began, 4)
                if (verdict := cubes.check(case, answer.solution)).status != "solved":
                    sys.exit(f"error: {name} did not solve cube {case.id}")
                rows[name].append({"qtm": verdict.metrics["qtm"], "nodes": answer.nodes, "seconds": seconds})
    return rows


def table(results: dict[str, Any]) -> str:
    columns = {}
    for name, rows in results["searches"].items():
        total = {key: sum(row[key] for row in rows) for key in rows[0]}
        columns[name] = {
            "Nodes a second": f"{total['nodes'] / total['seconds']:,.0f}",
            "Seconds a cube": f"{total['seconds'] / len(rows):.2f}",
            "Quarter turns": f"{total['qtm'] / len(rows):.2f}",
            **{
                f"`cube solve`, {label}": f"{seconds:.1f} s, {peak:,.0f} MB"
                for label, (seconds, peak) in results["starts"][name].items()
            },
        }
    lines = [f"| | {' | '.join(columns)} |", "|---|---|---|"]
    lines += [
        f"| {key} | {' | '.join(column[key] for column in columns.values())} |" for key in columns["Now"]
    ]
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, help="the other one's folder, whose name labels it")
    parser.add_argument("--cubes", type=int, default=100)
    parser.add_argument("--beam", type=int, default=4096)
    parser.add_argument("--repeats", type=int, default=9)
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/against-checkout.json")
    options = parser.parse_args()
    if not (options.checkout / "equisolve/__init__.py").exists():
        parser.error(f"{options.checkout} is not a checkout of equisolve")
    with tempfile.TemporaryDirectory() as caches:
        other = options.checkout.resolve()
        places = {other.name: (other, Path(caches, "other")), "Now": (ROOT, Path(caches, "now"))}
        results = {
            "hardware": describe_hardware(),
            "beam": options.beam,
            "repeats": options.repeats,
            "starts": starts(places, options.repeats),
            "searches": searches(places, options.cubes, options.beam),
        }
    write_json(options.out, header("against-checkout", 1) | results)
    print(table(results))


if __name__ == "__main__":
    main()
