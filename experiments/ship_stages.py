"""Copies the models of a solver that `equisolve puzzle learn` made into the library, as NAME-1, NAME-2, ….

Each record then names its stage as the built-in chain NAME does, and the solver's folder as runs/NAME.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from equisolve.puzzles.learning.folder import load_solver
from equisolve.storage.tensors import read_tensors, write_tensors

ROOT = Path(__file__).parents[1]


def minutes_in(record: dict[str, Any] | None) -> float:
    if not record:
        return 0
    days, hours, minutes, seconds = map(int, record["config"]["trainer"]["max_time"].split(":"))
    return 60 * (24 * days + hours) + minutes + seconds / 60 + minutes_in(record.get("parent"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("name")
    parser.add_argument("--out", type=Path, default=ROOT / "equisolve/models")
    options = parser.parse_args()
    for number, stage in enumerate(load_solver(options.folder).stages, start=1):
        if stage.model and stage.network:
            tensors, record = read_tensors(options.folder / stage.model, "model", 1)
            text = json.dumps(record).replace(str(options.folder.resolve()), f"runs/{options.name}")
            record, name = json.loads(text), f"{options.name}-{number}"
            record["puzzle"]["name"] = name
            write_tensors(options.out / f"{name}.safetensors", tensors, "model", 1, record)
            print(f"{name}: {minutes_in(record):.1f} minutes")


if __name__ == "__main__":
    main()
