"""What symmetry buys: dense, 24-fold and 48-fold networks at equal training time, on one core.

    python experiments/ablation.py           # about 2 hours; run it again to continue
    python experiments/ablation.py --replot  # only redraw, from the committed results

It tunes each network, trains it over three seeds, tries other walks and inputs, and takes the search apart.
"""

import argparse
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from ablation_report import report

from equisolve.benchmark import CubeNetwork, RandomCubes, WandbSettings, run_benchmark
from equisolve.models import load_model
from equisolve.runtime.machine import describe_hardware, keep_freed_memory
from equisolve.storage.files import header, read_json, read_lines, write_json
from equisolve.training import train

ROOT = Path(__file__).parents[1]
FORMAT = ("ablation", 1)
SECONDS, SHORT_SECONDS = 300, (5, 10, 20, 60)
BEAM, CUBES = 256, 50
SEEDS, TUNING_SEED = (0, 1, 2), 100


@dataclass(frozen=True)
class Setting:
    group: int
    widths: tuple[int, int]
    batch: int
    rates: tuple[float, float] = (0.06, 0.003)  # Muon's and Adam's; with Muon's at 0, Adam trains everything
    encoding: str = "pieces"
    walks: str = "NonCancellingWalks"

    def chunk(self) -> int | None:
        """A dense network runs fastest on whole batches, until an activation passes 32 MB."""
        if self.group > 1 or self.encoding == "pairs":
            return 528
        return 4224 if 2 * self.batch * max(480, *self.widths) > 32e6 else None


STARTS = {
    "dense": Setting(1, (512, 128), 8448, (0.12, 0.003)),
    "24-fold": Setting(24, (64, 24), 1056),
    "48-fold": Setting(48, (40, 12), 1056),
}
WIDTHS = {
    1: [(256, 128), (512, 128), (1024, 256), (2048, 256), (1536, 512)],
    24: [(40, 16), (64, 24), (128, 32), (192, 32), (160, 48)],
    48: [(24, 8), (40, 12), (80, 16), (128, 16), (96, 24)],
}
BATCHES = [264, 528, 1056, 2112, 4224, 8448, 16896, 33792]
MUON_RATES = [(rate, 0.003) for rate in (0.01, 0.025, 0.06, 0.12, 0.24, 0.48)]
ADAM_RATES = [(0.0, rate) for rate in (0.0007, 0.002, 0.006, 0.015, 0.04)]
SEARCHES: dict[str, dict[str, Any]] = {
    "plain": {"plain": True},
    "no table": {"table_depth": 0},
    "no inverse": {"inverse": False},
    "no value": {"value": False},
    "default": {},
}


