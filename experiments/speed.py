"""Speed of the layer, the training step and the command line. Run it on a quiet machine."""

import argparse
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import Callback
from torch.utils.flop_counter import FlopCounterMode

from equisolve.cayley import seeded_generator
from equisolve.cayley.networks import CPU_CHUNK
from equisolve.cube import solve
from equisolve.nn import GroupLinear
from equisolve.runtime.machine import describe_hardware, has_fast_bfloat16
from equisolve.storage.files import header, read_lines, write_json
from equisolve.symmetry import fourier_basis, octahedral_group
from equisolve.training import PolicyTask, train
from equisolve.training.config import Configuration

ROOT = Path(__file__).parents[1]
SUPERFLIP = "U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2"


def medians(repeats: int, **calls: Callable[[], object]) -> dict[str, float]:
    """Median seconds. The calls take turns, so that a slow spell of the machine falls on all of them."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(repeats + 1):
        for name, call in calls.items():
            began = time.perf_counter()
            call()
            times[name].append(time.perf_counter() - began)
    return {name: statistics.median(values[1:]) for name, values in times.items()}


@torch.no_grad()
def layer(order: int, repeats: int) -> dict[str, Any]:
    """Float32, 64 channels. The matrix is expanded beforehand, and each form has its best layout."""
    module = GroupLinear(fourier_basis(octahedral_group(mirrors=order == 48)), 64, 64)
    matrix, bias = module.expanded(), module.bias.repeat(order)
    h = torch.randn(order, 64, CPU_CHUNK).permute(2, 0, 1)
    flat = h.flatten(1).contiguous()
    seconds = medians(
        repeats, fourier=lambda: module(h), expanded=lambda: torch.nn.functional.linear(flat, matrix, bias)
    )
    return {"batch": CPU_CHUNK, "seconds": seconds, "speedup": seconds["expanded"] / seconds["fourier"]}


class BareLoop(Callback):
    """After each few Lightning steps, times as many steps of the same task in a plain loop."""

    STEPS = 5
    seconds: dict[str, list[float]]  # on the class, because the trainer builds the instance
    operations: float

    def __init__(self, config: str) -> None:
        task = Configuration([Path(config)], []).model
        assert isinstance(task, PolicyTask)
        self.task, self.optimizer = task, task.make_optimizer(task.network.named_parameters())
        self.counter, self.square = itertools.count(), torch.randn(1024, 1024)
        BareLoop.seconds = {"lightning": [], "bare": [], "data": [], "matmul": []}
        with FlopCounterMode(display=False) as counter:
            self.step(torch.float32)
        BareLoop.operations = counter.get_total_flops()
        self.resumed = time.perf_counter()

    def step(self, dtype: torch.dtype) -> None:
        with torch.autocast("cpu", torch.bfloat16, enabled=dtype == torch.bfloat16):
            loss = self.task.loss_on(seeded_generator(next(self.counter)))
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()

    def on_train_batch_start(self, trainer: Any, *_: Any) -> None:
        if trainer.global_step % self.STEPS or not trainer.global_step:
            return
        self.seconds["lightning"].append((time.perf_counter() - self.resumed) / self.STEPS)
        task, dtype = self.task, trainer.optimizers[0].compute_dtype
        self.optimizer.compute_dtype = dtype  # type: ignore[attr-defined]
        for name, call in {
            "data": lambda: task.walks(task.puzzle, task.batch_size, seeded_generator(0)),
            "matmul": lambda: self.square @ self.square,
            "bare": lambda: self.step(dtype),
        }.items():
            began = time.perf_counter()
            for _ in range(self.STEPS):
                call()
            self.seconds[name].append((time.perf_counter() - began) / self.STEPS)
        self.resumed = time.perf_counter()


def training(config: str, precision: str, rounds: int) -> dict[str, Any]:
    path = ROOT / f"configs/cube/{config}.yaml"
    with tempfile.TemporaryDirectory() as folder:
        arguments = {
            "trainer.default_root_dir": folder,
            "trainer.max_steps": BareLoop.STEPS * (rounds + 1) + 1,
            "trainer.precision": precision,
            "trainer.accelerator": "cpu",
            "trainer.callbacks+": f"{__name__}.BareLoop",
            "trainer.callbacks.config": path,
            "evaluations": 0,
        }
        train(["--config", path, *(f"--{key}={value}" for key, value in arguments.items())])
        last = list(read_lines(Path(folder) / "metrics.jsonl"))[-1]
    batch = last["samples"] / last["step"]
    seconds = {name: statistics.median(values[1:]) for name, values in BareLoop.seconds.items()}
    rate, peak = BareLoop.operations / seconds["lightning"], 2 * 1024**3 / seconds["matmul"]
    return {
        "steps": rounds * BareLoop.STEPS,
        "samples_per_second": {name: batch / seconds[name] for name in ("lightning", "bare")},
        "share_of_bare_loop": seconds["bare"] / seconds["lightning"],
        "data_share_of_step": seconds["data"] / seconds["lightning"],
        "gflops": rate / 1e9,
        "float32_matmul_gflops": peak / 1e9,
        "share_of_float32_matmul": rate / peak,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/speed.json")
    parser.add_argument("--repeats", type=int, default=20)
    parser.add_argument("--configs", nargs="+", default=["cube-24"])
    parser.add_argument("--model", default="cube-24", help="the model that solves the superflip")
    options = parser.parse_args()
    torch.set_num_threads(1)
    precisions = ["32-true", *["bf16-mixed"] * has_fast_bfloat16(torch.device("cpu"))]
    command = [sys.executable, "-m", "equisolve", "--help"]
    superflip = solve(SUPERFLIP, model=options.model, beam=1024)
    results = header("speed", 1) | {
        "hardware": describe_hardware(),
        "repeats": options.repeats,
        "seconds": medians(
            options.repeats, help=lambda: subprocess.run(command, capture_output=True, check=True)
        ),
        "superflip": {
            key: getattr(superflip, key) for key in ("status", "solution", "qtm", "nodes", "seconds")
        },
        "layer": {order: layer(order, 5 * options.repeats) for order in (24, 48)},
        "training": {
            f"{c}, {p}": training(c, p, options.repeats) for c in options.configs for p in precisions
        },
    }
    write_json(options.out, results)
    print(options.out.read_text())


if __name__ == "__main__":
    main()
