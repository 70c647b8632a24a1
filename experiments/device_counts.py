"""What a training step and a beam's step ask of a GPU, as the tests' pretend device counts it.

To count another commit, put a checkout of it on PYTHONPATH, and give its row a --label.
"""

import argparse
import json
import runpy
import tempfile
from pathlib import Path
from typing import Any

from equisolve.cayley import Beam, search
from equisolve.cube import Cube, random_states
from equisolve.models import load_model
from equisolve.nn import PolicyNetwork
from equisolve.training import Task, train

ROOT = Path(__file__).parents[1]
WIDTH = 1024


def training_step(gpu: Any, *more: str) -> Any:
    """The second step of gpu.yaml. The size of its batch changes no count of operations, so it is small."""
    words = ["--trainer.max_steps=3", "--model.batch_size=44", "--evaluations=0", "--wandb.mode=disabled"]
    with tempfile.TemporaryDirectory() as folder, gpu.steps(Task, "training_step") as steps:
        config = f"--config={ROOT / 'configs/cube/gpu.yaml'}"
        train([config, f"--trainer.default_root_dir={folder}", *words, *more])
    return steps[1]


def beam_step(gpu: Any) -> Any:
    """A step of cube-48's default beam, once that is full. The table's depth changes no count."""
    network, beam = (
        load_model("cube-48", device="cuda").network,
        Beam(width=WIDTH, table_depth=2, max_moves=6),
    )
    with gpu.steps(PolicyNetwork, "forward") as steps:
        search(Cube(), network, random_states(1, seed=0), beam)
    return steps[-1]


def row(training: Any, beam: Any) -> dict[str, int]:
    return {
        "training: operations": training.operations.total(),
        "training: waits": training.waits.total(),
        "beam: operations": beam.operations.total(),
        "beam: kB a place": round(beam.bytes.total() / WIDTH / 1000),
        "beam: waits": beam.waits.total(),
    }


def table(rows: dict[str, dict[str, int]]) -> str:
    columns = list(next(iter(rows.values())))
    lines = [["Commit", *columns], ["---"] * (1 + len(columns))]
    lines += [[label, *(f"{count:,}" for count in counts.values())] for label, counts in rows.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--label", default="now")
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/device-counts.json")
    options = parser.parse_args()
    with runpy.run_path(str(ROOT / "tests/devices/pretend.py"))["PretendGPU"]().installed() as gpu:
        training, beam = training_step(gpu), beam_step(gpu)
    print("A training step's operations:", dict(training.operations.most_common()))
    print("A beam step's bytes:", dict(beam.bytes.most_common()))
    rows = json.loads(options.out.read_text()) if options.out.exists() else {}
    rows[options.label] = row(training, beam)
    options.out.write_text(json.dumps(rows, indent=1) + "\n")
    print(table(rows))


if __name__ == "__main__":
    main()