class Ablation:
    def __init__(self, out: Path, *, smoke: bool) -> None:
        self.out, self.smoke = out, smoke
        self.seeds = SEEDS[:1] if smoke else SEEDS

    def folder(self, setting: Setting, seed: int, seconds: int) -> Path:
        parts = [
            setting.group,
            *setting.widths,
            setting.batch,
            *setting.rates,
            setting.encoding,
            setting.walks,
        ]
        return self.out / "-".join(map(str, [*parts, seed, seconds]))

    def run(self, setting: Setting, seed: int, seconds: int) -> dict[str, Any]:
        """Train, unless that is done already, and return the validation curve."""
        if self.smoke:  # one tiny run stands for every run of its kind
            setting, seed, seconds = replace(setting, widths=(4, 4), batch=32, rates=Setting.rates), 0, 1
        folder = self.folder(setting, seed, seconds)
        if not (folder / "model.safetensors").exists():
            muon, adam = setting.rates
            network = {"group": setting.group, "widths": setting.widths, "encoding": setting.encoding}
            overrides = {
                "seed_everything": seed,
                "trainer.max_time": {"seconds": seconds},
                "model.network.init_args": network,
                "model.optimizer.init_args": {
                    "lr": muon,
                    "adam_lr": adam,
                    "weight_decay": 0.03 if muon else 0.0,
                },
                "model.walks": {"class_path": f"equisolve.cayley.{setting.walks}"},
                "model.batch_size": setting.batch,
                "model.cpu_chunk": setting.chunk(),
                "evaluations": 1 if seed == TUNING_SEED else {SECONDS: 15, 60: 6}.get(seconds, 1),
            }
            words = [f"--{key}={json.dumps(value)}" for key, value in overrides.items()]
            train(["--config", ROOT / "configs/cube/ablation.yaml", "--resume", folder, *words])
        rows = [row for row in read_lines(folder / "metrics.jsonl") if "val/loss" in row]
        return {
            "name": folder.name,
            "setting": asdict(setting),
            "seed": seed,
            "budget": seconds,
            "parameters": load_model(folder).record["parameters"],
            "samples": [row["samples"] for row in rows],
            "seconds": [round(row["seconds"], 2) for row in rows],
            "loss": [round(row["val/loss"], 5) for row in rows],
        }

    def tune(self, start: Setting) -> tuple[Setting, list[dict[str, Any]]]:
        """The best setting, and every trial."""
        trials: dict[tuple[Setting, int], dict[str, Any]] = {}
        baseline = start.group == 1  # it gets longer trials, Adam, and further trials at full length
        trial = 60 if baseline else 30

        def loss(setting: Setting, seconds: int = trial) -> float:
            trials[setting, seconds] = self.run(setting, TUNING_SEED, seconds)
            return trials[setting, seconds]["loss"][-1]

        def climb(setting: Setting, field: str, ladder: list[Any], seconds: int = trial) -> Setting:
            """Step along a ladder until neither neighbour is better."""
            at = ladder.index(getattr(setting, field))
            near = [replace(setting, **{field: value}) for value in ladder[max(0, at - 1) : at + 2]]
            best = min([setting, *near], key=lambda candidate: loss(candidate, seconds))
            return best if best == setting else climb(best, field, ladder, seconds)

        best = climb(start, "rates", MUON_RATES)
        if baseline:
            best = min(best, climb(replace(start, rates=(0.0, 0.006)), "rates", ADAM_RATES), key=loss)
        best = climb(climb(best, "widths", WIDTHS[start.group]), "batch", BATCHES)
        if baseline:
            rates = MUON_RATES if best.rates[0] else ADAM_RATES
            best = climb(best, "rates", rates[: rates.index(best.rates) + 1], SECONDS)
            best = climb(best, "widths", WIDTHS[1][WIDTHS[1].index(best.widths) :], SECONDS)
        return best, list(trials.values())

    def search(self, runs: list[dict[str, Any]], names: list[str]) -> dict[str, list[dict[str, Any]]]:
        """Each seed's model solves cubes of its own, the same for every network and search."""
        rows: dict[str, list[dict[str, Any]]] = {name: [] for name in names}
        for run in runs:
            options = {name: {"beam": BEAM, "batch_size": 25} | SEARCHES[name] for name in names}
            if self.smoke:
                options = {name: given | {"beam": 1, "table_depth": 0} for name, given in options.items()}
            results = run_benchmark(
                RandomCubes(1 if self.smoke else CUBES, seed=run["seed"]),
                {name: CubeNetwork(str(self.out / run["name"]), **options[name]) for name in names},
                self.out / run["name"] / "search",
                wandb=WandbSettings(mode="disabled"),
            )
            for row in results.rows:
                rows[row["solver"]].append(
                    {"seed": run["seed"], "qtm": row["metrics"].get("qtm"), "nodes": row["nodes"]}
                )
        return rows

    def measure(self) -> dict[str, Any]:
        tuned = {name: self.tune(start) for name, start in STARTS.items()}
        best = {name: setting for name, (setting, _) in tuned.items()}
        plan = {name: (setting, SECONDS) for name, setting in best.items()} | {
            "24-fold, 60 s": (best["24-fold"], 60),
            "24-fold, 60 s, restart walks": (replace(best["24-fold"], walks="RestartWalks"), 60),
            "24-fold, 60 s, stickers": (replace(best["24-fold"], encoding="stickers"), 60),
            # Ten times the inputs, so a smaller first layer. These two are not tuned.
            "24-fold, 60 s, pairs": (Setting(24, (32, 32), 1056, encoding="pairs"), 60),
            "dense, 60 s, pairs": (Setting(1, (128, 128), 4224, encoding="pairs"), 60),
        }
        # Seed by seed, so that a slow spell of the machine falls on all networks alike.
        by_seed = [{name: self.run(s, seed, time) for name, (s, time) in plan.items()} for seed in self.seeds]
        runs = {name: [seed_runs[name] for seed_runs in by_seed] for name in plan}
        short = {
            name: [[self.run(best[name], seed, seconds) for seed in self.seeds] for seconds in SHORT_SECONDS]
            for name in ("24-fold", "48-fold")
        }
        searches = {name: ["plain", "default"] if name in STARTS else ["default"] for name in runs}
        searches["24-fold"] = list(SEARCHES)
        return header(*FORMAT) | {
            "hardware": describe_hardware(),
            "beam": BEAM,
            "precision": load_model(self.out / runs["dense"][0]["name"]).record["precision"],
            "factors": {name: factors(runs["dense"], [*short[name], runs[name]]) for name in short},
            "tuning": {name: trials for name, (_, trials) in tuned.items()},
            "runs": runs,
            "short_runs": short,
            "search": {name: self.search(runs[name], names) for name, names in searches.items()},
        }


def factors(dense: list[dict[str, Any]], ladder: list[list[dict[str, Any]]]) -> dict[str, list[float | None]]:
    """For each seed: how many times fewer seconds and samples reach the dense network's final loss.

    The ladder holds complete runs of growing length, and the crossing is interpolated between two of them.
    None where it lies outside the ladder.
    """
    found: dict[str, list[float | None]] = {"seconds": [], "samples": []}
    for target, *runs in zip(dense, *ladder, strict=True):
        runs.sort(key=lambda run: run["loss"][-1])
        for cost, values in found.items():
            losses, costs = [run["loss"][-1] for run in runs], np.log([run[cost][-1] for run in runs])
            needed = np.exp(np.interp(target["loss"][-1], losses, costs, left=np.nan, right=np.nan))
            values.append(None if np.isnan(needed) else round(float(target[cost][-1] / needed), 2))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--out", type=Path, default=Path("runs/ablation"), help="folder for the training runs"
    )
    parser.add_argument("--results", type=Path, default=ROOT / "experiments/results/ablation.json")
    parser.add_argument("--images", type=Path, default=ROOT / "docs/images")
    parser.add_argument("--replot", action="store_true", help="draw from the results file, and train nothing")
    parser.add_argument(
        "--smoke", action="store_true", help="tiny runs that only check the script, kept in --out"
    )
    options = parser.parse_args()
    if options.smoke:
        options.results, options.images = options.out / "smoke.json", options.out
    if not options.replot:
        keep_freed_memory()
        torch.set_num_threads(1)
        write_json(options.results, Ablation(options.out, smoke=options.smoke).measure())
    print(report(read_json(options.results, *FORMAT), options.images))


if __name__ == "__main__":
    main()
