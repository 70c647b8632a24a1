"""All that we want from a GPU, in one command that resumes: `make gpu MINUTES=20`.

It runs the GPU tests, and measures training, search and the stages. It trains each Sudoku network briefly,
the poster's at their full sizes. It then trains the largest cube model that fits the minutes, and benchmarks
it beside cube-48. Each finished step is kept in gpu.json. With --part, the script stops in time with exit
status 75, and the same command goes on.
"""

import argparse
import math
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from equisolve import EquisolveError, cube, puzzles, sudoku
from equisolve.benchmark import run_benchmark
from equisolve.cli.train import TRY_AGAIN
from equisolve.cube.benchmark import CubeNetwork, RandomCubes
from equisolve.models import load_model
from equisolve.runtime.machine import describe_hardware, resolve_device
from equisolve.runtime.progress import notice
from equisolve.storage.files import header, read_json, read_lines, write_json
from equisolve.training import Interrupted, train

ROOT = Path(__file__).parents[1]
FORMAT = ("gpu", 1)
WIDTHS = [[52, 24], [96, 40], [128, 64], [256, 128]]
SAMPLES_PER_PARAMETER = 100  # a rule of thumb: a model fits if the minutes show it this many
SAVING_SECONDS = 40  # of a part, kept for the last checkpoint
STAGED = ["cube4", "cube5", "megaminx"]
SUDOKU_SECONDS = 120  # of each network's training, or a tenth of the minutes if that is less
SUDOKUS = {  # configs, with the settings that make each small
    "poster-cnn": {"model.network.layers": 1, "model.network.filters": 2},
    "poster-lstm": {"model.network.layers": 1, "model.network.units": 2},
    "sudoku-equivariant": {"model.validation_steps": 1},
    "sudoku-cover": {"model.validation_steps": 1, "model.puzzles": "[{clues: 30}]"},
}


