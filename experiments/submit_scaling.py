"""Times `submit` on made-up competitions of a small puzzle, with few rows and with many."""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from equisolve.puzzles import submit
from equisolve.runtime.machine import describe_hardware
from equisolve.storage.files import header, write_json

ROOT = Path(__file__).parents[1]
LRX = {"L": [1, 2, 3, 4, 5, 0], "R": [5, 0, 1, 2, 3, 4], "X": [1, 0, 2, 3, 4, 5]}


def measure(count: int) -> dict[str, Any]:
    generator = np.random.default_rng(0)
    rows = [f'{number},"{",".join(map(str, generator.permutation(6)))}"' for number in range(count)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_json(folder / "puzzle_info.json", {"central_state": list(range(6)), "generators": LRX})
        (folder / "test.csv").write_text("\n".join(["initial_state_id,initial_state", *rows]))
        began = time.perf_counter()
        submitted = submit(folder, folder / "submission.csv", progress=True)
        seconds = round(time.perf_counter() - began, 2)
    return {"rows": count, "solved": sum(row.moves is not None for row in submitted), "seconds": seconds}


def summary(runs: list[dict[str, Any]]) -> str:
    return " and ".join(f"{run['seconds']:.1f} s for {run['rows']:,} rows" for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[500, 5000])
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/submit-scaling.json")
    options = parser.parse_args()
    measure(5)  # imports and compiled code are not timed
    runs = list(map(measure, options.rows))
    write_json(options.out, header("submit-scaling", 1) | {"hardware": describe_hardware(), "runs": runs})
    print(summary(runs))


if __name__ == "__main__":
    main()
