"""Each shipped policy on one core: in torch, compiled, and compiled as a beam runs it."""

import argparse
import statistics
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import torch

from equisolve.cayley import NonCancellingWalks, Puzzle, as_predictor, seeded_generator
from equisolve.kernels import TARGET
from equisolve.models import load_model
from equisolve.nn.compiled import compiled_form
from equisolve.puzzles import Stage, load_puzzle
from equisolve.runtime.machine import describe_hardware
from equisolve.runtime.progress import progress_bar
from equisolve.storage.files import header, write_json

ROOT = Path(__file__).parents[1]
MODELS = ["cube-48", "cube-24", "cube2", "cube4-48", "cube5-48", "megaminx-60", "two-phase-1", "reduction-3"]


def puzzle_of(name: str) -> Puzzle:
    chain, _, number = name.rpartition("-")
    return Stage(chain, int(number)) if number.isdigit() else load_puzzle(name)


def medians(calls: Sequence[Callable[[], object]], repeats: int) -> list[float]:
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
    calls = [
        partial(reference, states),
        partial(compiled, states),
        partial(compiled.rough_kernel, states.numpy()),
    ]
    slow, fast, rough = medians(calls, repeats)
    errors = (reference(states).logits - compiled(states)[0]).abs()
    return {
        "model": name,
        "torch_microseconds": 1e6 * slow / count,
        "compiled_microseconds": 1e6 * fast / count,
        "beam_microseconds": 1e6 * rough / count,
        "mean_error": errors.mean().item(),
        "largest_error": errors.max().item(),
    }


def table(rows: list[dict[str, Any]]) -> str:
    lines = ["| Model | Torch | Compiled | In a beam | Logit error, mean and largest |", "|---" * 5 + "|"]
    for row in rows:
        slow, fast = row["torch_microseconds"], row["compiled_microseconds"]
        lines.append(
            f"| `{row['model']}` | {slow:.0f} µs | {fast:.1f} µs | {row['beam_microseconds']:.1f} µs "
            f"| {row['mean_error']:.4f}; {row['largest_error']:.3f} |"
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