class Steps:
    def __init__(self, options: argparse.Namespace, done: dict[str, Any]) -> None:
        self.out, self.small, self.minutes, self.done = options.out, options.small, options.minutes, done
        self.device, self.compile = str(resolve_device(options.device)), options.compile
        self.widths = [[2, 2], [4, 2]] if self.small else WIDTHS
        self.staged = STAGED[:1] if self.small else STAGED
        self.deadline = time.monotonic() + 60 * options.part

    def all(self) -> dict[str, tuple[Callable[[], Any], float]]:
        """Each step by name, with the seconds that a part must have left to begin it."""
        speeds = {self._name(w): (partial(self.training_speed, w), 90.0) for w in self.widths}
        stages = {f"stages, {name}": (partial(self.stages, name), 180.0) for name in self.staged}
        sudokus = {name: (partial(self.sudoku_network, name), SUDOKU_SECONDS + 180.0) for name in SUDOKUS}
        return {
            "tests": (self.tests, 300),
            **speeds,
            "search": (self.search_speed, 90),
            **stages,
            **sudokus,
            "model": (self.model, 2 * SAVING_SECONDS),
            "benchmark": (self.benchmark, 300),
        }

    def _name(self, widths: list[int]) -> str:
        return f"training, widths {widths}"

    def _train_cube(self, folder: Path | str, widths: list[int], seconds: float, *more: str) -> Path:
        words = {"model.network.widths": widths, "model.compile": self.compile}
        if self.small:
            words |= {"model.batch_size": 44, "model.validation_walks": 2, "model.validation_rollouts": 0}
        return self._train("cube/gpu", folder, seconds, words, *more)

    def _train(
        self, config: str, folder: Path | str, seconds: float, own: dict[str, Any], *more: str
    ) -> Path:
        words = {
            "config": ROOT / f"configs/{config}.yaml",
            "trainer.default_root_dir": folder,
            "trainer.accelerator": self.device.partition(":")[0],
            "trainer.devices": 1,
            "trainer.max_steps": -1,
            "trainer.max_time": f"{{milliseconds: {round(1000 * seconds)}}}",
            **own,
        }
        if index := self.device.partition(":")[2]:
            words["trainer.devices"] = f"[{index}]"
        model = train([*(f"--{key}={value}" for key, value in words.items()), *more])
        assert model is not None
        return model

    def tests(self) -> str:
        if not self.device.startswith("cuda"):
            return "not run: they need a GPU"
        done = subprocess.run([sys.executable, "-m", "pytest", "-q", "tests/devices"], cwd=ROOT, check=False)
        if done.returncode:
            raise EquisolveError("the GPU tests failed")
        return "passed"

    def training_speed(self, widths: list[int]) -> dict[str, float]:
        """The median over a short run's windows, so that the first, slow steps do not count."""
        with tempfile.TemporaryDirectory() as folder:
            quiet = "--wandb.mode=disabled", "--evaluations=0", "--trainer.log_every_n_steps=16"
            steps = f"--trainer.max_steps={2 if self.small else 160}"
            model = self._train_cube(folder, widths, 3600, steps, *quiet)
            rows = read_lines(Path(folder, "metrics.jsonl"))
            rates = sorted(row["train/samples_per_second"] for row in rows if "train/loss" in row)
            parameters = load_model(model).record["parameters"]
        return {"parameters": parameters, "samples_per_second": round(rates[len(rates) // 2])}

    def search_speed(self) -> dict[str, float]:
        """Nodes a second of cube-48, by beam width."""
        speeds, cubes = {}, [cube.to_facelets(state) for state in cube.random_states(5, seed=0)]
        for beam in (16,) if self.small else (1024, 16_384, 131_072):
            solver = cube.Solver(beam=beam, device=self.device, table_depth=2 if self.small else None)
            _, *results = map(solver.solve, cubes)  # the first warms the device up
            speeds[str(beam)] = round(sum(r.nodes for r in results) / sum(r.seconds for r in results))
        return speeds

    def stages(self, name: str) -> dict[str, dict[str, float]]:
        """What a puzzle's shipped stages make of random states, by beam width."""
        found, puzzle = {}, puzzles.load_puzzle(name)
        states = puzzles.random_states(puzzle, 2 if self.small else 4, seed=0)
        for beam in (64,) if self.small else (1024, 16_384):
            solver = puzzles.Solver(name, beam=beam, device=self.device)
            _, *results = map(solver.solve, states)  # the first warms the device up
            if failed := [result.error for result in results if result.status != "solved"]:
                raise EquisolveError(f"{name}: {failed[0]}")
            seconds = sum(result.seconds for result in results)
            found[str(beam)] = {
                "moves": round(fmean(result.moves for result in results), 1),
                "seconds": round(seconds / len(results), 2),
                "nodes_per_second": round(sum(result.nodes for result in results) / seconds),
            }
        return found

    def sudoku_network(self, config: str) -> dict[str, float]:
        """Train from a config, and then solve easy puzzles with its network."""
        own = SUDOKUS[config] | {"model.batch_size": 2, "model.validation_puzzles": 1} if self.small else {}
        seconds, count = (0.05, 1) if self.small else (min(SUDOKU_SECONDS, 6 * self.minutes), 100)
        with tempfile.TemporaryDirectory() as folder:
            model = self._train(
                f"sudoku/{config}", folder, seconds, own, "--wandb.mode=disabled", "--evaluations=1"
            )
            *_, last = read_lines(Path(folder, "metrics.jsonl"))
            parameters = load_model(model).record["parameters"]
            solver = sudoku.Solver(model, steps=2 if self.small else 81, device=self.device)
            results = list(solver.solve_many(sudoku.generate(count, difficulty="easy", seed=0).puzzles))
        return {
            "parameters": parameters,
            "samples_per_second": round(last["samples"] / last["seconds"], 1),
            "solved": fmean(result.status == "solved" for result in results),
            "seconds_a_puzzle": round(fmean(result.seconds for result in results), 4),
        }

    def model(self) -> dict[str, Any]:
        def fits(widths: list[int]) -> bool:
            speed = self.done[self._name(widths)]
            return (
                60 * self.minutes * speed["samples_per_second"] >= SAMPLES_PER_PARAMETER * speed["parameters"]
            )

        widths = max(filter(fits, self.widths), default=self.widths[0])
        left = min(self.deadline - time.monotonic() - SAVING_SECONDS, threading.TIMEOUT_MAX)
        alarm = threading.Timer(left, os.kill, (os.getpid(), signal.SIGTERM))  # training saves, and stops
        alarm.start()
        try:
            model = self._train_cube(self.out / "model", widths, 60 * self.minutes, "--resume")
        finally:
            alarm.cancel()
        record = load_model(model).record
        return {"widths": widths, "megabytes": round(model.stat().st_size / 1e6, 1)} | {
            key: record[key] for key in ("parameters", "samples", "precision")
        }

    def benchmark(self) -> list[dict[str, Any]]:
        searches = {"beam 4": {"beam": 4, "table_depth": 2}}
        if not self.small:
            searches = {"beam 1024": {"beam": 1024}, "1 s": {"seconds": 1.0}}
        solvers = {
            f"{name}, {label}": CubeNetwork(model, device=self.device, **options)
            for name, model in (("new", str(self.out / "model")), ("cube-48", "cube-48"))
            for label, options in searches.items()
        }
        results = run_benchmark(RandomCubes(2 if self.small else 100), solvers, self.out / "benchmark")
        print(results.table())
        return results.summary()


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--minutes", type=float, default=20, help="the model's training time (default: 20)")
    add("--part", type=float, default=math.inf, metavar="MINUTES", help="stop within this time, at least 6")
    add("--out", type=Path, default=Path("runs/gpu"), help="the folder for the model and the results")
    add("--device", default="cuda")
    add("--compile", action="store_true", help="train with torch.compile")
    add("--small", action="store_true", help="tiny sizes, which only check the script")
    options = parser.parse_args()
    if not (options.minutes > 0 and options.part >= 6):
        parser.error("--minutes must be above 0, and --part at least 6")
    path, asked = (
        options.out / "gpu.json",
        {key: vars(options)[key] for key in ("minutes", "small", "compile")},
    )
    record = header(*FORMAT) | asked | {"hardware": describe_hardware(options.device), "steps": {}}
    record = read_json(path, *FORMAT) if path.exists() else record
    if any(record[key] != value for key, value in asked.items()):
        parser.error(f"{options.out} was begun with other options; choose another --out")
    steps = Steps(options, record["steps"])
    for name, (step, seconds) in steps.all().items():
        if name not in record["steps"]:
            if steps.deadline - time.monotonic() < seconds:
                raise Interrupted
            notice(f"step: {name}")
            record["steps"][name] = step()
            write_json(path, record)
    print(path)
    return 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Interrupted:
        notice("this part is over; the same command goes on")
        sys.exit(TRY_AGAIN)
    except EquisolveError as error:
        sys.exit(f"error: {error}")
