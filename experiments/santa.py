"""Runs `equisolve puzzle submit` on Santa 2023's folder from nothing, and totals the moves by family.

A `reference_lengths.csv` in the folder, with the columns id and moves, gives the winners' lengths.
"""

import argparse
import csv
import json
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from measuring import peak_of_command

from equisolve.runtime.machine import describe_hardware
from equisolve.storage.files import header, write_json

ROOT = Path(__file__).parents[1]
FAMILIES = {
    "Cubes of size 2 and 3": ("cube_2/", "cube_3/"),
    "Cubes of size 4 and 5": ("cube_4/", "cube_5/"),
    "Cubes of size 6 to 10": tuple(f"cube_{size}/" for size in range(6, 11)),
    "Cubes of size 19": ("cube_19/",),
    "Cubes of size 33": ("cube_33/",),
    "Wreaths": ("wreath",),
    "Globes": ("globe",),
    "All": ("",),
}


def measure(folder: Path, minutes: float, scratch: Path) -> dict[str, Any]:
    words = ["puzzle", "submit", str(folder), f"--minutes={minutes}", f"--out={scratch / 'submission.csv'}"]
    began = time.perf_counter()
    with (scratch / "rows.jsonl").open("w") as output:
        peak = peak_of_command([*words, "--json"], output)
    spent, rows = (
        time.perf_counter() - began,
        list(map(json.loads, (scratch / "rows.jsonl").read_text().splitlines())),
    )
    winners = {}
    if (path := folder / "reference_lengths.csv").exists():
        winners = {row["id"]: int(row["moves"]) for row in csv.DictReader(path.read_text().splitlines())}
    types = {}
    for kind in dict.fromkeys(row["puzzle"] for row in rows):
        alike = [row for row in rows if row["puzzle"] == kind]
        types[kind] = {
            "rows": len(alike),
            "solved": sum(row["moves"] is not None for row in alike),
            "moves": sum(row["moves"] or 0 for row in alike),
            "winners": sum(winners.get(row["id"], 0) for row in alike),
            "methods": Counter(row["method"] or "unsolved" for row in alike),
        }
    taken = {"minutes": minutes, "minutes_taken": round(spent / 60, 1), "peak_mb": peak // 10**6}
    return taken | {"hardware": describe_hardware(), "types": types}


def table(results: dict[str, Any]) -> str:
    lines = ["| Santa 2023 | Solved | Moves | The winners (published) |", "|---|---|---|---|"]
    for family, prefixes in FAMILIES.items():
        types = [totals for kind, totals in results["types"].items() if kind.startswith(prefixes)]
        rows, solved, moves, winners = (
            sum(t[key] for t in types) for key in ("rows", "solved", "moves", "winners")
        )
        lines += [f"| {family} | {solved}/{rows} | {moves:,} | {winners:,} |"] * bool(rows)
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--minutes", type=float, default=80)
    parser.add_argument("--out", type=Path, default=ROOT / "experiments/results/santa.json")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        results = measure(options.folder, options.minutes, Path(scratch))
    write_json(options.out, header("santa", 1) | results)
    print(table(results))


if __name__ == "__main__":
    main()
