"""Each shipped policy on one core: compiled against torch, and against the core's peak.

The peak is measured too, with float32 multiply-adds that touch no memory. An addition in the first layer
counts as half a multiply-add, since a vector holds twice as many 16-bit numbers. Padding and
activations do not count.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from equisolve.cayley import NonCancellingWalks, Puzzle, as_predictor, seeded_generator
from equisolve.kernels import TARGET, Kernel, aligned
from equisolve.models import load_model
from equisolve.nn.compiled import compiled_form
from equisolve.puzzles import Stage, load_puzzle
from equisolve.runtime.machine import describe_hardware
from equisolve.runtime.progress import progress_bar
from equisolve.storage.files import header, write_json

ROOT = Path(__file__).parents[1]
MODELS = ["cube-48", "cube-24", "cube2", "cube4-48", "cube5-48", "megaminx-60", "two-phase-1", "reduction-3"]
ROUNDS = 2_000_000


def puzzle_of(name: str) -> Puzzle:
    chain, _, number = name.rpartition("-")
    return Stage(chain, int(number)) if number.isdigit() else load_puzzle(name)


def medians(calls: list[Callable[[], object]], repeats: int) -> list[float]:
    """Seconds for each call. They take turns, so that all meet the same machine."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(1 + repeats):
        for call, column in zip(calls, times, strict=True):
            began = time.perf_counter()
            call()
            column.append(time.perf_counter() - began)
    return [statistics.median(column[1:]) for column in times]


def measure(name: str, count: int, repeats: int) -> dict[str, Any]:
    model = load_model(name)
    states = NonCancellingWalks(22)(
        puzzle_of(model.record["puzzle"]["name"]), count, seeded_generator(0)
    ).states
    reference, compiled = as_predictor(model.network, "torch"), compiled_form(model.network)
    work, peak = aligned(14 * TARGET.lanes, np.float32), Kernel("network.peak")
    slow, fast, bare = medians(
        [lambda: reference(states), lambda: compiled(states), lambda: peak(work, ROUNDS)], repeats
    )
    errors = (reference(states).logits - compiled(states)[0]).abs()
    rate = 12 * TARGET.lanes * ROUNDS / bare
    return {
        "model": name,
        "torch_microseconds": 1e6 * slow / count,
        "compiled_microseconds": 1e6 * fast / count,
        "peak_multiply_adds": rate,
        "share_of_peak": (compiled.multiply_adds + compiled.additions / 2) * count / fast / rate,
        "mean_error": errors.mean().item(),
        "largest_error": errors.max().item(),
    }


def table(rows: list[dict[str, Any]]) -> str:
    lines = [
        "| Model | Torch | Compiled | Times as fast | Share of the peak | Logit error, mean and largest |"
    ]
    lines.append("|---" * 6 + "|")
    for row in rows:
        slow, fast = row["torch_microseconds"], row["compiled_microseconds"]
        lines.append(
            f"| `{row['model']}` | {slow:.0f} µs | {fast:.1f} µs | {slow / fast:.1f} "
            f"| {row['share_of_peak']:.0%} | {row['mean_error']:.4f}; {row['largest_error']:.3f} |"
        )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", default=MODELS)
    parser.add_argument("--states", type=int, default=4224)
    parser.add_argument("--repeats", type=int, default=15)
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/compiled-speed.json")
    options = parser.parse_args()
    torch.set_num_threads(1)
    names = progress_bar("models", len(options.models), iterable=options.models)
    rows = [measure(name, options.states, options.repeats) for name in names]
    about = {"hardware": describe_hardware(), "instructions": TARGET.instructions}
    sizes = {"states": options.states, "repeats": options.repeats}
    write_json(options.out, header("compiled-speed", 1) | about | sizes | {"rows": rows})
    print(table(rows))


if __name__ == "__main__":
    main()
